select id as order_id, status, amount, created_at, updated_at
from {{ source('shop', 'orders') }}
