"""Proof of a loss: a small answer that the received schema allows and the written one forbids."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from schemalab.doctor.finding import Finding
from schemalab.doctor.received import Received
from schemalab.schema import worktime
from schemalab.text import pointer

__all__ = ["Witness", "add_witnesses"]


@dataclass(frozen=True)
class Witness:
    value: Any  # a whole answer
    sentence: str


@worktime.limited()
def add_witnesses(
    schema: Any, received: Received, findings: Iterable[Finding], *, at: str = "", most: int | None = None
) -> dict[Finding, Witness]:
    """A witness for each finding that has one. `at` is the schema's pointer in the document of the findings."""
    losses = [
        finding
        for finding in findings
        if finding.effect != "note" and finding.pointer != at and pointer.is_within(finding.pointer, at)
    ]
    if not losses or not received.changed:
        return {}
    from schemalab.doctor.witness.search import Search

    witnesses: dict[Finding, Witness] = {}
    with suppress(worktime.TooCostlyError):  # those found by then are no less true
        search = Search(schema, received.enforced)
        for finding in _in_turns(losses):
            if len(witnesses) == most:
                break
            lost = [place.removeprefix(at) for place in finding.lost or [finding.pointer]]
            if found := search.find(finding.pointer.removeprefix(at), lost):
                witnesses[finding] = Witness(*found)
    return {finding: witnesses[finding] for finding in losses if finding in witnesses}


def _in_turns(findings: list[Finding]) -> list[Finding]:
    """One of each keyword before the second of any, so that hundreds of one kind do not use up the work."""
    counts: dict[str, int] = {}
    turns = {}
    for finding in findings:
        keyword = finding.pointer.rpartition("/")[2]
        turns[finding] = counts[keyword] = counts.get(keyword, 0) + 1
    return sorted(turns, key=turns.__getitem__)
