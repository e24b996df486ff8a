sources:
  - name: bikes
    schema: raw
    tables:
      - name: ride_versions
        description: Versions of rides. One can arrive after a newer one has been loaded and cleared away.
        config:
          meta: {highwater: {max_delay: 2 days}}
        columns:
          - {name: ride_id, data_type: integer, data_tests: [not_null]}
          - {name: state, data_type: text}
          - {name: fare, data_type: numeric}
          - {name: updated_at, data_type: timestamp, data_tests: [not_null]}
      - name: unlocks
        description: Delivered at least once.
        config:
          meta: {highwater: {append_only: true, max_delay: 1 day, expect: [duplicate]}}
        columns:
          - {name: unlock_id, data_type: integer, data_tests: [not_null]}
          - {name: bike_id, data_type: integer}
          - {name: unlocked_at, data_type: timestamp, data_tests: [not_null]}
      - name: riders
        columns:
          - {name: rider_id, data_type: integer, data_tests: [unique, not_null]}
          - {name: plan, data_type: text}
          - {name: updated_at, data_type: timestamp, data_tests: [not_null]}
      - name: parkings
        config:
          meta: {highwater: {max_delay: 2 days}}
        columns:
          - {name: parking_id, data_type: integer, data_tests: [unique, not_null]}
          - {name: spot, data_type: geometry, data_tests: [not_null]}
          - {name: parked_at, data_type: timestamp, data_tests: [not_null]}
      - name: districts
        config:
          meta: {highwater: {append_only: true}}
        columns:
          - {name: district_id, data_type: integer, data_tests: [unique, not_null]}
          - {name: outline, data_type: geometry, data_tests: [not_null]}
