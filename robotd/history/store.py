"""Writing and reading jobs.

Readers have connections of their own, so a long export never makes the running job wait. Each writing process
holds a lock file, which the system frees however the process ends: an unfinished job whose lock is free was cut short.
"""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from filelock import FileLock, Timeout

from core.errors import InputError
from core.resources import data_dir
from robotd.history.database import BUSY_TIMEOUT_SECONDS, HistoryError, connect, create_or_check, explained
from robotd.history.records import JobRecord, JobResult, Statistics
from robotd.history.rows import cells_of, read_cells, record_in

PICTURE_LIMIT_BYTES = 200_000_000
LARGEST_ID = 2**63 - 1
RECENT_SOLVES = 40
EXPORT_BATCH = 200
INTERRUPTED = "robotd ended before this job did."
NO_PICTURES = "Its pictures could not be saved in the history. Check the disk's free space."
NOT_SAVED = "This outcome is not in the history yet, and is lost if robotd ends. Check the disk's free space."

_JOBS = "jobs LEFT JOIN machines ON machines.id = machine_id"
_RECORDS = f"""
    SELECT jobs.*, machines.name AS machine,
        (SELECT json_group_array(CAST(name AS TEXT)) FROM pictures WHERE job = jobs.id) AS pictures
    FROM {_JOBS}
"""
_DROP_OLDEST_PICTURES = """
    DELETE FROM pictures WHERE job IN (
        SELECT job FROM (SELECT job, total(bytes) OVER (ORDER BY job DESC) AS with_newer FROM pictures)
        WHERE with_newer > ?
    )
"""
# The ranges leave out damaged cells: SQLite ranks any text above every number.
_REAL_SOLVES = """
    machines.name = ? AND kind = 'solve' AND status = 'done' AND coalesce(solved, 1) = 1
    AND move_count BETWEEN 1 AND 1e9 AND seconds BETWEEN 0 AND 1e9
"""
# A solve that was asked to go slowly, or waited for a person before each step, says nothing of the machine's speed.
_TIMED_SOLVES = f"""
    {_REAL_SOLVES} AND CASE WHEN typeof(request) = 'text' AND json_valid(request)
        THEN coalesce(json_extract(request, '$.speed'), 1) = 1 AND NOT coalesce(json_extract(request, '$.step'), 0)
        ELSE 1 END
"""


class NotFoundError(InputError):
    """The job, picture, camera or joint that was named does not exist."""


