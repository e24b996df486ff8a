-- The count of a few days replaces the count of all time.
{{ config(materialized='incremental', unique_key='visitor_id') }}

select visitor_id, count(*) as views, max(viewed_at) as viewed_at
from {{ source('shop', 'page_views') }}
{% if is_incremental() %}
where {{ recent('viewed_at') }}
{% endif %}
group by visitor_id
