"""Finds an expectation that no valid answer could meet, before a request is spent on it. In doubt, it passes."""

from collections.abc import Iterator, Sequence
from typing import Any

from schemalab.compare.expectations.calls import expected_calls
from schemalab.compare.expectations.fields import is_same
from schemalab.compare.expectations.spelling import (
    LIST_MATCHERS,
    ExpectationError,
    field_of,
    matcher_of,
    placed_items,
    suggestion,
)
from schemalab.compare.subschemas import (
    COMBINERS,
    Node,
    below,
    field_names,
    members_named,
    options_of,
    parts_of,
    referred,
)
from schemalab.conversation.tools import Tool
from schemalab.doctor.keywords import type_of
from schemalab.schema import worktime
from schemalab.schema.refs import References
from schemalab.schema.walk import declared_types
from schemalab.text import jsontext, pointer

_NEEDS = {"$near": {"number"}, "$pattern": {"string"}, "$contains": {"string", "array"}}


def check_possible(expected: Any, schema: Any, place: str = "") -> None:
    """Raises ExpectationError for a field that the schema does not have, or a value of a kind that it rules out."""
    _Walk(schema).check(expected, [("", schema)], place)


def check_calls_possible(expected: Any, tools: Sequence[Tool], place: str = "") -> None:
    by_name = {tool.name: tool for tool in tools}
    for at, call in expected_calls(expected, place):
        if (tool := by_name.get(call["name"])) is None:
            hint = "For no call at all, write []." if call["name"].lower() in ("no", "none", "no call") else ""
            raise ExpectationError(
                f"No tool is named `{call['name']}`. {hint or suggestion(call['name'], by_name)}", at
            )
        if "arguments" in call and tool.dialect == "json-schema":
            check_possible(call["arguments"], tool.parameters, f"{at}/arguments")


class _Walk:
    """`nodes` are the subschemas that may describe one value. With none, anything may stand there."""

    def __init__(self, schema: Any) -> None:
        self._references = References(schema)

    def check(self, expected: Any, nodes: list[Node], place: str) -> None:
        worktime.check()
        matcher = matcher_of(expected)
        if not nodes or matcher == "$absent":
            return
        value = expected[matcher] if matcher == "$equals" else expected
        if not any(self._admits(node, value, "" if matcher == "$equals" else matcher, ()) for node in nodes):
            raise ExpectationError(self._why_not(value, nodes), place)
        if matcher in LIST_MATCHERS:
            self._check_items(expected[matcher], nodes, pointer.child(place, matcher), may_be_text=True)
        elif isinstance(expected, list):
            self._check_items(expected, nodes, place, may_be_text=False)
        elif isinstance(expected, dict) and not matcher:
            for key, member in expected.items():
                at = pointer.child(place, key)
                if member != {"$absent": True}:
                    self.check(member, self._member(field_of(key), nodes, at), at)

    def _check_items(self, operand: Any, nodes: list[Node], place: str, *, may_be_text: bool) -> None:
        parts = parts_of(nodes, self._references)
        is_open = any("prefixItems" in part or isinstance(part.get("items"), list) for _, part in parts)
        if is_open or (may_be_text and any("string" in declared_types(part) for _, part in parts)):
            return
        if not any(declared_types(part) == ["array"] and "items" not in part for _, part in parts):
            items = [(f"{at}/items", part["items"]) for at, part in parts if "items" in part]
            for at, item in placed_items(operand, place):
                self.check(item, items, at)

    def _member(self, name: str, nodes: list[Node], place: str) -> list[Node]:
        """A schema that lists its fields and says nothing of others has no others: no model is asked for them."""
        parts = parts_of(nodes, self._references)
        if any(_takes_other_fields(part) for _, part in parts):
            return []
        found, known = members_named(name, parts), field_names(parts)
        if known and not found and not any(name in _required(part) for _, part in parts):
            raise ExpectationError(f"The schema has no field `{name}` here. {suggestion(name, known)}", place)
        return found

    def _admits(self, placed: Node, value: Any, matcher: str, above: tuple[str, ...]) -> bool:
        """By `type`, `enum` and `const` alone."""
        at, node = placed
        if not isinstance(node, dict) or at in above:
            return True
        worktime.check()

        def admit(nodes: list[Node]) -> Iterator[bool]:
            return (self._admits(each, value, matcher, (*above, at)) for each in nodes)

        unions = filter(None, (below(at, node, "anyOf"), below(at, node, "oneOf")))
        return (
            _admits_alone(node, value, matcher)
            and all(admit([*referred(at, node, self._references), *below(at, node, "allOf")]))
            and all(any(admit(branches)) for branches in unions)
        )

    def _why_not(self, value: Any, nodes: list[Node]) -> str:
        parts = [part for _, part in parts_of(nodes, self._references)]
        options = [jsontext.excerpt(each, 30) for part in parts for each in options_of(part) or ()]
        types = [name for part in parts if options_of(part) is None for name in declared_types(part)]
        allowed = list(dict.fromkeys([*options, *types]))
        is_unquoted = "string" in types and isinstance(value, int | float)
        hint = " Put text in quotes." if is_unquoted else ""
        return f"The schema cannot give {jsontext.excerpt(value, 60)} here, only {', '.join(allowed[:12])}.{hint}"


def _admits_alone(node: dict[str, Any], value: Any, matcher: str) -> bool:
    needed = _NEEDS.get(matcher, {"array"}) if matcher else {_kind(type_of(value))}
    declared = set(map(_kind, declared_types(node)))
    if declared and needed.isdisjoint(declared):
        return False
    options = options_of(node)
    return options is None or isinstance(value, dict | list) or any(is_same(value, each) for each in options)


def _kind(type_name: str) -> str:
    return "number" if type_name == "integer" else type_name


def _required(node: dict[str, Any]) -> list[Any]:
    required = node.get("required")
    return required if isinstance(required, list) else []


def _takes_other_fields(node: dict[str, Any]) -> bool:
    is_any_object = declared_types(node) == ["object"] and node.keys().isdisjoint(("properties", "$ref", *COMBINERS))
    others = (node.get(key, False) for key in ("additionalProperties", "unevaluatedProperties"))
    elsewhere = ("patternProperties", "dependentSchemas", "dependencies", "$dynamicRef", "$recursiveRef")
    return is_any_object or any(each is not False for each in others) or not node.keys().isdisjoint(elsewhere)
