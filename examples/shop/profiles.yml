shop:
  target: dev
  outputs:
    dev:
      type: snowflake
      database: shop
      schema: analytics
