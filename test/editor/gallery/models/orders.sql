{{ config(
    incremental_strategy='merge',
    unique_key='order_id',
    incremental_predicates=["DBT_INTERNAL_DEST.updated_at > current_date - interval '4 days'"]
) }}

select order_id, status, amount, updated_at
from {{ source('shop', 'orders') }}
{% if is_incremental() %}
where updated_at >= (select max(updated_at) from {{ this }}) - interval '1 day'
{% endif %}
