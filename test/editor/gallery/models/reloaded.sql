{{ config(
    incremental_strategy='append',
    pre_hook="{% if is_incremental() %}delete from {{ this }} where updated_at >= '2025-01-03'{% endif %}"
) }}

select order_id, status, updated_at
from {{ source('shop', 'orders') }}
{% if is_incremental() %}
where updated_at >= '2025-01-05'
{% endif %}
