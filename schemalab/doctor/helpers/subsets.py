"""Helpers that pass a schema through types of their own, which hold only some keywords."""

from typing import Any

from schemalab.doctor.facts import Helper
from schemalab.doctor.helpers.account import Account, Traced, origins_of
from schemalab.doctor.keywords import is_object, listed_values, members_of, properties_of
from schemalab.schema.openapi_subset import snake_case
from schemalab.schema.walk import map_children
from schemalab.text import pointer

_NULL = {"type": "null"}
_SAID_ONCE = {"discriminator": "oneOf", "propertyNames": "additionalProperties"}  # these come with the other
# It raises on the last four. A `$ref` left in them would still be blamed for the `$defs` that it takes away.
_HOLDERS = ("properties", "items", "additionalProperties", "oneOf", "allOf", "prefixItems", "patternProperties")
_KNOWN_AS = {
    "oneOf": "a discriminated union",
    "prefixItems": "a tuple",
    "uniqueItems": "a set",
    "patternProperties": "a map",
}


class OpenApiSubset(Account):
    """It writes definitions out in place, and raises on any keyword but `keywords`."""

    def __init__(self, schema: Any, helper: Helper) -> None:
        super().__init__(schema, helper)
        self._opened: list[str] = []

    def converted(self, node: Any, place: str) -> Any:
        if not isinstance(node, dict):
            return node
        if place and "$ref" in node:
            self._loses_siblings(node, place)
            return self._written_out(node, place)
        return self._spelt({keyword: value for keyword, value in node.items() if keyword != "$defs"}, place)

    def _spelt(self, node: dict[str, Any], place: str) -> Traced:
        self.count_node()
        branches = [(f"{place}/anyOf/{index}", sub) for index, sub in enumerate(members_of(node, "anyOf"))]
        real = [(at, sub) for at, sub in branches if sub != _NULL]
        self._check(node, place)
        sent = Traced(node | self.below(node, place, _HOLDERS), place)
        if len(real) < len(branches) or node.get("type") == "null":
            sent["nullable"] = True
        if node.get("type") == "null":
            del sent["type"]
        if branches:
            sent["anyOf"] = [self.converted(sub, at) for at, sub in real]
        if isinstance(node.get("const"), str):
            sent["enum"] = [sent.pop("const")]
        if len(properties_of(node)) > 1:
            sent.setdefault("propertyOrdering", list(properties_of(node)))
        if len(real) == 1 < len(branches):
            inner = sent.pop("anyOf")[0]
        elif "$ref" in node:
            inner = self._written_out({"$ref": sent.pop("$ref")}, place)
        else:
            return sent
        return Traced(sent | inner, place, *origins_of(inner))

    def _written_out(self, node: dict[str, Any], place: str) -> Traced:
        if not (found := self.definition(node)):
            return Traced(node, place)
        if found[0] in self._opened:
            self.remark("cuts-recursion", f"{place}/$ref", is_lost=True)
            return Traced({}, place)
        self._opened.append(found[0])
        before = len(self.remarks)
        inner = self.converted(found[1], found[0])
        self._opened.pop()
        for _, hit in self.remarks[before:] if not is_object(found[1]) else ():
            hit.pointer = f"{place}/$ref"  # an enum is mended where it is used
        return Traced(inner, place, *origins_of(inner))

    def _loses_siblings(self, node: dict[str, Any], place: str) -> None:
        for keyword in (each for each in node if each != "$ref"):
            self.loses("drops", node, place, keyword)
        if "description" in node:
            self.remark("other-words", f"{place}/description")

    def _check(self, node: dict[str, Any], place: str) -> None:
        if any(not isinstance(value, str) for value in listed_values(node) or ()):
            self.raises(f"{place}/{'const' if 'const' in node else 'enum'}", "a choice of values that are not strings")
        if isinstance(node.get("type"), list):
            self.raises(f"{place}/type", "a list of types")
        for keyword in node:
            if keyword in (*self.helper.keywords, "$ref", "const") or _SAID_ONCE.get(keyword) in node:
                continue
            if keyword != "additionalProperties":
                self.raises(pointer.child(place, keyword), _KNOWN_AS.get(keyword, f"`{keyword}`"))
            elif node[keyword]:
                self.raises(f"{place}/{keyword}", "a class that allows extra keys" if "properties" in node else "a map")
        if "propertyNames" in node and "additionalProperties" in self.helper.keywords:
            self.raises(f"{place}/propertyNames", "a map with rules for its keys")


def in_openapi_spelling(node: Any) -> Any:
    """Capital types, Python's names and no nulls. What `additionalProperties` holds is data to the helper."""
    if not isinstance(node, dict):
        return node
    spelt = map_children(node, in_openapi_spelling)
    spelt |= {"type": node["type"].upper()} if isinstance(node.get("type"), str) else {}
    spelt |= {keyword: _as_data(node[keyword]) for keyword in ("additionalProperties",) if keyword in node}
    return {snake_case(keyword): value for keyword, value in spelt.items() if value is not None}


def _as_data(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    parts = map_children(node, _as_data).items()
    return {snake_case(keyword) if keyword == "propertyOrdering" else keyword: value for keyword, value in parts}


class ToolFields(Account):
    """Of each of a tool's parameters it keeps only `keywords`."""

    def sent(self) -> Any:
        if not isinstance(self.written, dict):
            return self.written
        sent = self._kept(self.written, "", ("type", "$defs", "items", "required", "properties"))
        if sent.setdefault("type", "object") != "object":
            self.raises("", "a root that is no object")
        if fields := properties_of(sent):
            sent["properties"] = {
                name: self._kept(field, pointer.child("/properties", name), self.helper.keywords)
                for name, field in fields.items()
                if isinstance(field, dict)
            }
        return sent

    def _kept(self, node: dict[str, Any], place: str, keywords: tuple[str, ...]) -> Traced:
        for keyword in (each for each in node if each not in keywords):
            self.loses("drops", node, place, keyword)
        return Traced({keyword: node[keyword] for keyword in keywords if keyword in node}, place)


class Refusing(Account):
    """It takes no schema of this kind at all."""

    def sent(self) -> Any:
        self.remark("refuses", "", what=self.helper.refuses)
        return self.written
