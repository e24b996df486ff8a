# A row of every kind: new, changed, late, deleted, and too old for the merge to match.
model: orders
runs:
  - now: 2025-01-06 01:00:00
    given:
      - input: source('shop', 'orders')
        column_types: { order_id: integer, status: varchar, amount: "decimal(10,2)", updated_at: timestamp }
        rows:
          - { order_id: 1, status: placed, amount: 31.40, updated_at: 2025-01-01 10:17:00 }
          - { order_id: 2, status: "", amount: null, updated_at: 2025-01-03 11:42:00 }
          - { order_id: 3, status: "<img src=x>", amount: 44.90, updated_at: 2025-01-04 07:26:00 }
          - { order_id: 4, status: placed, amount: 12.50, updated_at: 2025-01-05 09:00:00 }
          - { order_id: 5, status: placed, amount: 8.00, updated_at: 2025-01-05 22:00:00 }
          - { order_id: 6, status: 発送済み, amount: 61.00, updated_at: 2025-01-04 15:00:00 }
  - now: 2025-01-07 01:00:00
    given:
      - input: source('shop', 'orders')
        delete:
          - { order_id: 6 }
        change:
          - { where: { order_id: 1 }, set: { status: returned, updated_at: 2025-01-06 06:33:00 } }
          - { where: { order_id: 4 }, set: { status: shipped, updated_at: 2025-01-06 08:00:00 } } # an ordinary update
        add:
          - { order_id: 7, status: placed, amount: 90.00, updated_at: 2025-01-04 12:00:00 }
          - { order_id: 8, status: placed, amount: 5.00, updated_at: 2025-01-06 20:00:00 }
