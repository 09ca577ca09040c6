"""Zod 4 writes an intersection of objects as one object, since two closed ones would refuse each other's keys."""

from schemalab.importers.sources.reading import ORIGIN, Schema

_FOLDABLE = {"type", "properties", "required", "additionalProperties", ORIGIN}


def intersection(sides: list[Schema]) -> Schema:
    members = [member for side in sides for member in (side["allOf"] if _holds_only(side, "allOf") else [side])]
    for keyword in ("oneOf", "anyOf"):
        if union := next((member for member in members if _holds_only(member, keyword)), None):
            rest = [member for member in members if member is not union]
            branches = [_folded([*rest, branch]) for branch in union[keyword]]
            return {keyword: branches} if all(branches) else {"allOf": members}
    return _folded(members) or {"allOf": members}


def _holds_only(schema: Schema, keyword: str) -> bool:
    return schema.keys() - {ORIGIN} == {keyword}


def _folded(objects: list[Schema]) -> Schema | None:
    if not all(each.get("type") == "object" and each.keys() <= _FOLDABLE for each in objects):
        return None
    keys = dict.fromkeys(key for each in objects for key in each.get("properties", ()))
    others = [each.get("additionalProperties") for each in objects]
    properties = {
        key: _both(
            [each.get("properties", {}).get(key, other or None) for each, other in zip(objects, others, strict=True)]
        )
        for key in keys
    }
    required = list(dict.fromkeys(key for each in objects for key in each.get("required", ())))
    schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
    if all(other is False for other in others):
        return schema | {"additionalProperties": False}
    return schema | ({"additionalProperties": _both([other or None for other in others])} if any(others) else {})


def _both(schemas: list[Schema | None]) -> Schema:
    distinct: list[Schema] = []
    for schema in schemas:
        if schema is not None and not any(each | {ORIGIN: None} == schema | {ORIGIN: None} for each in distinct):
            distinct.append(schema)
    return distinct[0] if len(distinct) == 1 else _folded(distinct) or {"allOf": distinct}
