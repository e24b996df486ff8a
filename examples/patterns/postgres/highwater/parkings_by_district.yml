model: parkings_by_district
description: Parking 2 lies on a border and 4 in no district. The spot of parking 1 is corrected a day later.
runs:
  - now: 2025-03-02 02:00:00
    given:
      - input: source('bikes', 'districts')
        rows:
          - {district_id: 1, outline: 'POLYGON((0 0, 4 0, 4 4, 0 4, 0 0))'}
          - {district_id: 2, outline: 'POLYGON((4 0, 8 0, 8 4, 4 4, 4 0))'}
      - input: source('bikes', 'parkings')
        rows:
          - {parking_id: 1, spot: POINT(1 1), parked_at: 2025-03-01 09:00:00}
          - {parking_id: 2, spot: POINT(4 2), parked_at: 2025-03-01 17:00:00}
  - now: 2025-03-03 02:00:00
    given:
      - input: source('bikes', 'parkings')
        change:
          - {where: {parking_id: 1}, set: {spot: POINT(6 1)}}
        add:
          - {parking_id: 3, spot: POINT(2 3), parked_at: 2025-03-01 11:00:00}
          - {parking_id: 4, spot: POINT(9 9), parked_at: 2025-03-02 15:00:00}
    expect:
      rows:
        - {parking_id: 1, parked_at: 2025-03-01 09:00:00, spot: POINT(6 1), district_id: 2}
        - {parking_id: 2, parked_at: 2025-03-01 17:00:00, spot: POINT(4 2), district_id: 1}
        - {parking_id: 3, parked_at: 2025-03-01 11:00:00, spot: POINT(2 3), district_id: 1}
        - {parking_id: 4, parked_at: 2025-03-02 15:00:00, spot: POINT(9 9), district_id: null}
  - now: 2025-03-04 02:00:00
    expect: rebuilt