class History:
    def __init__(self, path: Path | None = None, picture_limit_bytes: int = PICTURE_LIMIT_BYTES) -> None:
        self.path = path or data_dir() / "history.sqlite3"
        self._picture_limit_bytes = picture_limit_bytes
        self._owner = secrets.token_hex(8)
        self._write_lock = threading.Lock()
        self._unsaved: dict[int, JobResult] = {}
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
        self._save_unsaved()
        with self._write_lock:
            self._resources.close()

    def add(
        self, request: Mapping[str, Any], *, machine: str, config: str, source: str, parent: int | None = None
    ) -> int:
        """Stores a queued job and gives its number. `config` is the machine's description as it is now."""
        self._save_unsaved()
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
        """Pictures that do not fit are left out. If even the outcome does not, this raises `HistoryError`.

        The outcome is then kept in memory, where readers find it, and saved when there is room again.
        """
        if jpegs:
            try:
                return self._save(job, result, jpegs)
            except HistoryError:
                result = replace(result, warnings=[*result.warnings, NO_PICTURES])
        try:
            return self._save(job, result, {})
        except HistoryError:
            self._unsaved[job] = result
            raise

    def job(self, job: int) -> JobRecord:
        found = self._records("jobs.id = ?", [job]) if 0 < job <= LARGEST_ID else []
        if not found:
            raise NotFoundError(f"There is no job {job}. `robotd history` lists the jobs.")
        return found[0]

    def latest(
        self, limit: int, *, before: int = LARGEST_ID, kind: str | None = None, machine: str | None = None
    ) -> list[JobRecord]:
        """Newest first."""
        condition = "jobs.id < ? AND kind = coalesce(?, kind) AND machines.name IS coalesce(?, machines.name)"
        return self._records(f"{condition} ORDER BY jobs.id DESC LIMIT ?", [before, kind, machine, limit])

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
        """The machine to replay a job on. Refused if the replay would run on stand-ins for damaged cells."""
        (row,) = self._read(f"{_RECORDS} WHERE jobs.id = ?", [job.id])
        if damaged := sorted({"machine", "state", "start_pose", "steps"}.intersection(read_cells(row)[1])):
            raise HistoryError(f"Job {job.id} cannot be replayed: the history's `{damaged[0]}` of it is damaged.")
        return str(self._read(f"SELECT CAST(config AS TEXT) FROM {_JOBS} WHERE jobs.id = ?", [job.id])[0][0])

    def picture(self, job: JobRecord, name: str) -> bytes:
        found = self._read("SELECT CAST(jpeg AS BLOB) FROM pictures WHERE job = ? AND name = ?", [job.id, name])
        if not found:
            raise NotFoundError(f"Job {job.id} has no such picture. The oldest are dropped to make room for new ones.")
        return bytes(found[0][0])

    def statistics(self, machine: str) -> Statistics:
        totals = f"SELECT count(*), count(solved), min(seconds), avg(seconds), avg(move_count) FROM {_JOBS}"
        solves, checked, best, mean, move_count = self._read(f"{totals} WHERE {_TIMED_SOLVES}", [machine])[0]
        at_any_pace = self._read(f"SELECT count(*) FROM {_JOBS} WHERE {_REAL_SOLVES}", [machine])[0][0]
        unfinished = self._read(
            f"SELECT count(*) FROM {_JOBS} WHERE name = ? AND kind = 'solve' AND status IN ('failed', 'stopped')",
            [machine],
        )[0][0]
        latest = f"SELECT jobs.id FROM {_JOBS} WHERE {_TIMED_SOLVES} ORDER BY jobs.id DESC LIMIT {RECENT_SOLVES}"
        recent = self._records(f"jobs.id IN ({latest}) ORDER BY jobs.id DESC", [machine])
        timed = [job.stage_seconds for job in recent if job.stage_seconds]
        stages = dict.fromkeys(stage for seconds in timed for stage in seconds)
        last_five = sorted(job.seconds or 0.0 for job in recent[:5])
        return Statistics(
            machine=machine,
            machines=[
                name for (name,) in self._read("SELECT DISTINCT CAST(name AS TEXT) FROM machines ORDER BY 1", [])
            ],
            solves=solves,
            unchecked_solves=solves - checked,
            untimed_solves=at_any_pace - solves,
            unfinished_solves=unfinished,
            best_seconds=best,
            mean_seconds=mean,
            # As in competitions: the best and the worst of the five do not count.
            average_of_5_seconds=fmean(last_five[1:-1]) if len(last_five) == 5 else None,
            mean_move_count=move_count,
            mean_stage_seconds={stage: fmean(seconds.get(stage, 0) for seconds in timed) for stage in stages},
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
        unsaved = self._unsaved.copy()
        records = [record_in(row) for row in self._read(f"{_RECORDS} WHERE {condition}", values)]
        for index, record in enumerate(records):
            if result := unsaved.get(record.id):
                records[index] = replace(replace(record, **vars(result)), warnings=[*result.warnings, NOT_SAVED])
        return records

    def _save(self, job: int, result: JobResult, jpegs: Mapping[str, bytes]) -> None:
        """All of it or nothing."""
        cells = cells_of(result)
        assignments = ", ".join(f"{name} = :{name}" for name in cells)
        with self._writing() as database:
            database.execute(f"UPDATE jobs SET owner = NULL, {assignments} WHERE id = :id", {**cells, "id": job})
            if jpegs:
                rows = [(job, name, len(jpeg), jpeg) for name, jpeg in jpegs.items()]
                database.executemany("INSERT INTO pictures VALUES (?, ?, ?, ?)", rows)
                database.execute(_DROP_OLDEST_PICTURES, [self._picture_limit_bytes])
        self._unsaved.pop(job, None)

    def _save_unsaved(self) -> None:
        with suppress(HistoryError):
            for job, result in self._unsaved.copy().items():
                self._save(job, result, {})

    @contextmanager
    def _owning(self, owner: str) -> Iterator[None]:
        path = self.path.with_name(f".{self.path.name}.{owner}.lock")
        with FileLock(path, timeout=0, thread_local=False):
            try:
                yield
            finally:
                with suppress(FileNotFoundError, PermissionError):  # on Windows, releasing the lock removes it
                    path.unlink()

    def _close_abandoned_jobs(self) -> None:
        alive = []
        for owner in [lock.name.split(".")[-2] for lock in self.path.parent.glob(f".{self.path.name}.*.lock")]:
            try:
                with self._owning(owner):
                    pass  # its lock was free, and its file is removed
            except Timeout:
                alive.append(owner)
        abandoned = (
            "owner IS NOT NULL AND status IN ('queued', 'running') AND owner NOT IN (SELECT value FROM json_each(?))"
        )
        if self._read(f"SELECT 1 FROM jobs WHERE {abandoned}", [json.dumps(alive)]):
            with self._writing() as database:
                closing_them = f"UPDATE jobs SET status = 'failed', error = ?, owner = NULL WHERE {abandoned}"
                database.execute(closing_them, [INTERRUPTED, json.dumps(alive)])
