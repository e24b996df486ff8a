sources:
  - name: shop
    tables:
      - name: orders
        config: { event_time: updated_at }
      - name: zones
