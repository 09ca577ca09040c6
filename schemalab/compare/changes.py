"""What got better or worse since an earlier run."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from schemalab.compare.cases import Case
from schemalab.compare.plan import Cell
from schemalab.conversation.attachments import Attachment
from schemalab.text import folding

Item = TypeVar("Item", bound=Hashable)


class Fingerprint(NamedTuple):
    """Digests by which a case is known again. One is empty where the case lacks that part."""

    name: str
    question: str
    expectation: str

    @staticmethod
    def of(case: Case) -> "Fingerprint":
        expectation = _digest([case.expect, case.calls]) if case.has_expectations else ""
        question = _digest([case.prompt, *map(_identity, case.attachments)])
        return Fingerprint(case.name and _digest(case.name), question, expectation)


class Mark(NamedTuple):
    """All that a later run needs to know of one request. A transport failure leaves none."""

    cell: Cell
    case: Fingerprint
    passed: bool


class Score(NamedTuple):
    passed: int
    requests: int

    @property
    def share(self) -> float:
        return self.passed / self.requests

    def __str__(self) -> str:
        return f"{self.passed} of {self.requests}"


class Change(NamedTuple):
    """`edited` says that the prompt or the expectation is no longer the same, which may be the reason."""

    cell: Cell
    case: Case
    before: Score
    now: Score
    edited: bool

    @property
    def direction(self) -> str:
        difference = self.now.share - self.before.share
        return "better" if difference > 0 else "worse" if difference < 0 else "same"

    def __str__(self) -> str:
        return f"passed {self.before}, now {self.now}{' (the case was edited)' * self.edited}"


def changes_between(earlier: Iterable[Mark], later: Iterable[Mark], cases: Sequence[Case]) -> list[Change]:
    """One for each case and cell that both runs have, the worst first. `cases` are the later run's."""
    before, now = _scores(earlier), _scores(later)
    by_print = {Fingerprint.of(case): case for case in cases}
    cells = _recognise({cell for cell, _ in now}, {cell for cell, _ in before}, _CELL_SIGNS)
    prints = _recognise(by_print, {case for _, case in before}, _CASE_SIGNS)
    changes = [
        Change(cell, by_print[case], before[cells[cell], prints[case]], score, case[1:] != prints[case][1:])
        for (cell, case), score in now.items()
        if cell in cells and case in prints and (cells[cell], prints[case]) in before
    ]
    return sorted(changes, key=lambda change: change.now.share - change.before.share)


# From the surest sign to the weakest. Trying another model is a usual reason to run again.
_CELL_SIGNS: tuple[Callable[[Cell], Hashable], ...] = (
    lambda cell: cell,
    lambda cell: (cell.model, cell.endpoint, cell.mode),
    lambda cell: (cell.model, cell.mode),
    lambda cell: (cell.endpoint, cell.mode),
    lambda cell: cell.mode,
    lambda cell: "the only one left",
)
_CASE_SIGNS: tuple[Callable[[Fingerprint], Hashable], ...] = (
    lambda case: case,
    lambda case: case.name,
    lambda case: (case.question, case.expectation),
    lambda case: case.question,
    lambda case: case.expectation,
)


def _recognise(
    now: Collection[Item], before: Collection[Item], signs: Iterable[Callable[[Item], Hashable]]
) -> dict[Item, Item]:
    """Pairs those that alone share a sign, among the ones that are still unpaired."""
    pairs: dict[Item, Item] = {}
    for sign in signs:
        groups: defaultdict[Hashable, tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
        for side, items in enumerate((set(now).difference(pairs), set(before).difference(pairs.values()))):
            for item in items:
                groups[sign(item)][side].append(item)
        pairs |= {new[0]: old[0] for shared, (new, old) in groups.items() if shared and len(new) == len(old) == 1}
    return pairs


def _scores(marks: Iterable[Mark]) -> dict[tuple[Cell, Fingerprint], Score]:
    results = defaultdict(list)
    for cell, case, passed in marks:
        results[cell, case].append(passed)
    return {key: Score(sum(each), len(each)) for key, each in results.items()}


@lru_cache(maxsize=64)  # every case of a suite may have the same large files
def _identity(attachment: Attachment) -> str:
    """The same whether or not its content has been folded."""
    mark = folding.read_mark(attachment.data)
    digest = mark.digest if mark else folding.digest_of(attachment.content(lambda _: None) or b"")
    return attachment.url or attachment.file_id or digest


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
