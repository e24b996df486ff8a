model: rides
description: The second delivery has a newer version of ride 1, which is stored, and an older one of ride 2, which is not.
runs:
  - now: 2025-03-02 02:00:00
    given:
      - input: source('bikes', 'ride_versions')
        format: csv
        rows: |
          ride_id,state,fare,updated_at
          1,started,,2025-03-01 08:00:00
          2,paid,3.20,2025-03-01 18:40:00
  - now: 2025-03-03 02:00:00
    given:
      - input: source('bikes', 'ride_versions')
        format: csv
        rows: |
          ride_id,state,fare,updated_at
          1,ended,2.10,2025-03-01 08:25:00
          1,paid,2.10,2025-03-02 07:00:00
          2,ended,3.20,2025-03-01 18:30:00
    expect:
      format: csv
      rows: |
        ride_id,state,fare,updated_at
        1,paid,2.10,2025-03-02 07:00:00
        2,paid,3.20,2025-03-01 18:40:00
