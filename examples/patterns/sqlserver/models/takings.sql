-- Windowed reload. delete+insert removes only the keys that come again, so it is the hook that clears the window.
-- It does so in batches, and only if the source has something to put back.
{{ config(
    materialized='incremental',
    incremental_strategy='append',
    on_schema_change='fail',
    as_columnstore=false,
    pre_hook="
        {% if is_incremental() %}
        if exists (select 1 from {{ source('bikes', 'takings') }} where {{ in_window('taken_on') }})
        begin
            declare @deleted int = 1;
            while @deleted > 0
            begin
                delete top (50000) from {{ this }} where {{ in_window('taken_on') }};
                set @deleted = @@rowcount;
            end
        end
        {% endif %}",
    post_hook="
        if not exists (select 1 from sys.indexes where name = 'by_day' and object_id = object_id('{{ this }}'))
        create clustered index by_day on {{ this }} (taken_on)"
) }}

select station_id, taken_on, amount
from {{ source('bikes', 'takings') }}
{% if is_incremental() %}
where {{ in_window('taken_on') }}
{% endif %}
