model: rider_plans
description: Rider 1 changes plan twice. Rider 2 is touched without a change, which opens no row.
runs:
  - now: 2025-03-02 02:00:00
    given:
      - input: source('bikes', 'riders')
        format: csv
        rows: |
          rider_id,plan,updated_at
          1,single,2025-03-01 09:00:00
          2,annual,2025-03-01 10:00:00
  - now: 2025-03-03 02:00:00
    given:
      - input: source('bikes', 'riders')
        change:
          - {where: {rider_id: 1}, set: {plan: monthly, updated_at: 2025-03-02 12:00:00}}
          - {where: {rider_id: 2}, set: {updated_at: 2025-03-02 13:00:00}}
    expect:
      format: csv
      rows: |
        rider_id,plan,valid_from,valid_to,is_current
        1,single,2025-03-01 09:00:00,2025-03-02 12:00:00,false
        1,monthly,2025-03-02 12:00:00,,true
        2,annual,2025-03-01 10:00:00,,true
  - now: 2025-03-04 02:00:00
    given:
      - input: source('bikes', 'riders')
        change:
          - {where: {rider_id: 1}, set: {plan: annual, updated_at: 2025-03-03 08:00:00}}
    expect:
      history: {key: rider_id, from: valid_from, to: valid_to, current: is_current}
