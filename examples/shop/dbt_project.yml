name: shop
profile: shop

flags:
  send_anonymous_usage_stats: false

vars:
  lookback_days: 3

models:
  shop:
    staging:
      +materialized: view
