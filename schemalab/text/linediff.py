"""Which lines of two texts belong together."""

from collections.abc import Iterator
from typing import NamedTuple


class Stretch(NamedTuple):
    is_same: bool
    old: range
    new: range


def stretches(old: list[str], new: list[str]) -> Iterator[Stretch]:
    """Every line of both, in order. Time and memory grow with the product of the lengths."""
    from rapidfuzz.distance import Indel

    left = right = 0
    for same in Indel.opcodes(_keys(old), _keys(new)).as_matching_blocks():
        if (left, right) != (same.a, same.b):
            yield Stretch(False, range(left, same.a), range(right, same.b))
        left, right = same.a + same.size, same.b + same.size
        if same.size:
            yield Stretch(True, range(same.a, left), range(same.b, right))


def _keys(lines: list[str]) -> list[str]:
    """Indentation and a last comma shift with their neighbours. A closing bracket is known by what it closes."""
    keys, opened = [], []
    for line in lines:
        key = line.strip().rstrip(",")
        if key.endswith(("{", "[")):
            opened.append(key)
        elif key in ("}", "]") and opened:
            key += opened.pop()
        keys.append(key)
    return keys
