"""How much work a schema makes for the validator. It cannot be interrupted, so this is counted beforehand."""

from collections.abc import Callable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate
from typing import Any

from schemalab.schema import patterns
from schemalab.schema.refs import References
from schemalab.schema.walk import DEFINITIONS, SAME_VALUE, children

MAX_CHAIN = 2_000  # references, each inside the definition of the last; compiling takes the square of this
MAX_STEPS = 300_000  # subschemas applied
BRIEF = 400_000  # microseconds at worst; for so long, the other threads of the app can wait
_STEPS_A_VALUE = 20
_NODE_COST, _STEP_COST = 8, 20  # to compile a subschema, and to apply it
_UNEVALUATED = {"unevaluatedProperties", "unevaluatedItems"}
_OF_ITEMS = ("prefixItems", "items", "additionalItems", "contains", "unevaluatedItems")
_QUOTED = {"enum", "const", "not", "pattern", "required", "dependentRequired", "dependencies"}
_DYNAMIC_REFERENCES = ("$dynamicRef", "$recursiveRef")

_NO_RULES: dict[str, Any] = {}
_Step = tuple[Any, Any]  # a subschema, and the value that it judges


class Effort:
    def __init__(self, references: References) -> None:
        self.patterns: set[str] = set()
        self._root = references.root
        self._targets: dict[int, Any] = {}  # by the `id` of the node that refers to them
        self._quoted: dict[int, int] = {}
        self._own_steps: dict[str, int] = {}
        self._in_place: dict[str, list[tuple[str, str]]] = {}  # (reference, target) that judge the same value
        self._nodes = self._unevaluated = self._longest_chain = 0
        self._is_dynamic = False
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

    def compiles_briefly(self, spelt: Callable[[str], str]) -> bool:
        """Each `unevaluated` keyword compiles its neighbours again."""
        again = 2 ** min(self._unevaluated, 30)
        structure = self._nodes * _NODE_COST * again + self._longest_chain**2
        costs = (patterns.compile_cost(spelt(pattern)) for pattern in self.patterns)
        return all(total <= BRIEF for total in accumulate(costs, initial=structure))

    def checks_briefly(self, value: Any, spelt: Callable[[str], str]) -> bool:
        if self._is_dynamic:  # where such a reference leads is known only as the validator runs
            return False
        if self._nodes <= 1 and not self.patterns and not isinstance(value, dict | list):
            return True  # what the sampler asks, many thousands of times
        sizes, room = _sizes(value), BRIEF
        for node, part in self._steps(value):
            # Each fault carries a copy of the value, and of what its keyword says.
            if id(node) not in self._quoted:
                self._quoted[id(node)] = _quoted_size(node)
            copies = _most_faults(node, part) * (self._quoted[id(node)] + sizes[id(part)])
            room -= _STEP_COST + copies + _matching_cost(node, part, spelt, room)
            if room < 0:
                return False
        return True

    def can_explain(self, value: Any) -> bool:
        """Listing faults tries every branch of every union, which recursion can make exponential in the depth."""
        room = MAX_STEPS + _STEPS_A_VALUE * len(_values(value))
        return not self._targets or all(count < room for count, _ in enumerate(self._steps(value)))

    def _read(self, start: str, schema: Any, references: References) -> list[tuple[str, Any]]:
        """Gives the targets of the references in one definition."""
        targets = []
        self._own_steps[start], self._in_place[start] = 0, []
        pending = [(start, schema, True)]
        for place, node, is_in_place in pending:
            self._own_steps[start] += is_in_place
            if not isinstance(node, dict):
                continue
            self._nodes += 1
            self._unevaluated += not _UNEVALUATED.isdisjoint(node)
            self._is_dynamic |= not node.keys().isdisjoint(_DYNAMIC_REFERENCES)
            self.patterns.update(_holder(node, "patternProperties"))
            if isinstance(node.get("pattern"), str):
                self.patterns.add(node["pattern"])
            if "$ref" in node and (target := references.resolve(node["$ref"], place)):
                targets.append(target)
                self._targets[id(node)] = target[1]
                self._in_place[start] += [(place, target[0])] if is_in_place else []
            for keyword, below, sub in children(node, place):
                if keyword not in DEFINITIONS:
                    pending.append((below, sub, is_in_place and keyword in SAME_VALUE))
        return targets

    def _steps(self, value: Any) -> Iterator[_Step]:
        """Every subschema that may be applied, as if no branch were ever passed over."""
        pending: list[Iterator[_Step]] = [iter([(self._root, value)])]
        while pending:
            if (step := next(pending[-1], None)) is None:
                pending.pop()
            elif isinstance(step[0], dict):
                yield step
                pending.append(self._onward(*step))
            else:
                yield _NO_RULES, step[1]

    def _onward(self, node: dict[str, Any], value: Any) -> Iterator[_Step]:
        for _ in range(1 if _UNEVALUATED.isdisjoint(node) else 2):
            if id(node) in self._targets:
                yield self._targets[id(node)], value
            if in_place := node.keys() & SAME_VALUE:
                yield from ((sub, value) for _, _, sub in children({keyword: node[keyword] for keyword in in_place}))
            if isinstance(value, dict):
                yield from _into_members(node, value)
            elif isinstance(value, list):
                yield from _into_items(node, value)


