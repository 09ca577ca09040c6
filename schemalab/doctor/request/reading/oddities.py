"""What stands out in a body. An error that names a kind of thing, and not which one, most likely means that one."""

import re
from collections import Counter, defaultdict
from typing import Any

from schemalab.doctor.request.reading.spots import Spot, plain
from schemalab.text import pointer

_USUAL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_USUAL_PART = re.compile("text|tool_|thinking")
_MAY_BE_EMPTY = ("input", "args", "arguments")  # of a call


def is_empty(value: Any) -> bool:
    return not (value.strip() if isinstance(value, str) else value) and not isinstance(value, int | float)


def _kind_of(place: str) -> str:
    """The same for a field in every turn, or in every tool."""
    return re.sub(r"/\d+(?=/|$)", "/*", place)


def odd_spots(spots: list[Spot]) -> list[Spot]:
    """Those that are empty, are strange as names or parts, or have another type than most of their kind."""
    spots = [spot for spot in spots if spot.area != "schema"]
    types: dict[str, Counter[type]] = defaultdict(Counter)
    for spot in spots:
        types[_kind_of(spot.pointer)][type(spot.value)] += 1
    calling = tuple(f"{spot.pointer}/content" for spot in spots if spot.area == "turn" and " calls " in spot.address)
    excused = {*calling, *(spot.pointer for spot in spots if spot.key in _MAY_BE_EMPTY)}

    def is_odd(spot: Spot) -> bool:
        if is_empty(spot.value):
            return spot.pointer not in excused
        if isinstance(spot.value, str) and plain(spot.key).endswith(("name", "id")):
            return not _USUAL_NAME.fullmatch(spot.value)
        if isinstance(spot.value, str) and spot.key == "arguments":
            return not spot.value.lstrip().startswith("{")
        if spot.path == "turns/*/content/*/type":
            return not _USUAL_PART.search(str(spot.value))
        peers = types[_kind_of(spot.pointer)]
        return peers[type(spot.value)] < max(peers.values())

    return list(filter(is_odd, spots))


def lacking(fields: list[Spot], spots: list[Spot]) -> list[tuple[Spot, Spot]]:
    """Each turn, part or tool that lacks one of `fields` which another of its kind has, with that field."""
    objects = {spot.pointer: spot for spot in spots if isinstance(spot.value, dict) and spot.area != "schema"}
    wanted: dict[tuple[str, ...], dict[str, Spot]] = defaultdict(dict)
    for field in fields:
        if holder := objects.get(pointer.parent(field.pointer)):
            wanted[_tags(holder)].setdefault(field.key, field)
    pairs = ((each, field) for each in objects.values() for field in wanted[_tags(each)].values())
    return [(holder, field) for holder, field in pairs if field.key not in holder.value and not holder.is_untagged_part]


def _tags(spot: Spot) -> tuple[str, ...]:
    return _kind_of(spot.pointer), str(spot.value.get("type")), str(spot.value.get("role"))
