"""Pairs expected items with those of an answer, each at most once."""

from collections.abc import Callable, Sequence
from typing import Any

from schemalab.schema import worktime

Fits = Callable[[Any, Any], bool]
Pairs = dict[int, int]  # an expected item's index -> that of its partner


def pair_in_order(wanted: Sequence[Any], got: Sequence[Any], fits: Fits) -> Pairs:
    """Others may stand between them. One that has no partner is passed over."""
    pairs, start = {}, 0
    for index, item in enumerate(wanted):
        worktime.check()
        partner = next((at for at in range(start, len(got)) if fits(item, got[at])), None)
        if partner is not None:
            pairs[index], start = partner, partner + 1
    return pairs


def pair_in_any_order(wanted: Sequence[Any], got: Sequence[Any], fits: Fits) -> Pairs:
    """As many pairs as there can be. Taking the first fit would let a loose item use up a strict one's only partner."""
    options: list[list[int]] = []
    pairs: Pairs = {}
    for index, item in enumerate(wanted):
        worktime.check()
        options.append([at for at, other in enumerate(got) if fits(item, other)])
        _make_room(index, options, pairs)
    return pairs


def _make_room(newcomer: int, options: list[list[int]], pairs: Pairs) -> None:
    """Searches for a chain of items that can each move to another partner, and moves them."""
    holders = {partner: index for index, partner in pairs.items()}
    reached_from: dict[int, int] = {}
    seekers = [newcomer]
    for seeker in seekers:
        for partner in options[seeker]:
            if partner in reached_from:
                continue
            reached_from[partner] = seeker
            if partner in holders:
                seekers.append(holders[partner])
                continue
            free: int | None = partner
            while free is not None:
                mover = reached_from[free]
                pairs[mover], free = free, pairs.get(mover)
            return
