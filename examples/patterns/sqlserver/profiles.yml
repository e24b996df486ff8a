sqlserver_patterns:
  target: dev
  outputs:
    dev:
      type: sqlserver
      database: bikes
      schema: analytics
