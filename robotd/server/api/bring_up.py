"""Routes for bringing a robot up: doctor's findings, the checklist, the calibration in use, and going step by step."""

import threading
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Depends
from pydantic import Field

from core.errors import quoted
from robot.control.checklist import Checklist, Section
from robot.control.diagnosis import diagnose_running
from robot.control.state_machine import BUSY, UnavailableError
from robotd.history import NotFoundError
from robotd.history.outcomes import describe_calibration
from robotd.server.deadline import refuse_if_late
from robotd.server.requests import Body
from robotd.server.status import Status
from robotd.server.supervisor import Supervisor


class StepAnswer(Body):
    number: int = Field(description="That of `next_step` in the status")
    rest: bool = Field(default=False, description="Also make the job's other steps, without asking")


class Part(Body):
    section: Section
    name: str


@dataclass
class DoctorsFinding:
    check: str
    status: str
    message: str


@dataclass
class LastGoodSolve:
    speed: float
    checked: bool
    changes: list[str]
    joints_changed: bool


@dataclass
class ChecklistSummary:
    """Of each joint and camera, whether a person or a good solve has passed it as it is set now."""

    joints: dict[str, bool]
    cameras: dict[str, bool]
    good_solve: LastGoodSolve | None


@dataclass
class CalibrationInUse:
    """`calibration` is null if scans go without one. If there is a file, the `warnings` then say why."""

    calibration: dict[str, Any] | None
    learned_at: str | None
    warnings: list[str]


def routes(supervisor: Supervisor) -> APIRouter:
    router, robot, examining = APIRouter(tags=["bring-up"]), supervisor.robot, threading.Lock()
    checklist = Checklist(robot)

    @router.get("/doctor")
    def read_findings() -> list[DoctorsFinding]:
        """The checks of `robotd doctor`, on the boards and cameras that the daemon holds. Nothing moves."""
        with examining:
            begun = robot.states.begun
            if supervisor.is_taken:
                raise UnavailableError(BUSY)
            # It does not hold the robot, or a silent camera would keep the Start button waiting.
            findings = [DoctorsFinding(*finding) for finding in diagnose_running(robot)]
            if robot.states.begun != begun:
                raise UnavailableError("The robot was put to work during the checks, so they do not count. Ask again.")
            return findings

    @router.post("/config/reload")
    def reload_config() -> Status:
        """Uses the config file as it is now. If more than its cameras have changed, the boards are opened afresh."""
        supervisor.save_settings({})
        return supervisor.status()

    @router.get("/checklist")
    def read_checklist() -> ChecklistSummary:
        record = checklist.read()
        solve = record.good_solve
        return ChecklistSummary(
            checklist.passed(record, "joints"),
            checklist.passed(record, "cameras"),
            LastGoodSolve(solve.speed, solve.checked, checklist.changes(record), checklist.joints_changed(solve))
            if solve
            else None,
        )

    @router.post("/checklist")
    def pass_part(part: Part) -> ChecklistSummary:
        """A person's word that a joint or a camera is right. It holds until that part's settings change."""
        if part.name not in (names := getattr(robot.machine, part.section)):
            raise NotFoundError(f"{quoted(part.name)} is none of the {part.section}: {', '.join(names)}.")
        checklist.mark(part.section, part.name)
        supervisor.events.publish({"type": "checklist"})
        return read_checklist()

    @router.get("/calibration")
    def read_calibration() -> CalibrationInUse:
        return CalibrationInUse(
            describe_calibration(robot.calibration), robot.calibrated_at, robot.calibration_warnings
        )

    @router.post("/step", dependencies=[Depends(refuse_if_late)])
    async def allow_step(answer: StepAnswer) -> Status:
        """Lets a job that was started with `step` make the step at which it waits."""
        robot.step_gate.allow(answer.number, rest=answer.rest)
        return supervisor.status()

    return router
