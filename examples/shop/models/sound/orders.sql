-- The lookback catches late rows, and the key makes reading a row twice harmless.
{{ config(materialized='incremental', unique_key='order_id') }}

select order_id, status, amount, updated_at
from {{ ref('stg_orders') }}
{% if is_incremental() %}
where {{ recent('updated_at') }}
{% endif %}
