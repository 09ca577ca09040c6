"""Pairs expected items with those of an answer, each at most once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from schemalab.compare.expectations.mismatch import Path
from schemalab.compare.expectations.spelling import literally, matcher_of
from schemalab.schema import worktime

Fits = Callable[[Any, Any], bool]
Pairs = dict[int, int]  # an expected item's index -> that of its partner


def pair_in_order(wanted: Sequence[Any], got: Sequence[Any], fits: Fits) -> Pairs:
    """Others may stand between them. It ends at the first that has no partner."""
    pairs, rest = {}, enumerate(got)
    for index, item in enumerate(wanted):
        worktime.check()
        if (partner := next((at for at, other in rest if fits(item, other)), None)) is None:
            break
        pairs[index] = partner
    return pairs


def pair_in_any_order(wanted: Sequence[Any], got: Sequence[Any], fits: Fits) -> Pairs:
    """As many pairs as there can be. Taking the first fit would let a loose item use up a strict one's only partner.

    `fits` is asked only about those that have all of an item's plain values, so long lists stay quick.
    """
    having: defaultdict[tuple[Path, Any], set[int]] = defaultdict(set)
    for at, other in enumerate(got):
        for placed in _plain_values(literally(other)):
            having[placed].add(at)
    needs = [sorted((having[placed] for placed in _plain_values(item)), key=len) for item in wanted]
    is_fit = cache(lambda index, at: fits(wanted[index], got[at]))

    def partners(index: int, among: set[int]) -> Iterator[int]:
        worktime.check()
        return (at for at in sorted(among.intersection(*needs[index])) if is_fit(index, at))

    pairing = _Pairing(len(got), partners)
    for index in range(len(wanted)):
        pairing.add(index)
    return pairing.pairs


def _plain_values(expected: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Those that an answer must have exactly, each with its place."""
    if not isinstance(expected, dict | list):
        yield path, expected
    elif not matcher_of(expected):
        for step, member in expected.items() if isinstance(expected, dict) else enumerate(expected):
            yield from _plain_values(member, (*path, step))


class _Pairing:
    def __init__(self, offered: int, partners: Callable[[int, set[int]], Iterator[int]]) -> None:
        self.pairs: Pairs = {}
        self._partners = partners
        self._free = set(range(offered))
        self._holders: dict[int, int] = {}

    def add(self, newcomer: int) -> None:
        """Searches for a chain of items that can each move to another partner, and moves them."""
        reached_from: dict[int, int] = {}
        seekers, unreached = [newcomer], None
        for seeker in seekers:
            if (free := next(self._partners(seeker, self._free), None)) is not None:
                self._move(free, reached_from | {free: seeker})
                return
            unreached = set(self._holders) if unreached is None else unreached
            for taken in self._partners(seeker, unreached):
                unreached.remove(taken)
                reached_from[taken] = seeker
                seekers.append(self._holders[taken])

    def _move(self, free: int, reached_from: dict[int, int]) -> None:
        self._free.remove(free)
        vacant: int | None = free
        while vacant is not None:
            mover = self._holders[vacant] = reached_from[vacant]
            self.pairs[mover], vacant = vacant, self.pairs.get(mover)
