-- Spatial join. A spot on a border intersects both districts, so the model picks one and the key stays unique.
{{ config(
    materialized='incremental',
    incremental_strategy='merge',
    unique_key='parking_id',
    on_schema_change='fail',
    post_hook='create index if not exists {{ this.name }}_spot on {{ this }} using gist (spot)'
) }}

select distinct on (parkings.parking_id)
    parkings.parking_id, parkings.parked_at, parkings.spot, districts.district_id
from {{ source('bikes', 'parkings') }} as parkings
left join {{ source('bikes', 'districts') }} as districts on st_intersects(districts.outline, parkings.spot)
{% if is_incremental() %}
where parkings.parked_at >= (select coalesce(max(parked_at), '1900-01-01') - interval '2 days' from {{ this }})
{% endif %}
order by parkings.parking_id, districts.district_id
