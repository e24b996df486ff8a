"""Renders templates in dbt's Jinja environment. Reads {templates, variables} and prints one result for each."""

import datetime
import itertools
import json
import re
import sys
import warnings

import jinja2
import pytz
from dbt_common.clients.jinja import TEXT_FILTERS
from jinja2.sandbox import SandboxedEnvironment

warnings.simplefilter("ignore")
# dbt's own subclass differs only in renaming macros, which would hide them from the template that defines them.
environment = SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
environment.filters.update(TEXT_FILTERS)
modules = {"datetime": datetime, "itertools": itertools, "pytz": pytz, "re": re}
request = json.load(sys.stdin)


def result(source):
    try:
        environment.parse(source)
    except jinja2.TemplateSyntaxError:
        return {"failure": "syntax"}
    try:
        return {"text": environment.from_string(source).render(request["variables"], modules=modules)}
    except Exception:
        return {"failure": "runtime"}


json.dump([result(source) for source in request["templates"]], sys.stdout)
