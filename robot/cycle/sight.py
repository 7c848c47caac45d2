"""Shows the cube to the cameras, and reads it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from robot.cycle.journal import Journal
from robot.cycle.motion import Motion
from robot.planner import Planner
from solver.cube import Move, apply_moves, permutation
from solver.cube.validation import colour_faces
from solver.errors import JobError
from vision.cameras import Camera, frames_after
from vision.fixed import Scanner, Shot
from vision.reading import Reading

LOOKS = 3
"""How often a doubtful cube is scanned before the job gives up."""


class DoubtfulScanError(JobError):
    """The cube could not be read surely, so it is not turned."""


class Sight:
    def __init__(self, motion: Motion, planner: Planner, cameras: Mapping[str, Camera], scanner: Scanner) -> None:
        self._motion, self._planner, self._cameras, self.scanner = motion, planner, cameras, scanner

    def photograph(self, journal: Journal) -> tuple[list[Shot], list[Move]]:
        """Runs the scan routine. The shots speak of the cube as it lay before, and the moves lead from there."""
        motion, shots = self._motion, []
        moves: list[Move] = []
        for plan in self._planner.scan(motion.pose):
            motion.perform(journal, plan)
            moves += plan.moves
            frames = frames_after(self._cameras, time.monotonic())
            shots.append(Shot(frames, permutation(motion.mechanism.size, moves), motion.mechanism.covered(motion.pose)))
        journal.check_not_stopped()
        for camera in self._cameras.values():
            journal.warn(*camera.warnings)
        return shots, moves

    def read(self, journal: Journal, stage: str) -> str:
        """The cube as it lies after the scan, in the machine's frame. Never a guess."""
        self._motion.state = None
        with journal.stage(stage):
            for _ in range(LOOKS):
                reading = self._look(journal, stage)
                if reading.sure and reading.state is not None:
                    self._motion.state = reading.state
                    journal.tell("state", state=reading.state, colors=reading.colour_names)
                    return reading.state
        raise DoubtfulScanError(f"The cube could not be read surely in {LOOKS} looks. {reading.problem or ''}".strip())

    def _look(self, journal: Journal, stage: str) -> Reading:
        shots, moves = self.photograph(journal)
        as_it_lay = self.scanner.read(shots)
        journal.keep_picture(stage, lambda: self.scanner.annotate(shots, as_it_lay))
        journal.warn(*as_it_lay.warnings)
        journal.outcome.reading = reading = _after(as_it_lay, moves, self._motion.mechanism.size)
        return reading


def _after(reading: Reading, moves: Sequence[Move], size: int) -> Reading:
    """The reading of the same cube once the moves are made, its letters named for where they then belong."""
    place = {source: facelet for facelet, source in enumerate(permutation(size, moves))}
    reading = replace(
        reading,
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
