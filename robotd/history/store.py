"""Writing and reading jobs.

Readers have connections of their own, so a long export never makes the running job wait. Each writing process
holds a lock file, which the system frees however the process ends: an unfinished job whose lock is free was cut short.
"""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from filelock import FileLock, Timeout

from robotd.history.database import BUSY_TIMEOUT_SECONDS, connect, create_or_check, explained
from robotd.history.records import JobRecord, JobResult, Statistics
from solver.errors import InputError
from solver.resources import data_dir

PICTURE_LIMIT_BYTES = 200_000_000
LARGEST_ID = 2**63 - 1
RECENT_SOLVES = 40
EXPORT_BATCH = 200
INTERRUPTED = "robotd ended before this job did."

_JSON_COLUMNS = {
    "stage_seconds",
    "request",
    "colors",
    "start_pose",
    "steps",
    "recoveries",
    "warnings",
    "calibration",
    "pictures",
}
_JOBS = "jobs JOIN machines ON machines.id = machine_id"
_RECORDS = f"""
    SELECT jobs.*, machines.name AS machine,
        (SELECT json_group_array(name) FROM pictures WHERE job = jobs.id) AS pictures
    FROM {_JOBS}
"""
_REAL_SOLVES = "machines.name = ? AND kind = 'solve' AND status = 'done' AND solved AND move_count > 0"


class NotFoundError(InputError):
    """The job, picture, camera or joint that was named does not exist."""


