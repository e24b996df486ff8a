-- Each day is read whole or not at all.
{{ config(materialized='incremental', unique_key='view_date') }}

select viewed_at::date as view_date, count(*) as views
from {{ source('shop', 'page_views') }}
{% if is_incremental() %}
where viewed_at::date >= (select dateadd(day, -3, coalesce(max(view_date), '1900-01-01'::date)) from {{ this }})
{% endif %}
group by 1
