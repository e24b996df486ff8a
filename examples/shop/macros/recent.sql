{# Rows from a few days before the newest one in the table, or all of them while it is empty. #}
{% macro recent(column) -%}
    {{ column }} >= (
        select dateadd(day, -{{ var('lookback_days') }}, coalesce(max({{ column }}), '1900-01-01'::timestamp))
        from {{ this }}
    )
{%- endmacro %}
