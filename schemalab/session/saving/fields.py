"""A workspace as separate fields, so that two of them can be compared and merged field by field.

A field is named by its JSON Pointer, such as /output/schema/text, and holds JSON. A mutable struct or a dict is split
into fields; anything else is one field. None, the default of every optional field, is no field at all.
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeGuard

import msgspec

from schemalab.history.draft_tables import Changes
from schemalab.session import draft_upgrades
from schemalab.session.drafts import Workspace
from schemalab.text import pointer

Fields = Mapping[str, bytes]


def split(workspace: Workspace) -> Fields:
    """Every rerun does this, so it goes through the parts once, with no generators."""
    found: dict[str, bytes] = {}

    def add(value: msgspec.Struct | dict[Any, Any], path: str) -> None:
        for name, part in _parts(value).items():
            if _is_split(part):
                add(part, pointer.child(path, name))
            elif part is not None:
                found[pointer.child(path, name)] = msgspec.json.encode(part)

    add(workspace, "")
    return found


def join(fields: Fields) -> Workspace:
    """Raises msgspec.DecodeError where a field is damaged."""
    tree: dict[str, Any] = {}
    for path, value in fields.items():
        *parents, name = pointer.split(path)
        branch = tree
        for step in parents:
            branch = branch.setdefault(step, {})
        branch[name] = msgspec.Raw(value)
    return draft_upgrades.decode(msgspec.json.encode(tree), Workspace)


def changes(old: Fields, new: Fields) -> Changes:
    removed = {path: None for path in old if path not in new}
    return removed | {path: value for path, value in new.items() if old.get(path) != value}


def patched(fields: Fields, changed: Changes) -> Fields:
    return {path: value for path, value in {**fields, **changed}.items() if value is not None}


def overwrite(target: Any, source: Any) -> None:
    """Make `target` equal `source` in place, since widgets and queued clicks hold on to its parts."""
    old, new = _parts(target), _parts(source)
    for name in old.keys() - new.keys():
        del target[name]
    for name, value in new.items():
        if _is_split(value) and type(old.get(name)) is type(value):
            overwrite(old[name], value)
        elif isinstance(target, dict):
            target[name] = value
        else:
            setattr(target, name, value)


def path_of(workspace: Workspace, draft: msgspec.Struct) -> str:
    return {id(value): path for path, value in _walk(workspace, "")}[id(draft)]


def draft_at(workspace: Workspace, path: str) -> Any:
    """None where there is no such draft any longer."""
    return dict(_walk(workspace, "")).get(path)


def _walk(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if value is not None:
        yield path, value
    if _is_split(value):
        for name, part in _parts(value).items():
            yield from _walk(part, pointer.child(path, name))


def _is_split(value: Any) -> TypeGuard[msgspec.Struct | dict[Any, Any]]:
    return isinstance(value, dict) or (isinstance(value, msgspec.Struct) and not value.__struct_config__.frozen)


def _parts(value: msgspec.Struct | dict[Any, Any]) -> dict[Any, Any]:
    return value if isinstance(value, dict) else msgspec.structs.asdict(value)
