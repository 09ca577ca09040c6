"""Everything that a schema asks of one value: its references and `allOf` opened, and its unions still to choose."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from schemalab.schema import patterns
from schemalab.schema.refs import References
from schemalab.schema.validation import SchemaError, Validator
from schemalab.schema.walk import declared_types, is_schema
from schemalab.text import jsontext, pointer

Node = tuple[str, Any]  # a subschema and its pointer
Union = list[list[Node]]  # alternatives, each of which is several subschemas at once

TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_SMALL = 1500  # characters and microseconds to compile; either takes about 100 bytes
_MAX_PARTS = 200
_TYPE_HINTS = {
    "object": {"properties", "required", "patternProperties", "minProperties", "maxProperties", "propertyNames"},
    "array": {"items", "prefixItems", "minItems", "maxItems", "contains", "uniqueItems"},
    "string": {"pattern", "minLength", "maxLength", "format"},
    "number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
}
_LOCAL = _TYPE_HINTS["string"] | _TYPE_HINTS["number"] | {"type", "enum", "const"}


def type_of(value: Any) -> str:
    names = {dict: "object", list: "array", str: "string", float: "number", int: "integer", bool: "boolean"}
    return names.get(type(value), "null")


def same(left: Any, right: Any) -> bool:
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def _validator(node: dict[str, Any]) -> Validator | None:
    """Of the large ones, only a few are kept."""
    size = 0
    if isinstance(pattern := node.get("pattern"), str):
        node = node | {"pattern": patterns.with_counted_loops(pattern)}
        size = patterns.compile_cost(node["pattern"])
    text = jsontext.compact(node)
    return _small_validator(text) if size + len(text) < _SMALL else _large_validator(text)


def _compile(text: str) -> Validator | None:
    try:
        return Validator(jsontext.parse_partial(text))
    except SchemaError:
        return None


_small_validator, _large_validator = lru_cache(4096)(_compile), lru_cache(4)(_compile)


def matches(pattern: str, text: str) -> bool:
    validator = _validator({"pattern": pattern})
    return validator is not None and validator.accepts(text)


@dataclass(frozen=True)
class Shape:
    references: References
    parts: tuple[tuple[str, dict[str, Any]], ...] = ()
    unions: tuple[Union, ...] = ()
    forbidden: bool = False

    def plus(self, nodes: Iterable[Node]) -> "Shape":
        parts, unions, forbidden = list(self.parts), list(self.unions), self.forbidden
        seen, pending = {place for place, _ in parts}, list(nodes)[::-1]
        while pending and len(parts) < _MAX_PARTS:
            place, node = pending.pop()
            forbidden = forbidden or node is False
            if place in seen or not isinstance(node, dict):
                continue
            seen.add(place)
            parts.append((place, node))
            forbidden = forbidden or node.get("not") in ({}, True)
            unions += _unions(place, node)
            pending += _members(place, node, "allOf")[::-1]
            if "$ref" in node and (target := self.references.resolve(node["$ref"], place)):
                pending.append(target)
        return Shape(self.references, tuple(parts), tuple(unions), forbidden)

    def choosing(self, alternative: list[Node]) -> "Shape":
        """With the first open union settled."""
        return Shape(self.references, self.parts, self.unions[1:], self.forbidden).plus(alternative)

    def every(self, keyword: str, kind: Any = object) -> list[Any]:
        return [node[keyword] for _, node in self.parts if keyword in node and isinstance(node[keyword], kind)]

    def text(self, keyword: str) -> str:
        return next(iter(self.every(keyword, str)), "")

    def size_range(self, noun: str) -> tuple[int, int]:
        """The bounds of `minItems` and `maxItems`, for the noun "Items"."""
        low, high = self.every(f"min{noun}", int | float), self.every(f"max{noun}", int | float)
        return int(max([0, *low])), int(min([10**9, *high]))

    @cached_property
    def types(self) -> list[str]:
        """The types allowed, likeliest first."""
        allowed = list(TYPES)
        for _, node in self.parts:
            if named := [name for name in declared_types(node) if name in TYPES]:
                named += ["integer"] * ("number" in named and "integer" not in named)
                allowed = [name for name in named if name in allowed]
        return allowed

    @cached_property
    def hinted_type(self) -> str | None:
        if len(self.types) < len(TYPES):
            return next((name for name in self.types if name != "null"), "null")
        keywords = {keyword for _, node in self.parts for keyword in node}
        hinted = next((name for name, hints in _TYPE_HINTS.items() if hints & keywords), None)
        return hinted or ("object" if self.every("additionalProperties", dict) else None)

    @cached_property
    def choices(self) -> list[Any] | None:
        """The values that `const` and `enum` leave, if either is there."""
        lists = [[value] for value in self.every("const")] + self.every("enum", list)
        return [value for value in min(lists, key=len)[:2000] if self.admits(value)] if lists else None

    @property
    def is_possible(self) -> bool:
        return not self.forbidden and bool(self.types) and self.choices != []

    def admits(self, value: Any) -> bool:
        """Whether the keywords that need no subschema accept the value."""
        refused = any(validator.accepts(value) for validator in self._local("not"))
        return not self.forbidden and not refused and all(validator.accepts(value) for validator in self._local(""))

    def _local(self, keyword: str) -> list[Validator]:
        if keyword not in self._validators:
            if keyword:
                nodes = [node for node in self.every(keyword, dict) if node.keys() <= _LOCAL]
            else:
                nodes = [{key: node[key] for key in node if key in _LOCAL} for _, node in self.parts]
            compiled = (_validator(node) for node in nodes if node)
            self._validators[keyword] = [validator for validator in compiled if validator]
        return self._validators[keyword]

    @cached_property
    def _validators(self) -> dict[str, list[Validator]]:
        return {}

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for properties in self.every("properties", dict) for name in properties))

    @cached_property
    def required(self) -> list[str]:
        listed = (name for names in self.every("required", list) for name in names if isinstance(name, str))
        return list(dict.fromkeys(listed))

    def below(self, nodes: Iterable[Node]) -> "Shape":
        return Shape(self.references).plus(nodes)

    def keyword(self, keyword: str) -> "Shape":
        return self.below((f"{place}/{keyword}", node[keyword]) for place, node in self.parts if keyword in node)

    def member(self, name: str) -> "Shape":
        nodes = [found for place, node in self.parts for found in _member_nodes(place, node, name)]
        return self.below(nodes) if nodes else self.keyword("unevaluatedProperties")

    def item(self, index: int) -> "Shape":
        nodes = [found for place, node in self.parts for found in _item_nodes(place, node, index)]
        return self.below(nodes) if nodes else self.keyword("unevaluatedItems")

    @property
    def tuple_length(self) -> int:
        return max(map(len, self.every("prefixItems", list) + self.every("items", list)), default=0)

    def dependents(self, name: str) -> tuple[list[str], list[Node]]:
        """The properties and the subschemas that the presence of a property brings in."""
        names: list[str] = []
        nodes: list[Node] = []
        for place, node in self.parts:
            for keyword in ("dependentRequired", "dependentSchemas", "dependencies"):
                needed = node[keyword].get(name) if isinstance(node.get(keyword), dict) else None
                if isinstance(needed, list):
                    names += [other for other in needed if isinstance(other, str)]
                elif is_schema(needed):
                    nodes.append((pointer.child(f"{place}/{keyword}", name), needed))
        return names, nodes


def _members(place: str, node: dict[str, Any], keyword: str) -> list[Node]:
    members = node.get(keyword)
    return [(f"{place}/{keyword}/{i}", sub) for i, sub in enumerate(members)] if isinstance(members, list) else []


def _unions(place: str, node: dict[str, Any]) -> Iterator[Union]:
    for keyword in ("anyOf", "oneOf"):
        if keyword in node and (members := _members(place, node, keyword)):
            yield [[member] for member in members]
    if "if" in node:
        test, then, otherwise = ((f"{place}/{key}", node.get(key, True)) for key in ("if", "then", "else"))
        yield [[test, then], [otherwise]]


def _member_nodes(place: str, node: dict[str, Any], name: str) -> list[Node]:
    found = []
    if isinstance(properties := node.get("properties"), dict) and name in properties:
        found.append((pointer.child(f"{place}/properties", name), properties[name]))
    if isinstance(patterned := node.get("patternProperties"), dict):
        here = f"{place}/patternProperties"
        found += [(pointer.child(here, pattern), sub) for pattern, sub in patterned.items() if matches(pattern, name)]
    if not found and "additionalProperties" in node:
        found.append((f"{place}/additionalProperties", node["additionalProperties"]))
    return found


def _item_nodes(place: str, node: dict[str, Any], index: int) -> list[Node]:
    head, tail = ("items", "additionalItems") if isinstance(node.get("items"), list) else ("prefixItems", "items")
    if isinstance(node.get(head), list) and index < len(node[head]):
        return [(f"{place}/{head}/{index}", node[head][index])]
    return [(f"{place}/{tail}", node[tail])] if tail in node else []
