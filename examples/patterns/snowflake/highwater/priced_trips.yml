model: priced_trips
description: Trip 3 arrives behind the newest stored trip, and is still priced.
runs:
  - now: 2025-03-03 02:00:00
    given:
      - input: source('bikes', 'trips')
        format: csv
        rows: |
          trip_id,station_id,minutes,ended_at
          1,1,12,2025-03-01 08:00:00
          2,1,30,2025-03-02 09:00:00
  - now: 2025-03-04 02:00:00
    given:
      - input: source('bikes', 'trips')
        add: |
          trip_id,station_id,minutes,ended_at
          3,1,8,2025-03-01 22:00:00
          4,2,65,2025-03-03 10:00:00
    expect:
      format: csv
      rows: |
        trip_id,ended_at,price
        1,2025-03-01 08:00:00,2
        2,2025-03-02 09:00:00,2
        3,2025-03-01 22:00:00,2
        4,2025-03-03 10:00:00,5
  - now: 2025-03-05 02:00:00
    expect: rebuilt
