"""What a job turns the cube to: solved, a pattern in any colours, or a pattern in the very colours that were asked for.

A solver makes a pattern relative to how the cube lies. So one that names its colours is first rotated to lie as the
cube does, and again before each search, since the machine rotates the cube as it goes.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from solver.cube import apply_moves, normalise, rotations, size_of
from solver.cube.face_orders import read_state
from solver.cube.patterns import shows_pattern
from solver.cube.recognition import looks_like_state
from solver.cube.state import COLOUR_NAMES
from solver.cube.validation import colour_faces

Colours = Mapping[str, str]
"""The name of each letter's colour."""


def colours_spelt(text: str | None, size: int) -> Colours | None:
    """The colour of each face letter, if the text is a state in the initials of its colours."""
    if text is None or not looks_like_state(text):
        return None
    names = {name[0]: name for name in COLOUR_NAMES.values()}
    stickers, state, _ = read_state(text, size)
    if set(stickers.lower()) != set(names):
        return None
    return {letter: names[initial] for letter, initial in zip(state, stickers.lower(), strict=True)}


@dataclass(frozen=True)
class Goal:
    pattern: str | None = None
    """None for a solved cube."""
    colours: Colours | None = None

    def target_for(self, state: str, colours: Colours) -> str | None:
        """The pattern to hand to a solver with this cube."""
        return self._closest(state, colours)[0] if self.colours else self.pattern

    def is_shown(self, state: str, colours: Colours) -> bool:
        """In any orientation."""
        if self.colours:
            return normalise(state) == normalise(self._closest(state, colours)[0])
        return shows_pattern(state, self.pattern)

    def notices(self, state: str, colours: Colours) -> list[str]:
        """For a cube of another colour scheme than the pattern's."""
        stand_ins = self._closest(state, colours)[1] if self.colours else {}
        swaps = ", ".join(f"{used} for {asked}" for asked, used in stand_ins.items() if used != asked)
        return [f"This cube's colours are arranged otherwise than the pattern's, so it shows {swaps}."] if swaps else []

    def _closest(self, state: str, colours: Colours) -> tuple[str, dict[str, str]]:
        """The pattern lying so that most of its colours are the cube's, and the cube's colour for each of its own.

        Ties are settled by the colours' names alone, so that the choice is the same however the cube lies.
        """
        assert self.pattern and self.colours
        on_face = {face: colours[letter] for letter, face in colour_faces(state).items()}
        choices = []
        for rotation in rotations(size_of(state)):
            lying = apply_moves(self.pattern, rotation)
            faces = {self.colours[letter]: face for letter, face in colour_faces(lying).items()}
            stand_ins = {name: on_face[faces[name]] for name in COLOUR_NAMES.values()}
            kept = [asked == used for asked, used in stand_ins.items()]
            choices.append(((sum(kept), kept, list(stand_ins.values())), lying, stand_ins))
        return max(choices, key=lambda choice: choice[0])[1:]
