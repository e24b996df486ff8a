version: 2

sources:
  - name: shop
    schema: raw
    tables:
      - name: orders
        columns:
          - {name: id, data_type: integer, data_tests: [unique, not_null]}
          - name: status
            data_type: varchar
            data_tests:
              - accepted_values: {arguments: {values: [placed, shipped, returned]}}
          - {name: amount, data_type: "number(10,2)"}
          - {name: created_at, data_type: timestamp, data_tests: [not_null]}
          - {name: updated_at, data_type: timestamp, data_tests: [not_null]}

      - name: order_items
        columns:
          - {name: item_id, data_type: integer, data_tests: [unique, not_null]}
          - {name: order_id, data_type: integer, data_tests: [not_null]}
          - {name: sku, data_type: varchar, data_tests: [not_null]}

      - name: page_views
        config:
          loaded_at_field: _loaded_at
          meta:
            highwater: {append_only: true, max_delay: 2 days}
        columns:
          - {name: view_id, data_type: integer, data_tests: [unique, not_null]}
          - {name: visitor_id, data_type: integer, data_tests: [not_null]}
          - {name: viewed_at, data_type: timestamp, data_tests: [not_null]}
          - {name: _loaded_at, data_type: timestamp, data_tests: [not_null]}
