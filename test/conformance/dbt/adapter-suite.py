"""Prints the text constants of dbt-tests-adapter's incremental tests as JSON, by module."""

import json
from importlib import import_module

MODULES = {
    "key": "incremental.test_incremental_unique_id",
    "predicates": "incremental.test_incremental_predicates",
    "exclude": "incremental.test_incremental_merge_exclude_columns",
    "microbatch": "incremental.test_incremental_microbatch",
    "schema": "incremental.fixtures",
    "basic": "basic.files",
}

print(json.dumps({
    name: {key: value for key, value in vars(import_module(f"dbt.tests.adapter.{module}")).items() if isinstance(value, str)}
    for name, module in MODULES.items()
}))
