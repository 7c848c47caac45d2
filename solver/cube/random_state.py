"""Uniformly random states."""

import random
from collections.abc import Sequence

from solver.cube.geometry import face_of
from solver.cube.pieces import Slots, centre_orbits, corner_facelets, edge_facelets, wing_facelets
from solver.cube.state import solved_state
from solver.cube.validation import is_odd, normalise


def random_state(size: int, rng: random.Random) -> str:
    """A normalised state, each reachable one as likely as any other."""
    stickers = list(solved_state(size))

    def shuffled(count: int) -> list[int]:
        return rng.sample(range(count), count)

    def balanced(count: int, modulus: int) -> list[int]:
        turns = [rng.randrange(modulus) for _ in range(count - 1)]
        return [*turns, -sum(turns) % modulus]

    def place(slots: Slots, pieces: Sequence[int], turns: Sequence[int]) -> None:
        for slot, piece, turn in zip(slots, pieces, turns, strict=True):
            for index, home in enumerate(slots[piece]):
                stickers[slot[(index + turn) % len(slot)]] = face_of(size, home)

    corners = shuffled(8)
    place(corner_facelets(size), corners, balanced(8, 3))
    if size % 2:
        edges = shuffled(12)
        if is_odd(edges) != is_odd(corners):
            edges[0], edges[1] = edges[1], edges[0]
        place(edge_facelets(size), edges, balanced(12, 2))
    for layer in range(2, size // 2 + 1):
        place(wing_facelets(size, layer), shuffled(24), [0] * 24)
    for orbit in centre_orbits(size):
        if len(orbit) == 24:
            place(tuple((facelet,) for facelet in orbit), shuffled(24), [0] * 24)
    return normalise("".join(stickers))
