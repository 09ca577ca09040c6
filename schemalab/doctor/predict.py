"""Links a violation in an answer to the finding that foresaw it, by trying it on the schema less what is lost."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from schemalab.doctor.finding import Finding
from schemalab.schema.validation import Problem, SchemaError, Validator
from schemalab.schema.walk import DEFINITIONS
from schemalab.text import pointer

_MOST_PREDICTIONS = 50
_UNIONS = ("anyOf", "oneOf")
_Fault = tuple[str, str, str]


def predicted(
    findings: Iterable[Finding], schema: Any, value: Any, problems: Sequence[Problem], *, at: str = ""
) -> dict[Problem, Finding]:
    """For each problem that the findings' losses let through, the finding whose loss it takes.

    `at` is the schema's place in the findings' document. Losses are applied one after another, and the one after which
    the problem is gone is to blame.
    """
    losses = [
        (place.removeprefix(at), each) for each in findings for place in each.lost if pointer.is_within(place, at)
    ]
    losses.sort(key=lambda loss: (loss[0] != "", not _is_renamed(*loss)))  # else a lost tag would break its `oneOf`
    if not losses or not problems:
        return {}

    @cache
    def faults_after(count: int) -> frozenset[_Fault] | None:
        try:
            return frozenset(map(_fault, Validator(_weakened(schema, losses[:count])).problems(value)))
        except SchemaError:
            return None

    def is_gone(problem: Problem, count: int) -> bool:
        before, after = faults_after(0) or frozenset(), faults_after(count)
        if after is None or _fault(problem) not in before - after:
            return False
        # A union that still fails may only be described in other words.
        unions = (place for place, keyword, _ in after - before if keyword == "anyOf" or problem.keyword in _UNIONS)
        return not any(_are_nested(place, problem.pointer) for place in unions)

    return {
        problem: losses[bisect_left(range(1, len(losses)), True, key=lambda count: is_gone(problem, count))][1]
        for problem in problems[:_MOST_PREDICTIONS]
        if is_gone(problem, len(losses))
    }


def _fault(problem: Problem) -> _Fault:
    keyword = "anyOf" if problem.keyword == "oneOf" else problem.keyword
    return problem.pointer, keyword, problem.schema_pointer.replace("/oneOf", "/anyOf")


def _are_nested(one: str, other: str) -> bool:
    return pointer.is_within(one, other) or pointer.is_within(other, one)


def _is_renamed(place: str, finding: Finding) -> bool:
    return finding.effect == "changed" and place.endswith("/oneOf")


def _weakened(schema: Any, losses: Sequence[tuple[str, Finding]]) -> Any:
    """Innermost first, so that each pointer still leads to its place."""
    result = json.loads(json.dumps(schema))
    for place, finding in sorted(losses, key=lambda loss: -len(loss[0])):
        if not place:
            return {}
        with suppress(LookupError):
            node, keyword = pointer.lookup(result, pointer.parent(place)), pointer.last(place)
            if _is_renamed(place, finding) and "anyOf" not in node:
                node["anyOf"] = node.pop(keyword)
            elif keyword not in DEFINITIONS:  # which the references that remain still need
                del node[keyword]
    return result
