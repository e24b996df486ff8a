snowflake_patterns:
  target: dev
  outputs:
    dev:
      type: snowflake
      database: bikes
      schema: analytics
