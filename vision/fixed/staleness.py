"""Notice that a calibration no longer describes the cameras, the light or the cube."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vision.fixed.calibrated import CalibratedFit
from vision.fixed.calibration import Calibration
from vision.fixed.sampling import Indices, Position
from vision.reading import Reading

MOST_MISFIT = 2.5
_MOST_EXPOSURE_CHANGE = 1.4
_MOST_CAST_CHANGE = 1.25
_MOST_SHIFT_PIXELS = 6


def _stale(cause: str) -> str:
    return f"The colour calibration is stale: {cause}. Run `robotd calibrate-colors`."


def match_positions(
    calibration: Calibration, size: int, positions: Sequence[Position]
) -> tuple[Indices | None, tuple[str, ...]]:
    """For each position, its number in the calibration, or None if that cannot be used; and any warnings."""
    if calibration.size != size:
        return None, (_stale("it is for a cube of another size, and is not used"),)
    numbers = {position[:2]: number for number, position in enumerate(calibration.positions)}
    if any(position[:2] not in numbers for position in positions):
        return None, (_stale("it is for other cameras or views, and is not used"),)
    matched = [numbers[position[:2]] for position in positions]
    moved = {
        position.camera
        for position, number in zip(positions, matched, strict=True)
        if math.dist(position[2:], calibration.positions[number][2:]) > _MOST_SHIFT_PIXELS
    }
    return np.array(matched), tuple(_stale(f"the view of camera '{name}' has been changed") for name in sorted(moved))


def light_warnings(calibration: Calibration, fit: CalibratedFit) -> tuple[str, ...]:
    if fit.misfit > MOST_MISFIT:
        return (_stale("the cube or the light is not the one it was learned from"),)
    warnings = []
    for name, gains in zip(sorted({position.camera for position in calibration.positions}), fit.gains, strict=True):
        exposure = float(gains.mean())
        if max(exposure, 1 / exposure) > _MOST_EXPOSURE_CHANGE:
            warnings.append(_stale(f"camera '{name}' sees {exposure:.0%} of the brightness that it saw then"))
        elif gains.max() > _MOST_CAST_CHANGE * gains.min():
            warnings.append(_stale(f"camera '{name}' sees light of another colour"))
    return tuple(warnings)


def second_opinion(calibrated: Reading, fits: bool, uncalibrated: Reading) -> Reading:
    """The reading to give when the calibrated one was unsure, or its calibration does not fit."""
    if not fits:
        return replace(uncalibrated, warnings=calibrated.warnings + uncalibrated.warnings)
    # A calibration that fits knows more, so the scan alone may settle its doubt but never overrule it.
    if calibrated.warnings and uncalibrated.sure and uncalibrated.state == calibrated.state:
        return replace(uncalibrated, warnings=calibrated.warnings + uncalibrated.warnings)
    return calibrated
