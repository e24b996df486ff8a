sources:
  - name: bikes
    schema: raw
    tables:
      - name: takings
        description: Exported again for a whole period whenever the books are corrected.
        config:
          meta: {highwater: {deletes: true}}
        columns:
          - {name: station_id, data_type: int, data_tests: [not_null]}
          - {name: taken_on, data_type: date, data_tests: [not_null]}
          - {name: amount, data_type: 'decimal(10, 2)'}
