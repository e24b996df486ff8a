postgres_patterns:
  target: dev
  outputs:
    dev:
      type: postgres
      database: bikes
      schema: analytics
