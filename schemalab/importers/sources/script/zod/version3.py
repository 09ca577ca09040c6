"""A Zod schema -> JSON Schema, as zod-to-json-schema writes it for Zod 3: draft 7, and a repeat refers to the first."""

from typing import Any

from schemalab.importers.sources.reading import ORIGIN, Budget, Schema, json_type
from schemalab.importers.sources.script.zod import formats
from schemalab.importers.sources.script.zod.shapes import Zod
from schemalab.text import pointer

_PRIMITIVES = {"string": "string", "number": "number", "bigint": "integer", "boolean": "boolean", "null": "null"}
_PLAIN: dict[str, Schema] = {
    **{kind: {"type": kind} for kind in ("boolean", "null")},
    **{kind: {} for kind in ("any", "unknown", "unread", "void")},
    **{kind: {"not": {}} for kind in ("never", "undefined")},
    "date": {"type": "string", "format": "date-time"},
}
_TAKES_UNDEFINED = ("optional", "default", "catch", "any", "unknown", "undefined", "void")
_LONGEST_MAP = 125


def to_json_schema(root: Zod, budget: Budget) -> Schema:
    return _Writer(budget).schema(root, "#") | {"$schema": "http://json-schema.org/draft-07/schema#"}


class _Writer:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._places: dict[Zod, str] = {}
        self._fields: set[str] = set()

    def schema(self, zod: Zod, place: str) -> Schema:
        self._budget.spend(1)
        if zod in self._places:
            return {"$ref": self._places[zod]}
        self._places[zod] = place
        return self._keywords(zod, place) | dict(zod.meta) | ({ORIGIN: zod.origin} if zod.origin else {})

    def _each(self, zods: tuple[Zod, ...], place: str) -> list[Schema]:
        return [self.schema(zod, f"{place}/{index}") for index, zod in enumerate(zods)]

    def _keywords(self, zod: Zod, place: str) -> Schema:
        schema: Schema
        match zod.kind:
            case "string":
                return _string(zod)
            case "number" | "bigint":
                return _number(zod)
            case "literal":
                value = zod.values[0] if zod.values else None
                return {"type": "object"} if value is None else {"type": _types([value]), "const": value}
            case "enum":
                return {"type": _types(zod.values) if zod.mode else "string", "enum": list(zod.values)}
            case "array" | "set":
                items = {} if zod.inner.kind == "any" else {"items": self.schema(zod.inner, f"{place}/items")}
                schema = {"type": "array"} | ({"uniqueItems": True} if zod.kind == "set" else {}) | items
                return schema | {f"{check.name}Items": check.value for check in zod.checks}
            case "tuple":
                schema = {"type": "array", "minItems": len(zod.parts)} | (
                    {} if zod.rest else {"maxItems": len(zod.parts)}
                )
                schema |= {"items": self._each(zod.parts, f"{place}/items")}
                return schema | (
                    {"additionalItems": self.schema(zod.rest, f"{place}/additionalItems")} if zod.rest else {}
                )
            case "map":
                pair = {"type": "array", "items": self._each(zod.parts, f"{place}/items/items")}
                return {"type": "array", "maxItems": _LONGEST_MAP, "items": pair | {"minItems": 2, "maxItems": 2}}
            case "object":
                return self._object(zod, place)
            case "record":
                return self._record(zod, place)
            case "union":
                return self._union(zod.parts, place)
            case "nullable" if _is_bare(zod.inner):
                return {"type": [_PRIMITIVES[zod.inner.kind], "null"]}
            case "nullable":
                return {"anyOf": [*self._each(zod.parts, f"{place}/anyOf"), {"type": "null"}]}
            case "optional" if place not in self._fields:
                return {"anyOf": [{"not": {}}, self.schema(zod.inner, f"{place}/anyOf/1")]}
            case "intersection":
                return {"allOf": [each for side in self._each(zod.parts, f"{place}/allOf") for each in _opened(side)]}
            case "pipe":
                return {"allOf": self._each(zod.parts, f"{place}/allOf")}
            case "default" if zod.values:
                return self.schema(zod.inner, place) | {"default": zod.values[0]}
        return _PLAIN[zod.kind] if zod.kind in _PLAIN else self.schema(zod.inner, place)

    def _object(self, zod: Zod, place: str) -> Schema:
        properties, required = {}, []
        for key, member in zod.members.items():
            self._fields.add(below := pointer.child(f"{place}/properties", key))
            properties[key] = self.schema(member.schema(), below) | {ORIGIN: member.origin}
            required += [] if self._is_optional(member.schema()) else [key]
        others = self.schema(zod.rest, f"{place}/additionalProperties") if zod.rest else zod.mode == "loose"
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        return schema | {"additionalProperties": others}

    def _record(self, zod: Zod, place: str) -> Schema:
        key, value = zod.parts
        schema = {"type": "object", "additionalProperties": self.schema(value, f"{place}/additionalProperties")}
        if key.kind == "string" and key.checks:
            return schema | {"propertyNames": {word: each for word, each in _string(key).items() if word != "type"}}
        return schema | ({"propertyNames": {"enum": list(key.values)}} if key.kind == "enum" and not key.mode else {})

    def _union(self, options: tuple[Zod, ...], place: str) -> Schema:
        values = list({repr(value): value for option in options for value in option.values}.values())
        if options and all(map(_is_bare, options)):
            return {"type": _one_or_all([_PRIMITIVES[option.kind] for option in options])}
        if options and all(option.kind == "literal" and not option.meta for option in options):
            return {"type": _types(values), "enum": values}
        if all(option.kind == "enum" and not option.mode for option in options):
            return {"type": "string", "enum": values}
        return {"anyOf": self._each(options, f"{place}/anyOf")}

    def _is_optional(self, zod: Zod, above: tuple[Zod, ...] = ()) -> bool:
        self._budget.spend(1)
        if zod.kind in ("nullable", "readonly", "effect", "union", "lazy") and zod not in above:
            return any(self._is_optional(each, (*above, zod)) for each in zod.parts or [zod.inner])
        is_coerced = zod.mode == "coerce" and zod.kind in ("string", "boolean") and not zod.checks
        return is_coerced or zod.kind in _TAKES_UNDEFINED


def _is_bare(zod: Zod) -> bool:
    return zod.kind in _PRIMITIVES and not zod.checks


def _one_or_all(types: list[str]) -> str | list[str]:
    distinct = list(dict.fromkeys(types))
    return distinct[0] if len(distinct) == 1 else distinct


def _types(values: Any) -> str | list[str]:
    return _one_or_all([json_type(value).replace("integer", "number") for value in values])


def _string(zod: Zod) -> Schema:
    schema: Schema = {"type": "string"}
    for end, tightest in (("min", max), ("max", min)):
        if lengths := [check.value for check in zod.checks if check.name == end]:
            schema[f"{end}Length"] = tightest(lengths)
    return schema | formats.in_version_3([check for check in zod.checks if check.name not in ("min", "max")])


def _number(zod: Zod) -> Schema:
    is_whole = any(check.name == "integer" for check in zod.checks)
    kind = (
        {"type": "integer", "format": "int64"}
        if zod.kind == "bigint"
        else {"type": "integer" if is_whole else "number"}
    )
    return kind | {check.name: check.value for check in zod.checks if check.value is not None}


def _opened(side: Schema) -> list[Schema]:
    if "allOf" in side and side.get("type") != "string":
        return list(side["allOf"])
    return [{key: value for key, value in side.items() if (key, value) != ("additionalProperties", False)}]
