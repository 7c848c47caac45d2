"""The protocol's limits and the board's reports. docs/protocol.md is the specification."""

from typing import NamedTuple

PROTOCOL_VERSION = 1
QUEUE_SLOTS = 32
LONGEST_MS = 60000
MOST_STEPS = 32767
MOST_STEPS_PER_MS = 39
MOST_FAST_STEPPERS = 3  # in a move with more, each has half as many steps a millisecond
SILENCE_SECONDS = 0.75
COUNTER_RANGE = 65536
NO_PIN = -1

REFUSALS = {
    "syntax": "it is malformed",
    "unknown": "this firmware has no such command",
    "state": "the board is not in the state for it",
    "pin": "a pin is missing on this board or already in use",
    "motor": "it names a motor or switch that is not set up",
    "range": "a position or number is out of range",
    "speed": "it needs more steps a second than the board can give",
    "full": "the queue is full",
}


def next_sequence(sequence: int) -> int:
    """Commands are numbered 1 to 255, round and round; 0 marks a query, which is safe to repeat."""
    return sequence % 255 + 1


def ramp_ms(duration_ms: int, ramp_percent: int) -> int:
    return max(1, min(1000, duration_ms * ramp_percent // 100))


def too_fast(steps: int, duration_ms: int, ramp_percent: int, stepper_count: int = 1) -> bool:
    steps_per_ms = MOST_STEPS_PER_MS if stepper_count <= MOST_FAST_STEPPERS else MOST_STEPS_PER_MS // 2
    return abs(steps) > steps_per_ms * (duration_ms - ramp_ms(duration_ms, ramp_percent) + 1)


class Identity(NamedTuple):
    """ROBOTD: who is there. Its first two words are the same in every version of the protocol."""

    protocol: int
    board: str = ""
    firmware: str = ""
    queue_slots: int = 0
    session: int = 0


class State(NamedTuple):
    """STATE: acknowledgement and completion report in one. Any report makes up for earlier ones that were lost."""

    sequence: int
    result: str
    mode: str
    done: int
    queued: int
    presses: int
    switches: int

    @property
    def halted(self) -> bool:
        return self.mode not in ("setup", "ready")


class LastMove(NamedTuple):
    """LAST: how far the board had got, remembered across a reset."""

    source: str
    session: int
    done: int
    moving: bool
    steppers: int
    pulses_us: tuple[int, ...]


Report = Identity | State | LastMove


def parse_report(text: str) -> Report | None:
    """None for BAD, and for anything unknown. Words that later firmware adds at the end are ignored."""
    try:
        match text.split():
            case ["STATE", sequence, result, mode, done, queued, presses, switches, *_]:
                return State(int(sequence), result, mode, int(done), int(queued), int(presses), int(switches))
            case ["ROBOTD", protocol, *_] if int(protocol) != PROTOCOL_VERSION:
                return Identity(int(protocol))
            case ["ROBOTD", protocol, board, firmware, slots, session, *_]:
                return Identity(int(protocol), board, firmware, int(slots), int(session))
            case ["LAST", source, session, done, moving, steppers, *pulses]:
                return LastMove(source, int(session), int(done), moving == "1", int(steppers), (*map(int, pulses[:8]),))
    except ValueError:
        pass
    return None
