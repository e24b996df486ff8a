# Models that each put one part of the panel on show.
name: gallery
models:
  gallery:
    +materialized: incremental
