"""Unions of TypeScript's types, in which literals gather into an `enum`."""

from collections.abc import Callable
from typing import Any

from schemalab.importers.sources.reading import ORIGIN, Schema, json_type

NEVER: Schema = {"not": {}}


def literal(value: Any) -> Schema:
    return (
        {"type": "null"} if value is None else {"type": json_type(value).replace("integer", "number"), "const": value}
    )


def union(members: list[Schema]) -> Schema:
    branches = [branch for member in members for branch in _own_branches(member) if branch != NEVER]
    if {} in branches:
        return {}
    by_type: dict[str, dict[str, Any]] = {}
    gathered: list[Schema] = []
    for branch in branches:
        if branch.keys() != {"type", "const"}:
            gathered += [] if "properties" not in branch and branch in gathered else [branch]
            continue
        if branch["type"] not in by_type:
            gathered.append(branch)
        by_type.setdefault(branch["type"], {})[repr(branch["const"])] = branch["const"]
    gathered = [_with_all(each, by_type) if each.keys() == {"type", "const"} else each for each in gathered]
    if len(gathered) > 1 and all(each.keys() == {"type"} for each in gathered):
        return {"type": [each["type"] for each in gathered]}
    return {"anyOf": gathered} if len(gathered) > 1 else gathered[0] if gathered else NEVER


def branches_of(schema: Schema, resolved: Callable[[Schema], Schema]) -> list[Schema]:
    """One for each literal and each plain type, also behind names. A named object stays a name."""
    named = {key: value for key, value in resolved(schema).items() if key not in (ORIGIN, "description")}
    if len(own := _own_branches(named)) > 1:
        return [branch for each in own for branch in branches_of(each, resolved)]
    return [schema if named.get("type") in ("object", "array") or not named else own[0]]


def values_in(branches: list[Schema]) -> list[Any] | None:
    values = [branch["const"] for branch in branches if "const" in branch]
    return values if len(values) == len([branch for branch in branches if branch != NEVER]) else None


def _own_branches(schema: Schema) -> list[Schema]:
    if schema.keys() == {"type", "enum"}:
        return [literal(value) for value in schema["enum"]]
    if schema.keys() == {"type"} and isinstance(schema["type"], list):
        return [{"type": name} for name in schema["type"]]
    return (
        [branch for each in schema["anyOf"] for branch in _own_branches(each)]
        if list(schema) == ["anyOf"]
        else [schema]
    )


def _with_all(first: Schema, by_type: dict[str, dict[str, Any]]) -> Schema:
    values = list(by_type[first["type"]].values())
    return {"type": first["type"], "enum": values} if values[1:] else first
