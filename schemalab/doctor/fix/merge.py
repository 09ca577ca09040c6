"""Schemas that all hold of one value -> one schema."""

import math
from typing import Any

from schemalab.doctor.fix.draft import Draft, Meaning, Node
from schemalab.doctor.fix.prose import add_sentence, sentence_for
from schemalab.doctor.keywords import (
    GROUPS,
    LOWER_BOUNDS,
    TAKES,
    UPPER_BOUNDS,
    identity,
    is_number,
    members_of,
    properties_of,
    required_of,
)
from schemalab.doctor.overlap import possible_types
from schemalab.schema.vocabulary import CONSTRAINTS
from schemalab.schema.walk import declared_types

_JOINERS = ("$ref", "allOf")
_MAX_BRANCHES = 32
_MAX_DEPTH = 32


class _ClashError(Exception):
    """No value satisfies both."""


class Merger:
    """Every field is kept, even one that a closed member forbids. What cannot be merged goes to the description."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.meaning: Meaning = "keeps"
        self._depth = 0

    def both(self, first: Any, second: Any) -> Any:
        """The result may use parts of either."""
        if first is True or second is True or identity(first) == identity(second):
            return second if first is True else first
        if not isinstance(first, Node) or not isinstance(second, Node):
            return False
        return self.merged(first.kin({"allOf": [first, second]}))

    def merged(self, node: Node, *, inline: bool = False) -> Node | bool:
        """Without `allOf`, and without `$ref` unless it stands alone and `inline` is off. False if nothing fits."""
        self._depth += 1
        try:
            parts, references = self._parts(node)
            if not inline and (alone := self._lone_reference(parts, references)):
                return self._in_order(node, self._combine(node, alone))
            unopened = self._open(parts, references)
            if "properties" in node and next(key for key in node if key in (*_JOINERS, "properties")) in _JOINERS:
                parts.append(parts.pop(0))  # inherited fields come first, as written
            return self._in_order(node, self._with_unopened(self._combine(node, parts), unopened))
        except _ClashError:
            return False
        finally:
            self._depth -= 1

    def _parts(self, node: Any) -> tuple[list[Node], list[Node]]:
        parts, references, pending = [], [], [node]
        while pending:
            if (member := pending.pop()) is False:
                raise _ClashError
            if isinstance(member, Node):
                parts.append(member.kin({key: value for key, value in member.items() if key not in _JOINERS}))
                parts[-1].shape = member.shape
                references += [member] if "$ref" in member else []
                pending += reversed(members_of(member, "allOf"))
        return parts, references

    def _lone_reference(self, parts: list[Node], references: list[Node]) -> list[Node] | None:
        """The parts of the result, where the rest adds nothing to a single definition."""
        if not references or any(other["$ref"] != references[0]["$ref"] for other in references):
            return None
        found = self.draft.target(references[0])
        definition = found[1] if found and isinstance(found[1], dict) else {}
        if any(
            key in CONSTRAINTS and (key, value) not in definition.items()
            for part in parts
            for key, value in part.items()
        ):
            return None
        return [references[0].kin({"$ref": references[0]["$ref"]}), *map(_annotations, parts)]

    def _open(self, parts: list[Node], references: list[Node]) -> list[Node]:
        seen, unopened = set(), []
        for holder in references:
            if (reference := str(holder["$ref"])) not in seen:
                seen.add(reference)
                definition = self.draft.open(holder) if self._depth < _MAX_DEPTH else None
                if definition is None:
                    unopened.append(holder)
                else:
                    more_parts, more_references = self._parts(definition)
                    parts += more_parts
                    references += more_references
        return unopened

    def _with_unopened(self, merged: Node, unopened: list[Node]) -> Node:
        """A definition that cannot be written out stays a reference, unless that would cost fields."""
        if unopened and not properties_of(merged):
            rest = {key: merged.pop(key) for key in list(merged) if key in CONSTRAINTS}
            self._leave(merged, rest)
            merged["$ref"] = unopened.pop(0)["$ref"]
        for holder in unopened:
            self._leave(merged, {"$ref": holder["$ref"]})
        return merged

    def _combine(self, node: Node, parts: list[Node]) -> Node:
        merged = node.kin()
        merged.opened = max((part.opened for part in parts), key=len)
        merged.shape = next((part.shape for part in parts if part.shape != node.shape), node.shape)
        required = dict.fromkeys(name for part in parts for name in required_of(part))
        for part in parts:
            self._merge_fields(merged, part)
            for group in GROUPS:
                if any(key in merged for key in group):
                    self._leave(merged, {key: part.pop(key) for key in group if key in part})
            _merge_draft4_bounds(merged, part)
            if {"items", "prefixItems"} <= {*merged, *part} and "items" in (merged if "prefixItems" in part else part):
                self.meaning = "widens"
            for keyword, value in part.items():
                if keyword not in merged:
                    merged[keyword] = value
                elif keyword not in CONSTRAINTS:
                    if keyword == "description" and isinstance(value, str):
                        add_sentence(merged, value)
                elif keyword != "required" and identity(merged[keyword]) != identity(value):
                    self._merge_keyword(merged, keyword, value)
        if required:
            merged["required"] = list(required)
        return merged

    def _merge_fields(self, merged: Node, part: Node) -> None:
        if not isinstance(part.get("properties", {}), dict):
            return
        ours, theirs = properties_of(merged), properties_of(part)
        if "additionalProperties" in merged:
            theirs = {name: sub if name in ours else self._as_additional(sub, merged) for name, sub in theirs.items()}
        if "additionalProperties" in part:
            ours = {name: sub if name in theirs else self._as_additional(sub, part) for name, sub in ours.items()}
        if any(
            "patternProperties" in one and "additionalProperties" in other
            for one, other in ((merged, part), (part, merged))
        ):
            self.meaning = "widens"
        if "properties" in merged:
            ours.update((name, self.both(ours.get(name, True), sub)) for name, sub in theirs.items())
            merged["properties"] = ours
            part.pop("properties", None)
        elif "properties" in part:
            part["properties"] = dict(theirs)

    def _as_additional(self, field: Any, other: Node) -> Any:
        """A field that the other schema does not declare falls under its `additionalProperties`."""
        additional = other["additionalProperties"]
        if additional is False or "patternProperties" in other:
            self.meaning = "widens"
            return field
        return self.both(field, self.draft.copy(additional))

    def _merge_keyword(self, merged: Node, keyword: str, value: Any) -> None:
        ours = merged[keyword]
        fits = TAKES.get(keyword, ("", lambda _: True))[1]
        both = self._tighter(keyword, ours, value) if fits(ours) and fits(value) else None
        if both is None:
            self._leave(merged, {keyword: value})
        else:
            merged[keyword] = both

    def _tighter(self, keyword: str, ours: Any, theirs: Any) -> Any:
        if keyword in LOWER_BOUNDS or keyword == "uniqueItems":
            return max(ours, theirs)
        if keyword in UPPER_BOUNDS:
            return min(ours, theirs)
        if keyword in ("type", "enum", "const"):
            return _in_common(keyword, ours, theirs)
        if keyword == "multipleOf" and isinstance(ours, int) and isinstance(theirs, int) and ours * theirs < 2**53:
            return math.lcm(ours, theirs)
        if keyword == "patternProperties":
            return ours | {key: self.both(ours.get(key, True), sub) for key, sub in theirs.items()}
        if keyword == "anyOf":
            return self._product(ours, theirs)
        is_one = keyword in ("items", "additionalProperties", "propertyNames")
        return self.both(ours, theirs) if is_one and list not in (type(ours), type(theirs)) else None

    def _product(self, ours: list[Any], theirs: list[Any]) -> list[Any] | None:
        if len(ours) * len(theirs) > _MAX_BRANCHES or not self.draft.has_room(ours + theirs, len(ours + theirs)):
            return None
        pairs = [self.both(self.draft.copy(one), self.draft.copy(other)) for one in ours for other in theirs]
        if not (branches := [branch for branch in pairs if branch is not False]):
            raise _ClashError
        return branches

    def _leave(self, merged: Node, constraints: dict[str, Any]) -> None:
        if constraints:
            add_sentence(merged, sentence_for(self.draft, constraints))
            self.meaning = "widens"

    @staticmethod
    def _in_order(node: Node, merged: Node) -> Node:
        """The node's own keywords keep their places and its annotations win."""
        ordered = node.kin(node)
        own = {key: value for key, value in _annotations(node).items() if key != "description"}
        ordered.swap([key for key in node if key in _JOINERS or key not in merged], merged | own)
        ordered.shape, ordered.opened = merged.shape, merged.opened
        return ordered


