"""Named tuples of arrays, or of more such tuples, as the flat names of a table file."""

from typing import Any, TypeVar, get_type_hints

from solver.tables import Tables

Group = TypeVar("Group")


def flattened(group: Any, prefix: str = "") -> Tables:
    tables: Tables = {}
    for name, part in group._asdict().items():
        tables |= flattened(part, f"{prefix}{name}.") if isinstance(part, tuple) else {prefix + name: part}
    return tables


def grouped(kind: type[Group], tables: Tables, prefix: str = "") -> Group:
    parts = ((prefix + name, part) for name, part in get_type_hints(kind).items())
    return kind(*(tables[name] if name in tables else grouped(part, tables, f"{name}.") for name, part in parts))
