sources:
  - name: bikes
    schema: raw
    tables:
      - name: trips
        config:
          meta: {highwater: {append_only: true, max_delay: 2 days}}
        columns:
          - {name: trip_id, data_type: int, data_tests: [unique, not_null]}
          - {name: station_id, data_type: int, data_tests: [not_null]}
          - {name: minutes, data_type: int}
          - {name: ended_at, data_type: timestamp, data_tests: [not_null]}
