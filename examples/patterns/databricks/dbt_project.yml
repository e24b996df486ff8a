name: databricks_patterns
profile: databricks_patterns

flags:
  send_anonymous_usage_stats: false