def _holder(node: dict[str, Any], keyword: str) -> dict[str, Any]:
    held = node.get(keyword)
    return held if isinstance(held, dict) else {}


def _into_members(node: dict[str, Any], value: dict[str, Any]) -> Iterator[_Step]:
    fields, patterned = _holder(node, "properties"), _holder(node, "patternProperties")
    others = node.get("additionalProperties", node.get("unevaluatedProperties"))
    for key, member in value.items():
        if sub := fields.get(key, others):
            yield sub, member
        if "propertyNames" in node:
            yield node["propertyNames"], key
        yield from ((sub, member) for sub in patterned.values())


def _into_items(node: dict[str, Any], value: list[Any]) -> Iterator[_Step]:
    for subs in filter(
        None, map(node.get, ("prefixItems", "items", "additionalItems", "contains", "unevaluatedItems"))
    ):
        yield from zip(subs, value, strict=False) if isinstance(subs, list) else ((subs, each) for each in value)


def _quoted_size(node: dict[str, Any]) -> int:
    quoted = [node[keyword] for keyword in node.keys() & _QUOTED]
    return _sizes(quoted)[id(quoted)] + len(_holder(node, "properties"))


def _most_faults(node: dict[str, Any], value: Any) -> int:
    """Every name that is missing is a fault of its own."""
    if not isinstance(value, dict):
        return 1
    lists = [
        node.get("required"),
        *_holder(node, "dependentRequired").values(),
        *_holder(node, "dependencies").values(),
    ]
    return 1 + sum(str(name) not in value for names in lists if isinstance(names, list) for name in names)


def _matching_cost(node: dict[str, Any], value: Any, spelt: Callable[[str], str], room: int) -> int:
    """It is counted only until it passes `room`."""
    if isinstance(value, str) and isinstance(node.get("pattern"), str):
        return patterns.match_cost(spelt(node["pattern"]), len(value))
    cost = 0
    for pattern in _holder(node, "patternProperties") if isinstance(value, dict) else ():
        cost += sum(patterns.match_cost(spelt(pattern), len(key)) for key in value)
        if cost > room:
            break
    return cost


def _values(value: Any) -> list[Any]:
    """The value, and all the keys and values in it. A holder comes before what it holds."""
    values = [value]
    for each in values:
        values += _parts(each)
    return values


def _parts(value: Any) -> list[Any]:
    return [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []


def _sizes(value: Any) -> dict[int, int]:
    """By `id`, the microseconds that it takes to read each part once."""
    sizes: dict[int, int] = {}
    for each in reversed(_values(value)):
        if isinstance(each, str):
            sizes[id(each)] = 1 + len(each) // 50
        elif isinstance(each, int):
            sizes[id(each)] = 1 + each.bit_length() // 10
        else:
            sizes[id(each)] = 1 + sum(sizes[id(part)] for part in _parts(each))
    return sizes
