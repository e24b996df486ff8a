model: zones
runs:
  - now: 2025-01-06 01:00:00
    given:
      - input: source('shop', 'zones')
        column_types: { zone_id: integer, shape: geometry }
        rows:
          - { zone_id: 1, shape: "POLYGON ((0 0, 4 0, 4 3, 0 3, 0 0))" }
          - { zone_id: 2, shape: "LINESTRING (0 0, 2 1, 4 0)" }
          - { zone_id: 3, shape: "POINT (1 1)" }
  - now: 2025-01-07 01:00:00
    given:
      - input: source('shop', 'zones')
        rows:
          - { zone_id: 1, shape: "POLYGON ((0 0, 6 0, 5 4, 0 3, 0 0), (1 1, 2 1, 2 2, 1 1))" }
          - { zone_id: 2, shape: "LINESTRING (0 0, 2 3, 4 0)" }
          - { zone_id: 3, shape: "POINT (2 3)" }
