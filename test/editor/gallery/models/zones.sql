{{ config(incremental_strategy='merge', unique_key='zone_id') }}

select zone_id, shape from {{ source('shop', 'zones') }}
