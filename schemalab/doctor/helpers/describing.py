"""Helpers that keep a few keywords, close every object, and write the rest into the description."""

from typing import Any

from schemalab.doctor.helpers.account import Account, Traced
from schemalab.doctor.keywords import UNIONS, accepts_anything, members_of, properties_of
from schemalab.schema.walk import declared_types
from schemalab.text import jsontext


class DescribingPydantic(Account):
    """It keeps the string formats in `formats`."""

    def converted(self, node: Any, place: str) -> Any:
        if not isinstance(node, dict):
            self.raises(place, "a value of any type" if node else "a tuple")
            return node
        sent = Traced(self.below(node, place, ("$defs",)), place)
        if "$ref" in node:
            sent |= {keyword: node[keyword] for keyword in ("$ref", "description") if keyword in node}
            for keyword in (each for each in node if each not in sent):
                self.loses("drops", node, place, keyword)
            return sent
        sent |= self._what_it_is(node, place)
        sent |= {keyword: node[keyword] for keyword in ("description", "title") if keyword in node}
        types = [] if {"enum", "const"} & sent.keys() else declared_types(node)
        sent |= self._for_its_types(node, place, types)
        last = ("format", "minItems") if {"string", "array"} & {*types} else ()
        spent = {"type", "allOf", *UNIONS, *self._unspoken()}
        left = sorted((key for key in node if key not in sent and key not in spent), key=last.__contains__)
        if rest := {keyword: node[keyword] for keyword in left}:
            for keyword in rest:
                self._describes(node, place, keyword)
            listed = ", ".join(f"{keyword}: {self._spelt(value)}" for keyword, value in rest.items())
            sent["description"] = "\n\n".join([*filter(None, [sent.get("description")]), f"{{{listed}}}"])
        return sent

    def _what_it_is(self, node: dict[str, Any], place: str) -> dict[str, Any]:
        """Its values or its branches. Only where it has neither is its type sent."""
        found: dict[str, Any] = {}
        if (members := members_of(node, "enum")) and not any(isinstance(each, dict | list) for each in members):
            found["enum"] = members
        if not isinstance(node.get("const", {}), dict | list):
            found["const"] = node["const"]
        if joiner := next((keyword for keyword in (*UNIONS, "allOf") if keyword in node), None):
            found["allOf" if joiner == "allOf" else "anyOf"] = self.below(node, place, (joiner,))[joiner]
        if not found and "type" not in node:
            is_pattern = place.rpartition("/")[0].endswith("/allOf")
            self.raises(place, "a string with several patterns" if is_pattern else "a value of any type")
            return {}
        return found or {"type": node["type"]}

    def _for_its_types(self, node: dict[str, Any], place: str, types: list[str]) -> dict[str, Any]:
        kept: dict[str, Any] = {}
        if "object" in types:
            kept = {"properties": {}} | self.below(node, place, ("properties",)) | {"additionalProperties": False}
            kept |= {"required": node["required"]} if "required" in node else {}
            self._closes(node, place)
        if "string" in types and node.get("format") in self.helper.formats:
            kept["format"] = node["format"]
        if "array" in types:
            kept |= self.below(node, place, ("items",))
            kept |= {"minItems": node["minItems"]} if node.get("minItems") in (0, 1) else {}
        return kept

    def _closes(self, node: dict[str, Any], place: str) -> None:
        others = node.get("additionalProperties", "properties" not in node)
        if properties_of(node) and not accepts_anything(others) and others is not False:
            self.remark("drops", f"{place}/additionalProperties", keyword="additionalProperties")
        elif not properties_of(node) and (others is not False or "patternProperties" in node):
            self.remark("closes-map", place)

    def _describes(self, node: dict[str, Any], place: str, keyword: str) -> None:
        is_of_a_map = keyword in ("propertyNames", "patternProperties") and not properties_of(node)
        is_of_a_tuple = keyword in ("minItems", "maxItems") and "prefixItems" in node
        if not (is_of_a_map or is_of_a_tuple):
            self.loses("describes", node, place, keyword)

    def _unspoken(self) -> tuple[str, ...]:
        return ()

    def _spelt(self, value: Any) -> str:
        return str(value)


class DescribingZod4(DescribingPydantic):
    def _describes(self, node: dict[str, Any], place: str, keyword: str) -> None:
        """Zod writes a pattern beside each format, which says the same again."""
        if not (keyword == "pattern" and "format" in node):
            super()._describes(node, place, keyword)

    def _unspoken(self) -> tuple[str, ...]:
        return ("$schema",)

    def _spelt(self, value: Any) -> str:
        return jsontext.compact(value)
