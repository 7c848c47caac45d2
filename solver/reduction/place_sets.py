"""Sets of up to 24 places, a bit each, and other keys that a move changes byte by byte."""

from collections.abc import Callable
from typing import Any

import numpy as np

from solver.jit import merged_kernel
from solver.reduction.turns import Array

Places = Any
"""A set of places, a bit each; or an array of such sets."""
Indexes = Any
"""The number of a move or a frame; or an array of them."""


def byte_images(bytes_in_key: int, image: Callable[[int, Array], Array]) -> Array:
    """By byte of a key, its value and move: the bits which that byte gives to the key after the move."""
    values = np.arange(256, dtype=np.int64)
    return np.ascontiguousarray([image(byte, values) for byte in range(bytes_in_key)], np.int64)


def set_images(destinations: Array) -> Array:
    """`byte_images` for a set of places."""

    def image(byte: int, values: Array) -> Array:
        bits = values[:, None] >> np.arange(8) & 1
        moved: Array = bits @ (1 << destinations[:, 8 * byte : 8 * byte + 8].T.astype(np.int64))
        return moved

    return byte_images(3, image)


def moved_sets(images: Array, places: Places, move: Indexes) -> Places:
    """Sets of places after a move, for NumPy arrays."""
    return images[0, places & 255, move] | images[1, places >> 8 & 255, move] | images[2, places >> 16 & 255, move]


moved_set = merged_kernel(moved_sets)


def subsets(places: int, chosen: int) -> Array:
    """Every set of so many places, as bits, in rising order."""
    return np.flatnonzero(np.bitwise_count(np.arange(1 << places, dtype=np.uint32)) == chosen)


def set_numbers(chosen: int) -> tuple[Array, Array]:
    """By the high and by the low 12 of 24 bits: two numbers whose sum is a set's position among `subsets`."""
    low = np.zeros(4096, np.int32)
    for count in range(13):
        low[subsets(12, count)] = np.arange(len(subsets(12, count)))
    return np.searchsorted(subsets(24, chosen), np.arange(4096) << 12).astype(np.int32), low
