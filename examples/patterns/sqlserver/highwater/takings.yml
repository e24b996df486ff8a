model: takings
description: A reload of March corrects one row and drops another. A reload from an empty export loses nothing.
runs:
  - now: 2025-03-03 02:00:00
    given:
      - input: source('bikes', 'takings')
        format: csv
        rows: |
          station_id,taken_on,amount
          1,2025-02-28,80.00
          1,2025-03-01,120.00
          2,2025-03-01,45.50
  - now: 2025-04-02 02:00:00
    vars: {window_start: '2025-03-01', window_end: '2025-04-30'}
    given:
      - input: source('bikes', 'takings')
        delete:
          - {station_id: 2}
        change:
          - {where: {taken_on: 2025-03-01}, set: {amount: 165.50}}
        add:
          - {station_id: 2, taken_on: 2025-04-01, amount: 30.00}
    expect: rebuilt
  - now: 2025-04-03 02:00:00
    vars: {window_start: '2025-03-01', window_end: '2025-04-30'}
    given:
      - input: source('bikes', 'takings')
        rows: []
    expect:
      format: csv
      rows: |
        station_id,taken_on,amount
        1,2025-02-28,80.00
        1,2025-03-01,165.50
        2,2025-04-01,30.00
