"""Visits every string of a value, with the names of the fields that lead to it."""

import dataclasses
from collections.abc import Callable
from operator import is_
from typing import Any, TypeVar

import msgspec

from schemalab.client.secrets.names import Path

Value = TypeVar("Value")


def strings_in(value: Any) -> list[tuple[Path, str]]:
    found: list[tuple[Path, str]] = []

    def note(path: Path, text: str) -> str:
        found.append((path, text))
        return text

    map_strings(value, note)
    return found


def map_strings(value: Value, change: Callable[[Path, str], str], path: Path = ()) -> Value:
    """A copy with each string changed, the keys of a dict too. What does not change is shared, not copied."""
    changed: Value = _mapped(value, change, path)
    return changed


def _mapped(value: Any, change: Callable[[Path, str], str], path: Path) -> Any:
    if isinstance(value, str):
        return change(path, value)
    if isinstance(value, dict):
        keys = [_mapped(key, change, ()) for key in value]
        items = [_mapped(item, change, (*path, str(key))) for key, item in value.items()]
        is_same = all(map(is_, keys, value)) and all(map(is_, items, value.values()))
        return value if is_same else dict(zip(keys, items, strict=True))
    if isinstance(value, list | tuple | set | frozenset):
        items = [_mapped(item, change, path) for item in value]
        return value if all(map(is_, items, value)) else getattr(value, "_make", type(value))(items)
    if isinstance(value, msgspec.Struct):
        changes = _changed_fields(value, value.__struct_fields__, change, path)
        return msgspec.structs.replace(value, **changes) if changes else value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        changes = _changed_fields(value, tuple(field.name for field in dataclasses.fields(value)), change, path)
        return dataclasses.replace(value, **changes) if changes else value
    return value


def _changed_fields(
    owner: Any, names: tuple[str, ...], change: Callable[[Path, str], str], path: Path
) -> dict[str, Any]:
    mapped = {name: _mapped(getattr(owner, name), change, (*path, name)) for name in names}
    return {name: field for name, field in mapped.items() if field is not getattr(owner, name)}
