"""What has been shown to work: the settings of the last good solve, and the joints and cameras that a person passed.

It is kept beside the machine's file. The history knows a machine only by its name, which a rehearsal on a virtual robot
shares with the real one.
"""

import json
import threading
from typing import Literal

from pydantic import BaseModel

from core.errors import InputError, RobotdError
from core.files import read_text, write_atomically
from robot.config.comparing import Settings, differences, listed, settings_of
from robot.config.hardware import BoardSettings
from robot.control.jobs import Outcome
from robot.control.robot import Robot

LARGEST_FILE_BYTES = 2**20
Section = Literal["joints", "cameras"]

_writing = threading.Lock()


class GoodSolve(BaseModel):
    settings: Settings
    speed: float
    calibrated_at: str | None
    checked: bool
    """Whether a camera saw the result."""


class Record(BaseModel):
    format: Literal[1] = 1
    good_solve: GoodSolve | None = None
    passed: dict[str, Settings] = {}
    """By part, such as joints.base: its settings when a person said that they were right."""


class Checklist:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._path = robot.calibration_path.with_suffix("").with_suffix(".checklist.json")

    def read(self) -> Record:
        if not self._path.exists():
            return Record()
        try:
            return Record.model_validate(json.loads(read_text(self._path, LARGEST_FILE_BYTES)))
        except (ValueError, RecursionError):
            mend = "Delete it to start the checklist afresh."
            raise InputError(f"{self._path} is damaged, or was written by a newer robotd. {mend}") from None

    def passed(self, record: Record, section: Section) -> dict[str, bool]:
        """By name, whether a person or a solve that a camera saw has passed it, as it is set now."""
        now, solve, verdicts = self._tuning(), record.good_solve, {}
        for name in getattr(self._robot.machine, section):
            proofs = [record.passed.get(f"{section}.{name}", {}), solve.settings if solve and solve.checked else {}]
            verdicts[name] = any(_geometry(each, section, name) == _geometry(now, section, name) for each in proofs)
        return verdicts

    def mark(self, section: Section, name: str) -> None:
        with _writing:
            record = self.read()
            record.passed[f"{section}.{name}"] = _geometry(self._tuning(), section, name)
            write_atomically(self._path, record.model_dump_json(indent=1))

    def changes(self, record: Record) -> list[str]:
        """Since the last good solve."""
        if (solve := record.good_solve) is None:
            return []
        recalibrated = solve.calibrated_at != self._robot.calibrated_at
        return differences(solve.settings, self._tuning()) + ["the colour calibration"] * recalibrated

    def joints_changed(self, solve: GoodSolve) -> bool:
        """Then that solve no longer shows that the machine moves safely."""
        now = self._tuning()
        return any(
            key.startswith("joints.") and now.get(key) != solve.settings.get(key) for key in now | solve.settings
        )

    def note(self, outcome: Outcome) -> None:
        """Keeps the settings of a good solve. One that goes wrong gets a warning that names what has changed since.

        A solve that needed a recovery is not good: a reversed motor can end in a solved cube that way.
        """
        went_wrong = outcome.status != "done" or bool(outcome.recoveries)
        try:
            if outcome.kind in ("solve", "pattern") and went_wrong:
                outcome.warnings += self._suspects()
            elif outcome.kind == "solve" and outcome.moves:
                self._keep(checked=bool(outcome.solved))
        except RobotdError as error:
            if went_wrong:
                outcome.warnings.append(f"What has changed since the last good solve is not known. {error}")

    def _suspects(self) -> list[str]:
        record, speed = self.read(), self._robot.drive.speed
        changes = self.changes(record)
        if record.good_solve and record.good_solve.speed < speed:
            changes.insert(0, f"the speed from {record.good_solve.speed:.0%} to {speed:.0%}")
        return [f"Changed since the last good solve: {listed(changes)}."] if changes else []

    def _keep(self, checked: bool) -> None:
        robot = self._robot
        solve = GoodSolve(
            settings=self._tuning(), speed=robot.drive.speed, calibrated_at=robot.calibrated_at, checked=checked
        )
        with _writing:
            if (record := self.read()).good_solve != solve:  # so nearly every solve writes nothing
                record.good_solve = solve
                write_atomically(self._path, record.model_dump_json(indent=1))

    def _tuning(self) -> Settings:
        """All but the ports and addresses at which the boards are found."""
        return {
            key: value
            for key, value in settings_of(self._robot.machine).items()
            if not key.startswith("boards.") or key.rpartition(".")[2] in BoardSettings.model_fields
        }


def _geometry(settings: Settings, section: Section, name: str) -> Settings:
    """Of one joint or camera. Its times are left out: a person judges only where it goes, or where it looks."""
    prefix = f"{section}.{name}."
    return {key: value for key, value in settings.items() if key.startswith(prefix) and "_seconds" not in key}
