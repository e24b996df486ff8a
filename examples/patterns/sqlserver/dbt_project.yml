name: sqlserver_patterns
profile: sqlserver_patterns

flags:
  send_anonymous_usage_stats: false

vars:
  window_start: '2025-03-01'
  window_end: '2025-03-31'
