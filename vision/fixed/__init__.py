"""Reading a cube through cameras fixed to the machine, with or without a colour calibration."""

from vision.fixed.calibration import Calibration
from vision.fixed.examples import load_examples, save_examples
from vision.fixed.learning import CalibrationError, learn
from vision.fixed.sampling import Shot
from vision.fixed.scanner import Scanner
from vision.fixed.storage import load_calibration, save_calibration

__all__ = [
    "Calibration",
    "CalibrationError",
    "Scanner",
    "Shot",
    "learn",
    "load_calibration",
    "load_examples",
    "save_calibration",
    "save_examples",
]
