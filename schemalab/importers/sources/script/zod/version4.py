"""A Zod schema -> JSON Schema, as Zod 4's `z.toJSONSchema` writes it.

Where that throws, on a date or a transform, this gives what the answer would have to hold.
"""

import itertools
from collections.abc import Iterator
from typing import Any

from schemalab.importers.sources.reading import ORIGIN, Budget, Schema, json_type, reference_to
from schemalab.importers.sources.script.zod import formats
from schemalab.importers.sources.script.zod.intersections import intersection
from schemalab.importers.sources.script.zod.shapes import Zod

_PLAIN: dict[str, Schema] = {
    **{kind: {"type": kind} for kind in ("boolean", "null")},
    **{kind: {} for kind in ("any", "unknown", "unread", "map")},
    **{kind: {"not": {}} for kind in ("never", "undefined", "void")},
    "date": {"type": "string", "format": "date-time"},
}
_NUMERALS = {"integer": r"^-?\d+$", "number": r"^-?\d+(?:\.\d+)?$"}


def to_json_schema(root: Zod, budget: Budget) -> Schema:
    return _Writer(root, budget).whole()


class _Writer:
    def __init__(self, root: Zod, budget: Budget) -> None:
        self._root = root
        self._budget = budget
        self._bodies: dict[Zod, Schema] = {}
        self._is_cycle: dict[Zod, bool] = {}
        self._find_cycles(root, set())
        numbers = itertools.count()
        self._names = {
            zod: str(zod.meta.get("id") or ("" if zod is root else f"__schema{next(numbers)}"))
            for zod, is_cycle in self._is_cycle.items()
            if is_cycle or zod.meta.get("id")
        }

    def whole(self) -> Schema:
        top = self._schema(self._root) if self._names.get(self._root) else self._body(self._root)
        definitions = {name: self._body(zod) for zod, name in self._names.items() if name}
        draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
        return draft | top | ({"$defs": definitions} if definitions else {})

    def _find_cycles(self, zod: Zod, above: set[Zod]) -> None:
        self._budget.spend(1)
        if zod in self._is_cycle:
            self._is_cycle[zod] |= zod in above
            return
        self._is_cycle[zod] = False
        above.add(zod)
        for child in _children(zod):
            self._find_cycles(child, above)
        above.remove(zod)

    def _schema(self, zod: Zod) -> Schema:
        if zod not in self._names:
            return self._body(zod)
        return reference_to(self._names[zod]) if self._names[zod] else {"$ref": "#"}

    def _body(self, zod: Zod) -> Schema:
        if zod not in self._bodies:
            body = self._keywords(zod) | {key: value for key, value in zod.meta.items() if key != "id"}
            named = zod.parent
            while named and named not in self._names:
                named = named.parent
            if named:  # a copy of a definition says only what it adds
                base = self._body(named)
                body = {key: value for key, value in body.items() if base.get(key, ...) != value} | self._schema(named)
            self._bodies[zod] = body | ({ORIGIN: zod.origin} if zod.origin else {})
        return self._bodies[zod]

    def _keywords(self, zod: Zod) -> Schema:
        match zod.kind:
            case "string":
                text = [check for check in zod.checks if check.name not in ("min", "max")]
                return {"type": "string"} | _lengths(zod, "Length") | formats.in_version_4(text)
            case "number" | "bigint":
                return _number(zod)
            case "literal" | "enum":
                return _choices(zod)
            case "array" | "set":
                return _lengths(zod, "Items") | {"type": "array", "items": self._schema(zod.inner)}
            case "tuple":
                return self._tuple(zod)
            case "object":
                return self._object(zod)
            case "record":
                return self._record(zod)
            case "union":
                branches = [self._schema(each) for each in zod.parts]
                return {"oneOf": branches} if zod.mode else _any_of(branches)
            case "nullable":
                return _any_of([self._schema(zod.inner), {"type": "null"}])
            case "intersection":
                return intersection([self._schema(each) for each in zod.parts])
            case "pipe":
                return self._schema(zod.parts[1])
            case "default" | "catch" if zod.values:
                return {"default": None} | self._schema(zod.inner) | {"default": zod.values[0]}
            case "readonly":
                return {"readOnly": True} | self._schema(zod.inner)
        return _PLAIN[zod.kind] if zod.kind in _PLAIN else self._schema(zod.inner)

    def _tuple(self, zod: Zod) -> Schema:
        needed = len(list(itertools.dropwhile(self._is_optional, reversed(zod.parts))))
        schema: Schema = {"type": "array", "prefixItems": [self._schema(each) for each in zod.parts]}
        schema |= {"items": self._schema(zod.rest) if zod.rest else False} | ({"minItems": needed} if needed else {})
        return schema | ({} if zod.rest else {"maxItems": len(zod.parts)})

    def _object(self, zod: Zod) -> Schema:
        properties = {key: self._schema(each.schema()) | {ORIGIN: each.origin} for key, each in zod.members.items()}
        required = [key for key, each in zod.members.items() if not self._is_optional(each.schema())]
        others = self._schema(zod.rest) if zod.rest and zod.rest.kind != "never" else zod.mode == "loose" and {}
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        return schema | {"additionalProperties": others}

    def _record(self, zod: Zod) -> Schema:
        names, values = map(self._schema, zod.parts)
        if zod.mode == "loose" and "pattern" in names:
            return {"type": "object", "patternProperties": {names["pattern"]: values}}
        keys = [str(value) for value in _values(zod.inner)]
        if (kind := str(names.get("type"))) in _NUMERALS:
            names = {"type": "string", **({"enum": keys} if keys else {"pattern": _NUMERALS[kind]})}
        schema = {"type": "object", "propertyNames": names, "additionalProperties": values}
        return schema | ({"required": keys} if keys and zod.mode != "partial" else {})

    def _is_optional(self, zod: Zod, above: tuple[Zod, ...] = ()) -> bool:
        self._budget.spend(1)
        if zod.kind in ("nullable", "readonly", "catch", "effect", "union", "pipe", "lazy") and zod not in above:
            inner = [zod.inner] if zod.later else zod.parts[zod.kind == "pipe" :]
            return any(self._is_optional(each, (*above, zod)) for each in inner)
        return zod.kind in ("optional", "undefined")


