"""Checks a document against the schema, and words pydantic's findings for the person who edits the file."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from robot.config.document import Document, unquoted_value
from robot.config.errors import ConfigError, Key, Problem, SettingError, suggestion
from robot.config.models import FORMAT, Machine
from solver.errors import quoted

_SWITCH_WORDS = {"on": True, "yes": True, "off": False, "no": False, "true": True, "false": False}
_EXPECTED = {
    "int_type": "a whole number, without a unit",
    "float_type": "a number with a decimal point, without a unit",
    "bool_type": "true or false",
    "string_type": "text",
    "tuple_type": "a list in [ ]",
    "dict_type": "keys and values, indented below it or in { }",
    "model_type": "keys and values, indented below it or in { }",
}


def validate(document: Document) -> Machine:
    check_outline(document)
    while True:
        try:
            return Machine.model_validate(document.data)
        except ValidationError as error:
            findings = error.errors(include_url=False)
        if not [finding for finding in findings if _reread(document.data, finding)]:
            raise ConfigError(document.source, *_problems(document, findings))


def check_outline(document: Document) -> None:
    """Refuses what is no machine file, or one of a newer format."""

    def refuse(key: Key, message: str) -> ConfigError:
        return ConfigError(document.source, document.problem(key, message))

    if not isinstance(document.data, dict) or not document.data:
        raise refuse((), "this is not a machine file; `robotd init` writes one to start from")
    version = document.data.get("format", FORMAT)
    if type(version) is int and version > FORMAT:
        raise refuse(("format",), f"{version} is for a newer robotd, and this one reads {FORMAT}; upgrade robotd")
    if "path" in document.data:
        raise refuse(("path",), "unknown key; did you mean port?")


def _reread(data: Any, finding: ErrorDetails) -> bool:
    """Reads a value again where the schema settles what it means: `off` as false, `Uno` as uno, "9" as 9."""
    key, value = _key_in(data, finding), finding["input"]
    meant: object
    if key != finding["loc"]:
        return False
    if finding["type"] == "bool_type" and str(value).lower() in _SWITCH_WORDS:
        meant = _SWITCH_WORDS[str(value).lower()]
    elif finding["type"] == "int_type" and isinstance(value, float) and value.is_integer():
        meant = int(value)
    elif finding["type"] in ("int_type", "float_type", "literal_error") and isinstance(value, str):
        if (meant := unquoted_value(value.strip().lower())) == value:
            return False
    elif finding["type"] == "string_type" and key == ("name",) and type(value) in (int, float):
        meant = str(value)
    else:
        return False
    for part in key[:-1]:
        data = data[part]
    data[key[-1]] = meant
    return True


def _key_in(data: Any, finding: ErrorDetails) -> Key:
    """The finding's place in the file, without the names of union members that pydantic puts in between."""
    key = []
    for part in finding["loc"]:
        if part in (data if isinstance(data, dict) else range(len(data) if isinstance(data, list) else 0)):
            key.append(part)
            data = data[part]
    return tuple(key)


def _problems(document: Document, findings: list[ErrorDetails]) -> list[Problem]:
    found: dict[Key, str] = {}
    # Of a union's members, the one that got furthest says most. A misspelt key also explains a missing one.
    for finding in sorted(findings, key=lambda finding: finding["type"].endswith("_type")):
        found.setdefault(*_describe(document.data, finding))
    meant = {(*key[:-1], name) for key, text in found.items() for name in re.findall(r"did you mean (\w+)", text)}
    for key in list(found):
        follows_home = key[-1:] == ("load",) and (*key[:-1], "home") in found.keys() | meant
        explained = key in meant and found[key].startswith("missing")
        if follows_home or explained or any(other != key and other[: len(key)] == key for other in found):
            del found[key]
    problems = [document.problem(key, message) for key, message in found.items()]
    return sorted(problems, key=lambda problem: (problem.message.startswith("missing"), problem.line or 0))


def _describe(data: Any, finding: ErrorDetails) -> tuple[Key, str]:
    key, kind, value = _key_in(data, finding), finding["type"], finding["input"]
    context = finding.get("ctx", {})
    if isinstance(cause := context.get("error"), SettingError):
        return (*key, *cause.key), cause.message
    if cause is not None:
        return key, str(cause)
    if kind == "missing":
        return (*key, finding["loc"][-1]), "missing; add it"
    if kind in ("extra_forbidden", "invalid_key"):
        return key, f"unknown key; {_where_it_belongs(key)}"
    shown = "nothing" if value is None else quoted(str(value))
    if finding["loc"][-1:] == ("[key]",):
        return key, "give this a name made of letters"
    if kind == "literal_error":
        choices = re.findall(r"[\w.-]+", context["expected"].replace(" or ", " "))
        return key, f"{shown} is not allowed; {suggestion(value, choices)}"
    if kind in _EXPECTED:
        return key, f"found {shown}; write {_EXPECTED[kind]}"
    return key, f"found {shown}; {finding['msg'].replace('Input should', 'it must').replace(' after validation', '')}"


def _where_it_belongs(key: Key) -> str:
    model: type[BaseModel] = Machine
    for part in key[:-1]:
        if part in model.model_fields:
            model = next(_models_in(model.model_fields[str(part)].annotation), model)
    for name, inner in _keys_below(Machine):
        if inner == key[-1]:
            return f"it belongs under {name}; check its indentation"
    if key[-1] in Machine.model_fields:
        return "it belongs at the top level; remove its indentation"
    return suggestion(key[-1], (name for name in model.model_fields if name != "path"))


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _keys_below(model: type[BaseModel]) -> Iterator[tuple[str, str]]:
    """Every nested key of the schema, with the section that holds it."""
    for name, field in model.model_fields.items():
        for inner in _models_in(field.annotation):
            section = f"one of the {name}" if name in ("joints", "cameras") else name
            yield from ((section, key) for key in inner.model_fields)
            yield from _keys_below(inner)
