{{ config(incremental_strategy='merge', unique_key='order_id') }}

select
    order_id,
    {% for n in range(1, 37) %}order_id * {{ n }} as measure_{{ n }}, {% endfor %}
    status, amount, updated_at
from {{ source('shop', 'orders') }}
{% if is_incremental() %}
where updated_at >= (select max(updated_at) from {{ this }}) - interval '1 day'
{% endif %}