def _children(zod: Zod) -> Iterator[Zod]:
    yield from [zod.inner] if zod.later else zod.parts[zod.kind == "pipe" :]
    yield from (member.schema() for member in zod.members.values())
    yield from filter(None, (zod.rest, zod.parent))


def _values(zod: Zod) -> list[Any]:
    if zod.kind == "union":
        return [value for each in zod.parts for value in each.values] * all(each.values for each in zod.parts)
    return list(zod.values) if zod.kind in ("enum", "literal") else []


def _tightest(zod: Zod, name: str) -> Any:
    values = [check.value for check in zod.checks if check.name == name]
    return (max if "min" in name.lower() else min)(values, default=None)


def _lengths(zod: Zod, measure: str) -> Schema:
    return {end + measure: length for end in ("min", "max") if (length := _tightest(zod, end)) is not None}


def _number(zod: Zod) -> Schema:
    is_whole = zod.kind == "bigint" or any(check.name == "integer" for check in zod.checks)
    schema: Schema = {"type": "integer" if is_whole else "number"}
    for closed, open_, sign in (("minimum", "exclusiveMinimum", 1), ("maximum", "exclusiveMaximum", -1)):
        bounds = {name: bound for name in (open_, closed) if (bound := _tightest(zod, name)) is not None}
        schema |= dict(sorted(bounds.items(), key=lambda each: -sign * each[1])[:1])
    steps = [{"multipleOf": abs(check.value)} for check in zod.checks if check.name == "multipleOf"]
    return schema | dict(*steps[:1]) | ({"allOf": steps[1:]} if steps[1:] else {})


def _choices(zod: Zod) -> Schema:
    if not zod.values:
        return {"not": {}}
    types = {json_type(value).replace("integer", "number") for value in zod.values}
    is_single = zod.kind == "literal" and len(zod.values) == 1
    listed = {"const": zod.values[0]} if is_single else {"enum": list(zod.values)}
    return ({"type": types.pop()} if len(types) == 1 else {}) | listed


def _any_of(branches: list[Schema]) -> Schema:
    if not branches or any(branch.keys() - {ORIGIN} != {"type"} for branch in branches):
        return {"anyOf": branches}
    named = (branch["type"] if isinstance(branch["type"], list) else [branch["type"]] for branch in branches)
    types = list(dict.fromkeys(itertools.chain(*named)))
    return {"type": types if types[1:] else types[0]}
