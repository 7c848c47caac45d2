"""The solve cycle: scan, solve, plan, move and look again, with recovery from faults."""

from robot.cycle.jobs import Event, Job, JobKind, OnEvent, Outcome
from robot.cycle.robot import Robot, RunOptions, calibration_path_for

__all__ = ["Event", "Job", "JobKind", "OnEvent", "Outcome", "Robot", "RunOptions", "calibration_path_for"]
