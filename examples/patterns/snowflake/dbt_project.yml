name: snowflake_patterns
profile: snowflake_patterns

flags:
  send_anonymous_usage_stats: false
