databricks_patterns:
  target: dev
  outputs:
    dev:
      type: databricks
      catalog: bikes
      schema: analytics
