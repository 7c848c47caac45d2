"""Changes settings in a machine file and leaves the rest of it, comments included, as it was."""

import copy
import io
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from core.files import read_text, write_atomically
from robot.config.document import LARGEST_FILE_BYTES, read_document, read_or_mend
from robot.config.errors import ConfigError, Key, Problem
from robot.config.models import Machine
from robot.config.validation import check_outline
from vision.cameras.geometry import corner_name

_OUR_SPELLING: dict[object, Callable[[str], str | None]] = {"view": corner_name, "adjust": str.upper}
"""By section, for those whose keys a file may spell in several ways."""


def edit_file(path: Path, changes: Mapping[Any, object], load: Callable[[str, str], Machine]) -> Machine:
    """Sets each key, a tuple such as ("joints", "base", "quarter_seconds"), to its value. None removes the key.

    The file is replaced only if nothing else has changed, and `load(text, source)` accepts the result.
    """

    def edit(text: str) -> tuple[str, Machine]:
        edited = _edited(text, changes, str(path))
        return edited, load(edited, f"{path} (left unchanged)")

    text, machine = read_or_mend(read_text(path, LARGEST_FILE_BYTES), str(path), edit)
    write_atomically(path, text.replace("\n", "\r\n" if b"\r\n" in path.read_bytes() else "\n"))
    return machine


def _edited(text: str, changes: Mapping[Any, object], source: str) -> str:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    document = read_document(text, source)
    check_outline(document)
    expected = document.data
    editor = YAML()
    editor.preserve_quotes, editor.width = True, 4096
    indent = re.search(r"^( +)[^ #\n]", text, re.MULTILINE)
    editor.map_indent = len(indent[1]) if indent else 2
    output = io.StringIO()
    try:
        tree = editor.load(text)
        for key, value in changes.items():
            _assign(expected, key, _plain(value), source)
            _assign(tree, key, _one_line(_plain(value)), source)
        editor.dump(tree, output)
    except YAMLError:
        raise ConfigError(source, Problem(None, (), "cannot be edited safely; make the change by hand")) from None
    if read_document(output.getvalue(), source).data != expected:
        message = "other settings share this one through an alias or <<; write them out, or make the change by hand"
        raise ConfigError(source, Problem(None, tuple(next(iter(changes), ())), message))
    return output.getvalue()


def _assign(mapping: Any, key: Key, value: Any, source: str) -> None:
    name = key[0]
    if isinstance(name, str) and re.fullmatch(r"-?[0-9]+", name):
        name = int(name)  # positions are numbers in the file
    if not isinstance(mapping, dict):
        raise ConfigError(source, Problem(None, key, "cannot be set, because what would hold it is a single value"))
    if len(key) == 1 and value is None:
        mapping.pop(name, None)
    elif len(key) == 1 and isinstance(value, dict) and isinstance(mapping.get(name), dict):
        # Key by key, so that the comments between them stay.
        for inner in [*value, *(old for old in mapping[name] if old not in value)]:
            _assign(mapping, (name, inner), value.get(inner), source)
    elif len(key) == 1:
        mapping[name] = value
    elif value is not None or mapping.get(name) is not None:
        if mapping.get(name) is None:
            mapping[name] = {} if type(mapping) is dict else _one_line({})
        elif _is_shared(mapping, name):
            mapping[name] = copy.deepcopy(mapping[name])
            mapping[name].yaml_set_anchor(None)
        _assign(mapping[name], (_as_written(mapping[name], name, key[1]), *key[2:]), value, source)


def _as_written(section: Any, section_name: int | str, name: int | str) -> int | str:
    spelling = _OUR_SPELLING.get(section_name) if isinstance(section, dict) else None
    return next((old for old in section if spelling(str(old)) == name), name) if spelling else name


def _is_shared(mapping: Any, name: int | str) -> bool:
    """Whether the section is anchored or inherited, so that changing it in place would change others too."""
    if not hasattr(mapping[name], "yaml_anchor") or not hasattr(mapping, "non_merged_items"):
        return False
    return mapping[name].yaml_anchor() is not None or name not in dict(mapping.non_merged_items())


def _plain(value: object) -> Any:
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _one_line(value: Any) -> Any:
    from ruamel.yaml.comments import CommentedMap, CommentedSeq

    if not isinstance(value, dict | list):
        return value
    node = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
    node.fa.set_flow_style()
    return node
