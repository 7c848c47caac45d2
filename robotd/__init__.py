"""robotd: the controller daemon for cube-solving robots. These names are its public Python API."""

from robotd.api import Motion, apply, plan, solve
from solver.errors import InputError, JobError, RobotdError

__all__ = ["InputError", "JobError", "Motion", "RobotdError", "apply", "plan", "solve"]
