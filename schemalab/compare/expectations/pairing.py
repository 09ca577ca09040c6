"""Pairs expected items with those of an answer, each at most once."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from schemalab.compare.expectations.mismatch import Path
from schemalab.compare.expectations.spelling import as_written, is_number, literally, matcher_of, near_range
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

    `fits` is asked only about those that have all of an item's exact and near values, so long lists stay quick.
    """
    offered = _Index(got)
    is_fit = cache(lambda index, at: fits(wanted[index], got[at]))

    def partners(index: int, among: set[int]) -> Iterator[int]:
        worktime.check()
        needs = sorted(offered.needs(wanted[index]), key=len)
        return (at for at in sorted(among.intersection(*needs)) if is_fit(index, at))

    pairing = _Pairing(len(got), partners)
    for index in range(len(wanted)):
        pairing.add(index)
    return pairing.pairs


def _leaves(expected: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Its plain values and its matchers, each with its place."""
    if (matcher := matcher_of(expected)) == "$equals":
        yield from _leaves(literally(expected[matcher]), path)
    elif matcher or not isinstance(expected, dict | list):
        yield path, expected
    else:
        for step, member in expected.items() if isinstance(expected, dict) else enumerate(expected):
            yield from _leaves(member, (*path, step))


class _Index:
    """An answer's items, by the values that they hold."""

    def __init__(self, got: Sequence[Any]) -> None:
        self._having: defaultdict[Path, dict[Any, set[int]]] = defaultdict(dict)
        self._numbers: defaultdict[Path, list[tuple[float, int]]] = defaultdict(list)
        for at, other in enumerate(got):
            for path, value in _leaves(literally(other)):
                self._having[path].setdefault(value, set()).add(at)
                if is_number(value):
                    self._numbers[path].append((value, at))
        for numbers in self._numbers.values():
            numbers.sort()

    def needs(self, expected: Any) -> Iterator[set[int]]:
        """A partner is in every one of these."""
        for path, leaf in _leaves(expected):
            if not (matcher := matcher_of(leaf)):
                yield self._having[path].get(leaf, set())
            elif matcher == "$near":
                numbers, (least, most) = self._numbers[path], near_range(leaf)
                start = bisect_left(numbers, least, key=lambda each: as_written(each[0]))
                end = bisect_right(numbers, most, key=lambda each: as_written(each[0]))
                yield {at for _, at in numbers[start:end]}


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
