"""What can go wrong between the host and the motors."""

from solver.errors import InputError, JobError


class PortError(InputError):
    """The port is missing, forbidden or taken, or what is on it is not this machine's board."""


class DriveError(JobError):
    """The board did not carry out what was asked."""


class StoppedError(DriveError):
    """Someone stopped the machine, from the host or with its button."""


class BoardResetError(DriveError):
    """The board restarted, and forgot its queue and its set-up."""


class DisconnectedError(DriveError):
    """The port is gone, or the board no longer answers."""


class HomingError(DriveError):
    """A homing switch did not answer within the joint's travel."""


class AlignmentNeededError(DriveError):
    """A stepper has no switch to say where it is, so a person must align it."""
