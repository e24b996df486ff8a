"""Prints the text constants of dbt-tests-adapter's incremental tests as JSON, by module. Nothing of it is run."""

import ast
import json
from importlib.metadata import distribution

MODULES = {
    "key": "incremental/test_incremental_unique_id",
    "predicates": "incremental/test_incremental_predicates",
    "exclude": "incremental/test_incremental_merge_exclude_columns",
    "microbatch": "incremental/test_incremental_microbatch",
    "schema": "incremental/fixtures",
    "basic": "basic/files",
}


def constants(module):
    source = distribution("dbt-tests-adapter").locate_file(f"dbt/tests/adapter/{module}.py").read_text()
    found = {}

    def text_of(node):
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name(id=name):
                return found.get(name, "")
            case ast.BinOp(left=left, right=right):
                return text_of(left) + text_of(right)
            case ast.Call(func=ast.Attribute(value=value, attr="lstrip" | "strip")):
                return text_of(value).lstrip()
        return ""

    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Assign) and (text := text_of(statement.value)):
            found[statement.targets[0].id] = text
    return found


print(json.dumps({name: constants(module) for name, module in MODULES.items()}))
