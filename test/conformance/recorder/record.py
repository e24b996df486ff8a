"""Plays histories through real dbt and writes each model's table after every run.

usage: record.py PROJECT PLAN.json OUT.json

recorder.ts makes the plan. The cases of one wave share no table, so those that need the same clock and flags share
one dbt invocation.
"""

import json
import os
import sys
from datetime import datetime, timezone
from itertools import groupby
from pathlib import Path

import dbt.task.run
from dbt.cli.main import dbtRunner

from warehouses import connect

project, plan_path, out_path = map(Path, sys.argv[1:])
plan = json.loads(plan_path.read_text())
os.chdir(project)
warehouse = connect(plan)


def invoke(command, now, *flags):
    os.environ["FAKETIME"] = now
    # Microbatch takes its clock from here. libfaketime is preloaded only for DuckDB, which runs in this process.
    started = datetime.fromisoformat(now).replace(tzinfo=timezone.utc)
    dbt.task.run.get_invocation_started_at = lambda: started
    quiet = ["--log-level", "none", "--log-level-file", "none", "--no-write-json"]
    done = dbtRunner().invoke([command, *quiet, *flags])
    if done.exception:
        raise done.exception
    return done.result


def build(cases, run_of):
    """Runs each case's nodes with the run that `run_of` gives for it. Returns each case's first error."""
    command_line = lambda case: json.dumps([run_of(case)["now"], *run_of(case)["flags"]])
    errors = {}
    for line, group in groupby(sorted(cases, key=command_line), command_line):
        group = list(group)
        selected = [name for case in group for name in run_of(case)["nodes"]]
        results = invoke("build", *json.loads(line), "--exclude-resource-types", "test", "unit_test", "-s", *selected)
        ended = {result.node.name: result for result in results}
        for case in group:
            failed = [ended[name] for name in run_of(case)["nodes"] if name in ended and ended[name].status != "success"]
            errors[case["index"]] = " ".join(str(failed[0].message).split())[:300] if failed else None
    return errors


def play(wave):
    warehouse.reset(plan["schemas"])
    records = {case["index"]: {"runs": []} for case in wave}
    for step in range(max(len(case["runs"]) for case in wave)):
        due = [case for case in wave if step < len(case["runs"])]
        for case in due:
            for given in case["runs"][step]["given"]:
                warehouse.load(given)
        errors = build(due, lambda case: case["runs"][step])
        for case in due:
            records[case["index"]]["runs"].append({"error": errors[case["index"]], "table": warehouse.read(case["table"])})
    for case in wave:
        if case["tests"]:
            results = invoke("test", case["rebuild"]["now"], *case["rebuild"]["flags"], "-s", *case["tests"])
            records[case["index"]]["tests"] = {
                result.node.name: {"status": str(result.status), "failures": result.failures, "message": result.message}
                for result in results
            }
        warehouse.drop(case["table"])
    build(wave, lambda case: case["rebuild"])
    for case in wave:
        records[case["index"]]["rebuilt"] = warehouse.read(case["table"])
    return records


records = {index: record for wave in plan["waves"] for index, record in play(wave).items()}
out_path.write_text(json.dumps([records[index] for index in sorted(records)]))
