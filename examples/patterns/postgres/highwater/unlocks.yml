model: unlocks
description: Unlock 1 is delivered again, unlock 3 twice in one batch, and unlock 4 late. Each is stored once.
runs:
  - now: 2025-03-02 02:00:00
    given:
      - input: source('bikes', 'unlocks')
        format: csv
        rows: |
          unlock_id,bike_id,unlocked_at
          1,70,2025-03-01 09:00:00
          2,71,2025-03-01 21:00:00
  - now: 2025-03-03 02:00:00
    given:
      - input: source('bikes', 'unlocks')
        add: |
          unlock_id,bike_id,unlocked_at
          1,70,2025-03-01 09:00:00
          3,70,2025-03-02 10:00:00
          3,70,2025-03-02 10:00:00
          4,72,2025-03-01 12:00:00
    expect:
      format: csv
      rows: |
        unlock_id,bike_id,unlocked_at
        1,70,2025-03-01 09:00:00
        2,71,2025-03-01 21:00:00
        3,70,2025-03-02 10:00:00
        4,72,2025-03-01 12:00:00
  - now: 2025-03-04 02:00:00
    expect: rebuilt
