name: postgres_patterns
profile: postgres_patterns

flags:
  send_anonymous_usage_stats: false
