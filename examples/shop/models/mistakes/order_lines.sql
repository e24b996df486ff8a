-- An order has several items, so order_id is not the key.
{{ config(materialized='incremental', unique_key='order_id') }}

select orders.order_id, items.item_id, items.sku, orders.updated_at
from {{ ref('stg_orders') }} as orders
join {{ source('shop', 'order_items') }} as items on items.order_id = orders.order_id
{% if is_incremental() %}
where {{ recent('updated_at') }}
{% endif %}
