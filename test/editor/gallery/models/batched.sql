{{ config(incremental_strategy='microbatch', unique_key='order_id', event_time='updated_at', begin='2025-01-01', batch_size='day') }}

select order_id, status, updated_at from {{ source('shop', 'orders') }}
