"""Links a violation in an answer to the finding that foresaw it."""

from collections.abc import Iterable, Iterator
from typing import Any

from schemalab.doctor.finding import Finding
from schemalab.doctor.keywords import properties_of
from schemalab.schema.refs import References
from schemalab.schema.validation import Problem
from schemalab.schema.walk import DEFINITIONS, SAME_VALUE, children
from schemalab.text import pointer


def predicting(findings: Iterable[Finding], problem: Problem, schema: Any, *, at: str = "") -> Finding | None:
    """The finding by which the broken keyword is lost, if any. `at` is the schema's place in the findings' document."""
    losses: dict[str, Finding] = {}
    for finding in findings:
        for place in finding.lost:
            if pointer.is_within(place, at):
                losses.setdefault(place.removeprefix(at), finding)
    if not losses or "" in losses:
        return losses.get("")
    references = References(schema)
    found = _on_the_way(losses, problem, references)
    if found is None and problem.keyword in ("anyOf", "oneOf"):
        return _inside(losses, problem.schema_pointer, references)
    return found


def _on_the_way(losses: dict[str, Finding], problem: Problem, references: References) -> Finding | None:
    """Follows the answer's path through the schema, remembering the first lost keyword on each route."""
    path = pointer.split(problem.pointer)
    pending: list[tuple[str, Any, int, Finding | None]] = [("", references.root, 0, None)]
    seen = set()
    while pending:
        place, node, depth, loss = pending.pop()
        if (place, depth, loss) in seen:
            continue
        seen.add((place, depth, loss))
        is_there = depth == len(path) and place in (problem.schema_pointer, pointer.parent(problem.schema_pointer))
        if is_there and (found := loss or losses.get(problem.schema_pointer)):
            return found
        for keyword, below, sub, steps in _onward(node, place, path[depth : depth + 1], references):
            pending.append((below, sub, depth + steps, loss or losses.get(f"{place}/{keyword}")))
    return None


def _onward(node: Any, place: str, step: list[str], references: References) -> Iterator[tuple[str, str, Any, int]]:
    if isinstance(node, dict) and (target := references.resolve(node.get("$ref"), place)):
        yield "$ref", *target, 0
    for keyword, below, sub in children(node, place):
        if keyword in SAME_VALUE or keyword == "propertyNames":
            yield keyword, below, sub, 0
        elif step and keyword not in DEFINITIONS:
            is_keyed = keyword == "properties" or isinstance(node[keyword], list)
            is_named = keyword == "additionalProperties" and step[0] in properties_of(node)
            if below == pointer.child(f"{place}/{keyword}", step[0]) if is_keyed else not is_named:
                yield keyword, below, sub, 1


def _inside(losses: dict[str, Finding], union: str, references: References) -> Finding | None:
    """When no branch of a union fits, a loss in any of them may be why."""
    try:
        pending = [(pointer.parent(union), pointer.lookup(references.root, pointer.parent(union)))]
    except LookupError:
        return None
    seen: set[str] = set()
    for place, node in pending:
        if isinstance(node, dict) and place not in seen:
            keywords = list(node) if seen else [pointer.last(union)]
            seen.add(place)
            if found := next((losses[key] for keyword in keywords if (key := f"{place}/{keyword}") in losses), None):
                return found
            pending += [(below, sub) for keyword, below, sub in children(node, place) if keyword in keywords]
            if "$ref" in keywords and (target := references.resolve(node["$ref"], place)):
                pending.append(target)
    return None
