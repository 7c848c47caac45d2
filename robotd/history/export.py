"""The history as CSV for spreadsheets and as JSON for programs, a job at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from robotd.history.records import JobRecord

COLUMNS = ("id", "created_at", "machine", "kind", "source", "parent", "status", "solved", "seconds", "move_count")
STAGES = ("connect", "home", "scan", "solve", "plan", "motion", "verify", "calibrate")
LONG_COLUMNS = ("state", "moves", "error")
LISTS = ("recoveries", "warnings")
_FORMULA_SIGNS = ("=", "+", "-", "@")


def csv_lines(jobs: Iterable[JobRecord]) -> Iterator[str]:
    # Without a byte order mark Excel reads UTF-8 as the local code page.
    yield "\ufeff" + _csv_line([*COLUMNS, *(f"{stage}_seconds" for stage in STAGES), *LONG_COLUMNS, *LISTS])
    for job in jobs:
        cells = [getattr(job, column) for column in COLUMNS]
        cells += [job.stage_seconds.get(stage) for stage in STAGES]
        cells += [getattr(job, column) for column in LONG_COLUMNS]
        yield _csv_line([*cells, *("\n".join(getattr(job, column)) for column in LISTS)])


def json_lines(jobs: Iterable[JobRecord]) -> Iterator[str]:
    """One array, with a job on each line."""
    yield "["
    for index, job in enumerate(jobs):
        yield (",\n" if index else "\n") + json.dumps(vars(job))
    yield "\n]\n"


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, cells))
    return line.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_SIGNS):
        return f"'{value}"  # a spreadsheet would run it as a formula
    return value
