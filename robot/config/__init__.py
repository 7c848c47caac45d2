"""Machine files: their schema, the presets, and reading and changing them."""

from robot.config.editing import update_config
from robot.config.errors import ConfigError, SettingError
from robot.config.loading import load_machine, parse_machine, preset_names, preset_text, user_config_path
from robot.config.models import FORMAT, Joint, Machine, Position

__all__ = [
    "FORMAT",
    "ConfigError",
    "Joint",
    "Machine",
    "Position",
    "SettingError",
    "load_machine",
    "parse_machine",
    "preset_names",
    "preset_text",
    "update_config",
    "user_config_path",
]
