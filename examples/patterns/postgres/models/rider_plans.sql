-- Type 2 history. A change closes the rider's current row and opens another, in one merge.
-- The source keeps no history, so a full refresh would destroy this table's.
{{ config(
    materialized='incremental',
    incremental_strategy='merge',
    unique_key=['rider_id', 'valid_from'],
    full_refresh=false,
    on_schema_change='fail'
) }}

with changed as (
    select riders.rider_id, riders.plan, riders.updated_at
    from {{ source('bikes', 'riders') }} as riders
    {% if is_incremental() %}
    left join {{ this }} as stored on stored.rider_id = riders.rider_id and stored.is_current
    where stored.rider_id is null
    or (stored.plan is distinct from riders.plan and riders.updated_at > stored.valid_from)
    {% endif %}
)

select rider_id, plan, updated_at as valid_from, cast(null as timestamp) as valid_to, true as is_current
from changed
{% if is_incremental() %}
union all
select stored.rider_id, stored.plan, stored.valid_from, changed.updated_at, false
from {{ this }} as stored
join changed on changed.rider_id = stored.rider_id
where stored.is_current
{% endif %}
