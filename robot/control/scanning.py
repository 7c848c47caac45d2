"""Shows the cube to the cameras, and reads it. A reading counts only once it is shown to be no old picture.

Most cameras date their frames. A plain network camera cannot, and may be seconds late. Its reading is fresh if it shows
the turns that were just made. If there were none, or it shows something else, the cube is given a trial turn.
"""

import random
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from core.errors import JobError
from robot.control.journal import Journal
from robot.control.mover import Mover
from robot.planner import Planner
from robot.planner.scanning import may_be_enough
from solver.cube import Move, apply_moves, facelet_name, normalise, permutation
from solver.cube.validation import colour_faces
from vision.cameras import Camera, Frame, frames_after
from vision.cameras.frames import USUAL_FRAME_SECONDS
from vision.colours.settling import CLEAR_MARGIN
from vision.fixed import Scanner, Shot
from vision.fixed.aiming import nudge_warnings
from vision.reading import Reading

WAITS_SECONDS = (0.0, 1.0, 3.0)
"""One for each look at a cube that is in doubt: how much longer a camera that cannot date its frames is given."""
LONGEST_WAIT_SECONDS = WAITS_SECONDS[-1]
TRIAL_TURNS = 2
LAMP_SECONDS = 0.05
"""For a lamp that was off in motion to come up to its brightness."""


class DoubtfulScanError(JobError):
    """The cube could not be read surely, so it is not turned."""


class OldPicturesError(JobError):
    """A camera's pictures could not be shown to be fresh, so nothing is concluded from them."""


class Scan(NamedTuple):
    shots: list[Shot]
    moves: list[Move]
    """From how the cube lay at first, which is how the shots and the reading speak of it."""
    reading: Reading
    is_dated: bool
    """Whether every camera proves when its frames were taken."""
    picture_seconds: float
    """How long a picture is usually waited for."""


