"""How much work references make of a schema. The validator cannot be interrupted, so this is counted beforehand."""

from graphlib import CycleError, TopologicalSorter
from typing import Any

from schemalab.schema.refs import References
from schemalab.schema.walk import DEFINITIONS, SAME_VALUE, children

MAX_CHAIN = 2_000  # references, each inside the definition of the last; compiling takes the square of this
MAX_STEPS = 300_000  # subschemas applied
_STEPS_A_VALUE = 20


class Effort:
    def __init__(self, references: References) -> None:
        self._root = references.root
        self._targets: dict[int, Any] = {}  # by the `id` of the node that refers to them
        self._own_steps: dict[str, int] = {}
        self._in_place: dict[str, list[tuple[str, str]]] = {}  # (reference, target) that judge the same value
        self._longest_chain = 0
        pending = [("", self._root, 0)]
        for place, node, chain in pending:
            if place not in self._in_place:
                self._longest_chain = chain
                pending += [(*target, chain + 1) for target in self._read(place, node, references)]

    def runaway(self) -> tuple[str, str] | None:
        """(cause, pointer) where the references cannot be followed to an end, whatever the value."""
        if self._longest_chain > MAX_CHAIN:
            return f"its references lead more than {MAX_CHAIN:,} deep", ""
        graph = {place: [target for _, target in edges] for place, edges in self._in_place.items() if edges}
        steps = dict(self._own_steps)
        try:
            for place in TopologicalSorter(graph).static_order() if graph else ():
                steps[place] += sum(steps[target] for target in graph.get(place, ()))
                if steps[place] > MAX_STEPS:
                    return f"its references multiply into more than {MAX_STEPS:,} checks of one value", place
        except CycleError as error:
            target, holder = error.args[1][:2]
            place = next(reference for reference, to in self._in_place[holder] if to == target)
            return "this reference leads back to itself without describing any value", f"{place}/$ref"
        return None

    def can_explain(self, value: Any) -> bool:
        """Listing faults tries every branch of every union, which recursion can make exponential in the depth."""
        if not self._targets:
            return True
        room = MAX_STEPS + _STEPS_A_VALUE * _count_values(value)
        pending = [(self._root, value)]
        while pending and room > 0:
            node, value = pending.pop()
            if isinstance(node, dict):
                onward = self._onward(node, value)
                pending += onward
                room -= len(onward)
        return not pending

    def _read(self, start: str, schema: Any, references: References) -> list[tuple[str, Any]]:
        """Gives the targets of the references in one definition."""
        targets = []
        self._own_steps[start], self._in_place[start] = 0, []
        pending = [(start, schema, True)]
        for place, node, is_in_place in pending:
            self._own_steps[start] += is_in_place
            if isinstance(node, dict) and "$ref" in node and (target := references.resolve(node["$ref"], place)):
                targets.append(target)
                self._targets[id(node)] = target[1]
                self._in_place[start] += [(place, target[0])] if is_in_place else []
            for keyword, below, sub in children(node, place):
                if keyword not in DEFINITIONS:
                    pending.append((below, sub, is_in_place and keyword in SAME_VALUE))
        return targets

    def _onward(self, node: dict[str, Any], value: Any) -> list[tuple[Any, Any]]:
        onward = [(self._targets[id(node)], value)] if id(node) in self._targets else []
        in_place = {keyword: node[keyword] for keyword in node.keys() & SAME_VALUE}
        onward += [(sub, value) for _, _, sub in children(in_place)]
        if isinstance(value, dict):
            fields, others = node.get("properties", {}), node.get("additionalProperties")
            onward += [(sub, member) for key, member in value.items() if (sub := fields.get(key, others))]
            patterned = node.get("patternProperties", {}).values()
            onward += [(sub, member) for sub in patterned for member in value.values() if _is_container(member)]
        elif isinstance(value, list):
            for subs in filter(None, map(node.get, ("prefixItems", "items", "additionalItems"))):
                onward += zip(subs, value, strict=False) if isinstance(subs, list) else ((subs, each) for each in value)
        return onward


def _is_container(value: Any) -> bool:
    return isinstance(value, dict | list)


def _count_values(value: Any) -> int:
    values = [value]
    for each in values:
        if _is_container(each):
            values += each.values() if isinstance(each, dict) else each
    return len(values)
