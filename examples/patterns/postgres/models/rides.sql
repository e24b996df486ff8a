-- Update if newer. dbt's merge overwrites whatever it matches, so the model itself leaves out stale versions.
{{ config(materialized='incremental', incremental_strategy='merge', unique_key='ride_id', on_schema_change='fail') }}

with ranked as (
    select
        ride_id, state, fare, updated_at,
        row_number() over (partition by ride_id order by updated_at desc) as recency
    from {{ source('bikes', 'ride_versions') }}
    {% if is_incremental() %}
    where updated_at >= (select coalesce(max(updated_at), '1900-01-01') - interval '2 days' from {{ this }})
    {% endif %}
)

select ranked.ride_id, ranked.state, ranked.fare, ranked.updated_at
from ranked
where ranked.recency = 1
{% if is_incremental() %}
and not exists (
    select 1 from {{ this }} as stored
    where stored.ride_id = ranked.ride_id and stored.updated_at >= ranked.updated_at
)
{% endif %}
