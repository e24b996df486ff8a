-- Deduplicating append. The lookback catches late rows, DISTINCT removes repeats within a batch,
-- and the anti-join removes those that an earlier run has stored.
{{ config(materialized='incremental', incremental_strategy='append', on_schema_change='fail') }}

select distinct delivered.unlock_id, delivered.bike_id, delivered.unlocked_at
from {{ source('bikes', 'unlocks') }} as delivered
{% if is_incremental() %}
where delivered.unlocked_at >= (select coalesce(max(unlocked_at), '1900-01-01') - interval '1 day' from {{ this }})
and not exists (select 1 from {{ this }} as stored where stored.unlock_id = delivered.unlock_id)
{% endif %}
