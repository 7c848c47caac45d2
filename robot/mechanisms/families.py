"""The families that a machine file can name."""

from robot.config.errors import SettingError, suggestion
from robot.config.models import Machine
from robot.mechanisms.claws import Claws
from robot.mechanisms.flipper import Flipper
from robot.mechanisms.grippers import Grippers
from robot.mechanisms.mechanism import Mechanism
from robot.mechanisms.motors import Motors

FAMILIES: dict[str, type[Mechanism]] = {"flipper": Flipper, "grippers": Grippers, "motors": Motors, "claws": Claws}


def mechanism_for(machine: Machine) -> Mechanism:
    if machine.family not in FAMILIES:
        raise SettingError(("family",), f"no such family; {suggestion(machine.family, FAMILIES)}")
    return FAMILIES[machine.family](machine)