@dataclass
class Scanning:
    """For one job."""

    mover: Mover
    journal: Journal
    planner: Planner
    cameras: Mapping[str, Camera]
    scanner: Scanner

    def __post_init__(self) -> None:
        self._states = self.mover.drive.states
        self._least_wait_seconds = 0.0
        self._undated: set[str] = set()
        self._first_shot_at = self._asked_at = 0.0
        self._picture_seconds: list[float] = []
        self.latest: Scan | None = None
        """The last sure scan, until the cube is next looked at."""
        self.unproven_by = ""
        """The cameras whose pictures left the last reading not shown to be fresh."""

    def photograph(self) -> tuple[list[Shot], list[Move]]:
        """Runs the scan routine. The shots speak of the cube as it lay before, and the moves lead from there."""
        *_, (shots, moves, _) = self._shots(LONGEST_WAIT_SECONDS, short=False)
        return shots, moves

    def still_frames(self) -> dict[str, Frame]:
        drive, clock = self.mover.drive, self._states.clock
        drive.light(True)
        if (rest_seconds := drive.lamp_switched_at + LAMP_SECONDS - clock.now()) > 0:
            clock.wait(rest_seconds, self._states.stopping)
        self._asked_at = self._states.clock.now()
        frames = frames_after(self.cameras, time.monotonic())
        self._picture_seconds.append(self._states.clock.now() - self._asked_at)
        self._states.check_not_stopped()
        return frames

    def read(
        self,
        stage: str,
        needs_proof: Callable[[str], bool],
        *,
        short: bool = False,
        instead: Callable[[], Scan | None] | None = None,
    ) -> str:
        """The cube as it lies afterwards, in the machine's frame. Never a guess.

        `needs_proof` picks the readings that must not be old, even if that takes a trial turn. For any other, a `short`
        scan leaves out the views that it does not need. `instead` is tried first, and may know the cube with no scan.
        """
        with self.journal.stage(stage):
            self.latest = None
            if instead and (scan := instead()):
                return self._believe(self._record(stage, scan), fresh=True)
            state, fresh = self._read_surely(stage, needs_proof if short else None)
            if fresh or not needs_proof(state):
                return state
            for face in random.sample(self.planner.faces, TRIAL_TURNS):
                self._states.cube.begin_trial()
                self.mover.perform(self.planner.carry_out([Move(face, 1)], self.mover.drive.pose))
                state, fresh = self._read_surely(stage)
                if fresh:
                    return state
        self._states.cube.assume(None)
        raise OldPicturesError(
            f"The pictures from {self._undated_names()} did not show {TRIAL_TURNS} trial turns. Either they are frozen "
            f"or over {LONGEST_WAIT_SECONDS:g} s late (restart it, or set its `latency_seconds`), or the cube slips."
        )

    @property
    def may_show_an_earlier_run(self) -> bool:
        """Of the latest scan. One that takes several views would not make sense of old pictures."""
        return bool(self.latest and len(self.latest.shots) == 1 and not self._states.cube.was_seen_fresh)

    def began_with(self, state: str | None) -> bool:
        """Whether the latest scan found the cube lying so."""
        found = self.latest and self.latest.reading.state
        return bool(state and found and normalise(state) == normalise(found))

    def _read_surely(self, stage: str, needs_all: Callable[[str], bool] | None = None) -> tuple[str, bool]:
        """A sure reading, and whether it is shown to be fresh. If it is not, it was at least waited for."""
        cube, doubted = self._states.cube, False
        for wait_seconds in [max(seconds, self._least_wait_seconds) for seconds in WAITS_SECONDS]:
            scan = self._scan(wait_seconds, None if doubted else needs_all)
            reading = self._record(stage, scan)
            if not reading.sure or reading.state is None:
                doubted = True
                continue
            fresh = not self._undated or cube.foretold(reading.state)
            waited_seconds = max(wait_seconds, self._first_shot_at - cube.changed_at)
            if fresh or waited_seconds >= LONGEST_WAIT_SECONDS:
                if self._undated and wait_seconds and (fresh or doubted):
                    self._least_wait_seconds = wait_seconds
                    self.journal.warn(
                        f"The pictures from {self._undated_names()} may be late: the cube was read only after an extra "
                        "wait. If that recurs, raise `latency_seconds`."
                    )
                self.latest, self.unproven_by = scan, "" if fresh else self._undated_names()
                return self._believe(reading, fresh=fresh), fresh
        cube.assume(None)
        self._warn_of_nudges(scan.shots, reading)
        late = f" The pictures from {self._undated_names()} may also be old ones." if self._undated else ""
        raise DoubtfulScanError(
            f"The cube could not be read surely in {len(WAITS_SECONDS)} looks. {reading.problem or ''}".strip() + late
        )

    def _warn_of_nudges(self, shots: Sequence[Shot], reading: Reading) -> None:
        """Only once the scan has failed, because searching the pictures takes far longer than reading them."""
        machine = self.planner.machine
        if nudges := list(nudge_warnings(machine.cameras, machine.size, shots)):
            self.journal.warn(*nudges)
            self.journal.outcome.reading = replace(reading, problem=" ".join(nudges))

    def _scan(self, wait_seconds: float, needs_all: Callable[[str], bool] | None) -> Scan:
        """If `needs_all` is given, it picks the readings for which no view may be left out."""
        size, in_view, seen = self.planner.machine.size, self.planner.machine.facelets_in_view(), set[int]()
        for shots, moves, is_last in self._shots(wait_seconds, short=needs_all is not None):
            seen |= {shots[-1].origin[facelet] for facelet in in_view - shots[-1].covered}
            if is_last or (needs_all and may_be_enough(size, seen)):
                reading = self.scanner.read(shots)
                scan = Scan(
                    shots, moves, reading, not self._undated, max(median(self._picture_seconds), USUAL_FRAME_SECONDS)
                )
                is_clear = reading.sure and reading.margin >= CLEAR_MARGIN
                if is_clear and reading.state and needs_all and not needs_all(reading.state):
                    break
        return scan

    def _shots(self, wait_seconds: float, short: bool) -> Iterator[tuple[list[Shot], list[Move], bool]]:
        """After each picture: those so far, the moves so far, and whether it is the last."""
        drive, states, shots, moves = self.mover.drive, self._states, list[Shot](), list[Move]()
        self._undated, plans = set(), self.planner.scan(drive.pose, short=short)
        for plan in plans:
            moves += self.mover.perform(plan).moves
            frames = self.still_frames()
            undated = {name: self.cameras[name] for name, frame in frames.items() if not frame.proven}
            if undated and wait_seconds:
                states.clock.wait(wait_seconds, states.stopping)
                self._asked_at = states.clock.now()
                frames |= frames_after(undated, time.monotonic())
                states.check_not_stopped()
            self._undated |= undated.keys()
            self._first_shot_at = self._first_shot_at if shots else self._asked_at
            shots.append(Shot(frames, permutation(drive.machine.size, moves), drive.mechanism.covered(drive.pose)))
            for camera in self.cameras.values():
                self.journal.warn(*camera.warnings)
            yield shots, moves, len(shots) == len(plans)

    def _record(self, stage: str, scan: Scan) -> Reading:
        """The picture, the words and the net all name a sticker for the place where the scan has left it."""
        size = self.planner.machine.size
        place = {source: facelet for facelet, source in enumerate(permutation(size, scan.moves))}
        shots = [replace(shot, origin=[place[facelet] for facelet in shot.origin]) for shot in scan.shots]
        self.journal.outcome.reading = reading = _after(scan.reading, scan.moves, place)
        self.journal.keep_picture(stage, lambda: self.scanner.annotate(shots, reading))
        self.journal.warn(*reading.warnings)
        return reading

    def _believe(self, reading: Reading, *, fresh: bool) -> str:
        assert reading.state
        self._states.cube.see(reading.state, reading.colour_names, fresh=fresh)
        self.journal.tell("state", state=reading.state, colors=reading.colour_names)
        return reading.state

    def _undated_names(self) -> str:
        return " and ".join(f"camera '{name}'" for name in sorted(self._undated))


def _after(reading: Reading, moves: Sequence[Move], place: Mapping[int, int]) -> Reading:
    """The reading of the same cube once the moves are made, its letters named for where they then belong."""
    names = {facelet_name(reading.size, old): facelet_name(reading.size, place[old]) for old in reading.doubtful}
    reading = replace(
        reading,
        problem=reading.problem and re.sub(r"(?<= )\w+", lambda word: names.get(word[0], word[0]), reading.problem),
        doubtful=tuple(sorted(place[facelet] for facelet in reading.doubtful)),
        inferred=tuple(sorted(place[facelet] for facelet in reading.inferred)),
    )
    if reading.state is None:
        return reading
    state = apply_moves(reading.state, moves)
    faces = colour_faces(state)
    return replace(
        reading,
        state="".join(faces[letter] for letter in state),
        colours={faces[letter]: rgb for letter, rgb in reading.colours.items()},
        colour_names={faces[letter]: name for letter, name in reading.colour_names.items()},
    )
