{% macro in_window(column) -%}
    {{ column }} between '{{ var("window_start") }}' and '{{ var("window_end") }}'
{%- endmacro %}
