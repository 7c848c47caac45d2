"""A machine's settings as one flat table, and the differences between two such tables in words."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from robot.config.models import Machine

MOST_NAMED = 8

Settings = dict[str, Any]
"""By dotted key, such as joints.base.servo.pulse_us.90. Ready for JSON."""


def settings_of(machine: Machine) -> Settings:
    """Defaults are left out, so that a key which a later robotd adds is no difference."""
    tree = machine.model_dump(mode="json", exclude_defaults=True, exclude={"format"})
    for name, camera in machine.cameras.items():
        tree["cameras"][name]["source"] = camera.shown_source  # a URL may hold a password
    return dict(_flattened(tree, ""))


def differences(before: Settings, after: Settings) -> list[str]:
    keys = [key for key in before | after if before.get(key) != after.get(key)]
    return [f"{key} from {_shown(before.get(key))} to {_shown(after.get(key))}" for key in keys]


def listed(changes: list[str]) -> str:
    more = len(changes) - MOST_NAMED
    return "; ".join(changes[:MOST_NAMED]) + (f"; and {more} more" if more > 0 else "")


def _flattened(tree: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, float):
        return f"{value:g}"
    return "its default" if value is None else value if isinstance(value, str) else json.dumps(value)