class History:
    def __init__(self, path: Path | None = None, picture_limit_bytes: int = PICTURE_LIMIT_BYTES) -> None:
        self.path = path or data_dir() / "history.sqlite3"
        self._picture_limit_bytes = picture_limit_bytes
        self._owner = secrets.token_hex(8)
        self._write_lock = threading.Lock()
        with explained(self.path), ExitStack() as resources:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock", timeout=BUSY_TIMEOUT_SECONDS):
                create_or_check(self.path)
                self._writer = resources.enter_context(closing(connect(self.path)))
                self._close_abandoned_jobs()
                resources.enter_context(self._owning(self._owner))
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._write_lock:
            self._resources.close()

    def add(
        self, request: Mapping[str, Any], *, machine: str, config: str, source: str, parent: int | None = None
    ) -> int:
        """Stores a queued job and gives its number. `config` is the machine's description as it is now."""
        created_at = datetime.now(UTC).isoformat(timespec="seconds")
        with self._writing() as database:
            database.execute("INSERT OR IGNORE INTO machines (name, config) VALUES (?, ?)", (machine, config))
            added = database.execute(
                "INSERT INTO jobs (kind, source, parent, created_at, owner, request, machine_id) "
                "SELECT ?, ?, ?, ?, ?, ?, id FROM machines WHERE name = ? AND config = ?",
                (request["kind"], source, parent, created_at, self._owner, json.dumps(request), machine, config),
            )
        assert added.lastrowid is not None
        return added.lastrowid

    def start(self, job: int) -> None:
        with self._writing() as database:
            database.execute("UPDATE jobs SET status = 'running' WHERE id = ?", (job,))

    def finish(self, job: int, result: JobResult, jpegs: Mapping[str, bytes] | None = None) -> None:
        values = {name: json.dumps(value) if name in _JSON_COLUMNS else value for name, value in vars(result).items()}
        assignments = ", ".join(f"{name} = :{name}" for name in values)
        with self._writing() as database:
            database.execute(f"UPDATE jobs SET owner = NULL, {assignments} WHERE id = :id", {**values, "id": job})
            if jpegs:
                rows = [(job, name, len(jpeg), jpeg) for name, jpeg in jpegs.items()]
                database.executemany("INSERT INTO pictures VALUES (?, ?, ?, ?)", rows)
                self._drop_oldest_pictures(database)

    def job(self, job: int) -> JobRecord:
        found = self._records("jobs.id = ?", [job]) if 0 < job <= LARGEST_ID else []
        if not found:
            raise NotFoundError(f"There is no job {job}. `robotd history` lists the jobs.")
        return found[0]

    def latest(self, limit: int, *, before: int = LARGEST_ID, kind: str | None = None) -> list[JobRecord]:
        """Newest first."""
        condition = "jobs.id < ? AND kind = coalesce(?, kind) ORDER BY jobs.id DESC LIMIT ?"
        return self._records(condition, [before, kind, limit])

    def parts_of(self, job: int) -> list[JobRecord]:
        """The scrambles and solves of a `cycles` job, oldest first."""
        return self._records("parent = ? ORDER BY jobs.id", [job])

    def everything(self) -> Iterator[JobRecord]:
        """Oldest first, a batch in memory at a time."""
        after = 0
        while batch := self._records("jobs.id > ? ORDER BY jobs.id LIMIT ?", [after, EXPORT_BATCH]):
            yield from batch
            after = batch[-1].id

    def config_of(self, job: JobRecord) -> str:
        return str(self._read(f"SELECT config FROM {_JOBS} WHERE jobs.id = ?", [job.id])[0][0])

    def picture(self, job: JobRecord, name: str) -> bytes:
        found = self._read("SELECT jpeg FROM pictures WHERE job = ? AND name = ?", [job.id, name])
        if not found:
            raise NotFoundError(f"Job {job.id} has no such picture. The oldest are dropped to make room for new ones.")
        return bytes(found[0][0])

    def statistics(self, machine: str) -> Statistics:
        totals = f"SELECT count(*), min(seconds), avg(seconds), avg(move_count) FROM {_JOBS} WHERE {_REAL_SOLVES}"
        solves, best, mean, move_count = self._read(totals, [machine])[0]
        unfinished = self._read(
            f"SELECT count(*) FROM {_JOBS} WHERE name = ? AND kind = 'solve' AND status IN ('failed', 'stopped')",
            [machine],
        )[0][0]
        latest = f"SELECT jobs.id FROM {_JOBS} WHERE {_REAL_SOLVES} ORDER BY jobs.id DESC LIMIT {RECENT_SOLVES}"
        recent = self._records(f"jobs.id IN ({latest}) ORDER BY jobs.id DESC", [machine])
        stages = dict.fromkeys(stage for job in recent for stage in job.stage_seconds)
        last_five = sorted(job.seconds or 0.0 for job in recent[:5])
        return Statistics(
            solves=solves,
            unfinished_solves=unfinished,
            best_seconds=best,
            mean_seconds=mean,
            # As in competitions: the best and the worst of the five do not count.
            average_of_5_seconds=fmean(last_five[1:-1]) if len(last_five) == 5 else None,
            mean_move_count=move_count,
            mean_stage_seconds={stage: fmean(job.stage_seconds.get(stage, 0) for job in recent) for stage in stages},
            recent=recent,
        )

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._write_lock, explained(self.path), self._writer:
            yield self._writer

    def _read(self, query: str, values: Sequence[object]) -> list[sqlite3.Row]:
        with explained(self.path), closing(connect(self.path)) as database:
            return database.execute(query, values).fetchall()

    def _records(self, condition: str, values: Sequence[object]) -> list[JobRecord]:
        return [_record(row) for row in self._read(f"{_RECORDS} WHERE {condition}", values)]

    def _drop_oldest_pictures(self, database: sqlite3.Connection) -> None:
        excess = database.execute("SELECT total(bytes) FROM pictures").fetchone()[0] - self._picture_limit_bytes
        while excess > 0:
            job, size = database.execute("SELECT job, sum(bytes) FROM pictures GROUP BY job ORDER BY job").fetchone()
            database.execute("DELETE FROM pictures WHERE job = ?", (job,))
            excess -= size

    @contextmanager
    def _owning(self, owner: str) -> Iterator[None]:
        path = self.path.with_name(f".{self.path.name}.{owner}.lock")
        with FileLock(path, timeout=0, thread_local=False):
            try:
                yield
            finally:
                path.unlink(missing_ok=True)

    def _close_abandoned_jobs(self) -> None:
        owners = {owner for (owner,) in self._read("SELECT DISTINCT owner FROM jobs WHERE owner IS NOT NULL", [])}
        for owner in owners | {lock.name.split(".")[-2] for lock in self.path.parent.glob(f".{self.path.name}.*.lock")}:
            try:
                with self._owning(owner), self._writing() as database:
                    database.execute(
                        "UPDATE jobs SET status = 'failed', error = ?, owner = NULL WHERE owner = ?",
                        (INTERRUPTED, owner),
                    )
            except Timeout:
                continue  # another robotd is still running those


def _record(row: sqlite3.Row) -> JobRecord:
    values = {name: json.loads(value) if name in _JSON_COLUMNS else value for name, value in dict(row).items()}
    del values["owner"], values["machine_id"]
    values["solved"] = bool(values["solved"])
    return JobRecord(**values)
