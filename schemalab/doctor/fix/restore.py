"""An answer to the fixed schema -> the answer to the schema as written that it stands for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from schemalab.doctor.fix.draft import Draft, Node, Shape
from schemalab.doctor.keywords import UNIONS, has_type, members_of, properties_of
from schemalab.schema import worktime
from schemalab.schema.validation import Problem, SchemaError, Validator
from schemalab.schema.vocabulary import CONSTRAINTS
from schemalab.schema.walk import HOLDS_LIST, HOLDS_MAP, HOLDS_ONE, declared_types
from schemalab.text import jsontext, pointer

_OWN_RULES = CONSTRAINTS - HOLDS_ONE - HOLDS_LIST - HOLDS_MAP - {"$ref", "$dynamicRef", "$recursiveRef"}
_WRONG_TYPE = 1_000_000


class Restored(NamedTuple):
    value: Any
    problems: tuple[Problem, ...] = ()  # a key that is given twice, which no value in the original shape can show
    is_deceptive: bool = False  # the schema as written accepts the value, despite those


class Restorer:
    """What does not fit the fixed schema is left as it is, for the verdict to find."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._validators: dict[int, Validator | None] = {}
        self._problems: list[Problem] = []
        self._misfits: dict[tuple[int, int], tuple[int, Any]] = {}

    @worktime.limited()
    def restore(self, answer: Any) -> Restored:
        try:
            value = self._restored(self._draft.root, answer, "", set())
        except RecursionError:
            return Restored(answer)
        return Restored(value, tuple(self._problems), bool(self._problems) and _accepts(self._draft.written, value))

    def _restored(self, node: Any, value: Any, place: str, seen: set[int]) -> Any:
        """`seen` holds the nodes that have already had their say on this value."""
        if not isinstance(node, Node) or id(node) in seen:
            return value
        seen.add(id(node))
        branches = [self._branch(members, value) for keyword in UNIONS if (members := members_of(node, keyword))]
        if isinstance(value, dict | list):
            parts = {
                key: self._restored(sub, value[key], pointer.child(place, str(key)), set())
                for key, sub in _parts(node, value)
            }
            # Absence is decided on the answer as given: a decoded "null" is a real null.
            absent = {name for name in node.shape.absent if isinstance(value, dict) and value.get(name, 0) is None}
            if isinstance(value, dict):
                value = {key: parts.get(key, member) for key, member in value.items() if key not in absent}
            else:
                value = [parts.get(index, member) for index, member in enumerate(value)]
        for other in (*self._conjuncts(node), *branches):
            value = self._restored(other, value, place, seen)
        if repeats := _repeats(_keys_of(node.shape, value)):
            messages = (f"The key {jsontext.excerpt(key)} is given more than once" for key in repeats)
            self._problems += [Problem(place, node.origin, "distinct keys", message) for message in messages]
            return value
        return _unshaped(node.shape, value)

    def _conjuncts(self, node: Node) -> list[Any]:
        found = self._draft.target(node)
        return [*([found[1]] if found else []), *members_of(node, "allOf")]

    def _branch(self, branches: list[Any], value: Any) -> Any:
        """The best fit. A string that could be plain or encoded is taken as encoded when it decodes to a container."""
        scores = [self._misfit(branch, value) for branch in branches]
        least = min(scores)
        best = [branch for branch, score in zip(branches, scores, strict=True) if score == least]
        decoding = (branch for branch in best if isinstance(branch, Node) and branch.shape.encodes)
        return next(decoding, best[0]) if isinstance(value, str) else best[0]

    def _misfit(self, node: Any, value: Any) -> int:
        """Roughly how many rules the value breaks."""
        if not isinstance(node, Node):
            return int(node is False)
        key = id(node), id(value)
        if key not in self._misfits:
            self._misfits[key] = 1, value  # for a cycle; holding the value keeps its id from being reused
            self._misfits[key] = self._count_misfits(node, value), value
        return self._misfits[key][0]

    def _count_misfits(self, node: Node, value: Any) -> int:
        if not has_type(value, declared_types(node)):
            return _WRONG_TYPE
        validator = self._validator(node)
        count = int(validator is not None and not validator.accepts(value))
        count += node.shape.form == "json" and isinstance(value, str) and _unshaped(node.shape, value) is value
        count += sum(min(self._misfit(sub, value[key]), 2) for key, sub in _parts(node, value))
        count += sum(self._misfit(other, value) for other in self._conjuncts(node))
        unions = (members for keyword in UNIONS if (members := members_of(node, keyword)))
        return count + sum(min(self._misfit(branch, value) for branch in members) for members in unions)

    def _validator(self, node: Node) -> Validator | None:
        if id(node) not in self._validators:
            try:
                self._validators[id(node)] = Validator({key: node[key] for key in node if key in _OWN_RULES})
            except SchemaError:
                self._validators[id(node)] = None
        return self._validators[id(node)]


def _parts(node: Node, value: Any) -> Iterator[tuple[Any, Any]]:
    """(key or index, subschema) for each member of the value."""
    if isinstance(value, dict):
        fields, others = properties_of(node), node.get("additionalProperties")
        yield from ((key, fields.get(key, others)) for key in value)
    elif isinstance(value, list):
        head, tail = ("items", "additionalItems") if isinstance(node.get("items"), list) else ("prefixItems", "items")
        positions = members_of(node, head)
        yield from ((at, positions[at] if at < len(positions) else node.get(tail)) for at in range(len(value)))


def _keys_of(shape: Shape, value: Any) -> list[str]:
    """The keys of the object that the value stands for."""
    if shape.form == "pairs" and isinstance(value, list):
        return [pair["key"] for pair in value if _is_pair(pair)]
    if not isinstance(value, dict):
        return []
    extras = value.get(shape.extras) if shape.extras else None
    keys = [*(key for key in value if key != shape.extras), *extras] if isinstance(extras, dict) else value
    return [shape.renamed.get(key, key) for key in keys]


def _repeats(keys: Iterable[str]) -> list[str]:
    return [key for key, count in Counter(keys).items() if count > 1]


def _accepts(schema: Any, value: Any) -> bool:
    try:
        return Validator(schema).accepts(value)
    except SchemaError:
        return False


def _unshaped(shape: Shape, value: Any) -> Any:
    if shape.form == "json" and isinstance(value, str):
        try:
            decoded = jsontext.parse_strict(value)
        except ValueError:
            return value
        return decoded if has_type(decoded, list(shape.encodes)) else value
    if shape.form == "pairs" and isinstance(value, list) and all(map(_is_pair, value)):
        return {pair["key"]: pair["value"] for pair in value}
    if not isinstance(value, dict):
        return value
    if shape.form == "wrapped":
        return value.get("value", value)
    if shape.extras and isinstance(extras := value.get(shape.extras), dict):
        declared = {key: member for key, member in value.items() if key != shape.extras}
        value = declared | extras
    return {shape.renamed.get(key, key): member for key, member in value.items()} if shape.renamed else value


def _is_pair(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("key"), str) and "value" in value
