"""The solve cycle: scan, solve, plan, move and look again, with recovery from faults."""

from robot.cycle.jobs import Event, Job, JobKind, OnEvent, Outcome

__all__ = ["Event", "Job", "JobKind", "OnEvent", "Outcome"]