def _annotations(node: Node) -> Node:
    return node.kin({key: value for key, value in node.items() if key not in CONSTRAINTS})


def _in_common(keyword: str, ours: Any, theirs: Any) -> Any:
    if keyword == "enum":
        allowed = set(map(identity, theirs))
        common = [value for value in ours if identity(value) in allowed]
    elif keyword == "type":
        one, other = declared_types({"type": ours}), declared_types({"type": theirs})
        shared = possible_types([{"type": one}, {"type": other}])
        shared -= {"integer"} if "number" in shared else set()
        common = [name for name in dict.fromkeys(one + other) if name in shared]
    else:
        common = []
    if not common:
        raise _ClashError
    return common[0] if keyword == "type" and len(common) == 1 else common


def _merge_draft4_bounds(merged: Node, part: Node) -> None:
    """There, a bound and its boolean `exclusive` go together: the looser pair is dropped."""
    for bound, exclusive, sign in (("minimum", "exclusiveMinimum", 1), ("maximum", "exclusiveMaximum", -1)):
        sides = (merged, part)
        if all(is_number(side.get(bound)) for side in sides) and any(
            isinstance(side.get(exclusive), bool) for side in sides
        ):
            tightness = [(sign * side[bound], side.get(exclusive) is True) for side in sides]
            looser = sides[tightness[1] <= tightness[0]]
            del looser[bound]
            if isinstance(looser.get(exclusive), bool):
                del looser[exclusive]
