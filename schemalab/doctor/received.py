"""The schema that a model gets."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from schemalab import limits
from schemalab.doctor.diagnose import sending_findings
from schemalab.doctor.facts import Situation
from schemalab.doctor.finding import Role
from schemalab.doctor.rewrites import Inliner, filtered, with_any_of
from schemalab.doctor.rulebook import provider_rules, rewrite_for
from schemalab.doctor.scan import KINDS, Scan
from schemalab.doctor.structs import as_valid_schema, through_structs
from schemalab.providers import Target
from schemalab.schema.openapi_subset import Dialect
from schemalab.schema.walk import children, map_children
from schemalab.text import pointer

MAX_NODES = 100_000
_MAX_NESTING = 300  # of subschemas; deeper than this, JSON cannot be written within Python's stack
_PLAIN_NODES, _PLAIN_NESTING = 2_000, 30


@dataclass(frozen=True, eq=False)
class Received:
    """`schema` may share subtrees, and be astronomically large when expanded: never walk or print it unchecked."""

    schema: Any = field(repr=False)
    changed: bool
    _inliner: Inliner | None = field(default=None, repr=False)
    _has_blanks: bool = False

    @property
    def whole(self) -> Any:
        """The schema, or None where it is too large to write out."""
        nodes, nesting, characters = self._extent
        fits = nodes <= MAX_NODES and nesting <= _MAX_NESTING and characters <= limits.REPLY_BYTES
        return self.schema if fits else None

    @cached_property
    def folded(self) -> Any:
        """For display: where a definition would repeat, a `$ref` and a `$comment` stand."""
        return self._inliner.folded() if self._inliner else self.schema

    @cached_property
    def enforced(self) -> Any:
        """A small, finite schema that accepts what the received one accepts."""
        if self._has_blanks:
            return as_valid_schema(self.schema)
        nodes, nesting, _ = self._extent
        is_plain = self._inliner is None or (nodes <= _PLAIN_NODES and nesting <= _PLAIN_NESTING)
        return self.schema if is_plain else _with_definitions(self.schema)

    @cached_property
    def _extent(self) -> tuple[int, int, int]:
        """Subschemas, their nesting, and roughly the characters of their data."""

        def measure(node: Any, done: dict[int, tuple[int, int, int]]) -> tuple[int, int, int]:
            below = [done[id(sub)] for _, _, sub in children(node)]
            own = len(str(map_children(node, lambda _: 0))) if isinstance(node, dict) else 0
            nodes, nestings, characters = zip((0, 0, own), *below, strict=True)
            return 1 + sum(nodes), 1 + max(nestings), sum(characters)

        extent: tuple[int, int, int] = _bottom_up(self.schema, measure)
        return extent


def receive(
    schema: Any, target: Target, role: Role = "output", *, strict: bool | None = None, dialect: Dialect = "json-schema"
) -> Received:
    if not isinstance(schema, dict):
        return Received(schema, changed=False)
    situation = Situation.of(target, role, strict, dialect)
    rewrite = rewrite_for(situation)
    inliner = None
    if rewrite is None:
        is_ignored_whole = any(finding.lost for finding in sending_findings(target, role, strict))
        result = {} if is_ignored_whole else _less_ignored(schema, situation)
    elif rewrite.kind == "filter":
        result = filtered(schema, rewrite)
    elif rewrite.kind == "struct":
        result = through_structs(schema, rewrite)
        return Received(result, result != schema, _has_blanks=True)
    else:
        inliner = Inliner(schema, rewrite)
        result = inliner.inlined()
    return Received(schema, changed=False) if result == schema else Received(result, True, inliner)


def _less_ignored(schema: dict[str, Any], situation: Situation) -> Any:
    """The schema without the keywords that the provider's rules call lost."""
    if not any(rule.effect in ("ignored", "changed") and rule.kind in KINDS for rule in provider_rules(situation)):
        return schema
    scan = Scan(schema, situation)
    losses = [(rule, place) for rule, hit in scan.run() for place in hit.lost]
    lost = {place for _, place in losses}
    renamed = {place for rule, place in losses if rule.effect == "changed" and place.endswith("/oneOf")}
    result = json.loads(json.dumps(schema)) if lost else schema
    for site in reversed(scan.sites if lost else []):
        node = pointer.lookup(result, site.place)
        kept = {key: value for key, value in node.items() if site.at(key) not in lost or site.at(key) in renamed}
        if "$ref" in kept and (found := scan.resolve(site.node, site.place)) and _is_under(found[0], lost):
            del kept["$ref"]  # it would dangle
        node.clear()
        node.update(with_any_of(kept) if site.at("oneOf") in renamed else kept)
    return result


def _is_under(place: str, ancestors: set[str]) -> bool:
    while place and place not in ancestors:
        place = pointer.parent(place)
    return bool(place)


def _bottom_up(schema: Any, combine: Callable[[Any, dict[int, Any]], Any]) -> Any:
    """Apply `combine` once to each distinct subschema, children first. It gets the results so far by `id`."""
    done: dict[int, Any] = {}
    pending = [(schema, False)]
    while pending:
        node, is_ready = pending.pop()
        if is_ready:
            done[id(node)] = combine(node, done)
        elif id(node) not in done:
            pending.append((node, True))
            pending += [(sub, False) for _, _, sub in children(node)]
    return done[id(schema)]


def _with_definitions(schema: dict[str, Any]) -> dict[str, Any]:
    """Each subtree that is shared, or that would make the schema deep, becomes a definition."""
    parents: Counter[int] = Counter()
    _bottom_up(schema, lambda node, _: parents.update(id(sub) for _, _, sub in children(node)))
    definitions: dict[str, Any] = {}

    def rebuild(node: Any, done: dict[int, tuple[Any, int]]) -> tuple[Any, int]:
        nesting = 1 + max((done[id(sub)][1] for _, _, sub in children(node)), default=0)
        if nesting == 1:
            return node, nesting
        copy = map_children(node, lambda sub: done[id(sub)][0])
        if node is schema or (parents[id(node)] == 1 and nesting < _PLAIN_NESTING):
            return copy, nesting
        definitions[name := f"n{len(definitions)}"] = copy
        return {"$ref": f"#/$defs/{name}"}, 1

    root, _ = _bottom_up(schema, rebuild)
    return {**root, "$defs": definitions}
