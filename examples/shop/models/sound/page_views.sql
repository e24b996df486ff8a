-- A load time is never late, so this needs neither a lookback nor a key.
{{ config(materialized='incremental', incremental_strategy='append') }}

select view_id, visitor_id, viewed_at, _loaded_at
from {{ source('shop', 'page_views') }}
{% if is_incremental() %}
where _loaded_at > (select coalesce(max(_loaded_at), '1900-01-01'::timestamp) from {{ this }})
{% endif %}
