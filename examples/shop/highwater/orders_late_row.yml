model: orders
description: An order that arrives a day and a half late is still picked up.
runs:
  - now: 2025-01-06 01:00:00
    given:
      - input: source('shop', 'orders')
        format: csv
        rows: |
          id,status,amount,created_at,updated_at
          1,placed,31.40,2025-01-04 10:17:00,2025-01-04 10:17:00
          2,placed,16.20,2025-01-05 22:00:00,2025-01-05 22:00:00
  - now: 2025-01-07 01:00:00
    given:
      - input: source('shop', 'orders')
        format: csv
        rows: |
          id,status,amount,created_at,updated_at
          1,shipped,31.40,2025-01-04 10:17:00,2025-01-06 08:30:00
          2,placed,16.20,2025-01-05 22:00:00,2025-01-05 22:00:00
          3,placed,90.00,2025-01-04 12:00:00,2025-01-04 12:00:00
    expect: rebuilt
