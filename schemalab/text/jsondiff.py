"""Which lines of two indented JSON texts belong together: only those of members in the same place."""

from collections.abc import Iterator
from itertools import groupby, zip_longest

from schemalab.text.linediff import Stretch


def json_stretches(old: list[str], new: list[str]) -> Iterator[Stretch]:
    """Every line of both, in order. The texts are laid out by `jsontext.pretty`, and may be cut short."""
    found = (each for each in _pair(_Lines(old), range(len(old)), _Lines(new), range(len(new))) if each.old or each.new)
    for is_same, run in groupby(found, lambda stretch: stretch.is_same):
        parts = list(run)
        if is_same:
            parts = [Stretch(True, _span([part.old for part in parts]), _span([part.new for part in parts]))]
        yield from parts


class _Lines:
    """A member of an object or a list is the range of its lines."""

    def __init__(self, lines: list[str]) -> None:
        self.bare = [line.strip().removesuffix(",") for line in lines]
        self._ends: dict[int, int] = {}
        opened = []
        for index, line in enumerate(self.bare):
            if line.endswith(("{", "[")):
                opened.append(index)
            elif line in ("}", "]") and opened:
                self._ends[opened.pop()] = index + 1
        self._ends |= dict.fromkeys(opened, len(lines))
        self._unclosed = set(opened)

    def inside(self, member: range) -> range:
        return member[1:] if member.start in self._unclosed else member[1:-1]

    def members(self, lines: range) -> list[range]:
        found, start = [], lines.start
        while start < lines.stop:
            found.append(range(start, start := self._ends.get(start, start + 1)))
        return found

    def name(self, member: range) -> str:
        """A member's key, or "" in a list. Providers and fixes write `oneOf` as `anyOf`, which keeps its branches."""
        key, colon, _ = self.bare[member.start].partition('": ')
        return key.replace('"oneOf', '"anyOf') if colon else ""

    def identity(self, member: range) -> str:
        return self.name(member) or "\n".join(self.bare[member.start : member.stop])


def _pair(old: _Lines, left: range, new: _Lines, right: range) -> Iterator[Stretch]:
    """Two members that stand for each other."""
    if min(len(left), len(right)) < 2 or old.bare[left.start][-1:] != new.bare[right.start][-1:]:
        yield Stretch(old.bare[left.start : left.stop] == new.bare[right.start : right.stop], left, right)
        return
    yield Stretch(old.bare[left.start] == new.bare[right.start], left[:1], right[:1])
    inner_left, inner_right = old.inside(left), new.inside(right)
    yield from _members(old, old.members(inner_left), new, new.members(inner_right))
    closing = range(inner_left.stop, left.stop), range(inner_right.stop, right.stop)
    yield Stretch(len(closing[0]) == len(closing[1]), *closing)


def _members(old: _Lines, lefts: list[range], new: _Lines, rights: list[range]) -> Iterator[Stretch]:
    from rapidfuzz.distance import Indel

    edits = Indel.opcodes([old.identity(each) for each in lefts], [new.identity(each) for each in rights])
    left = right = 0
    for same in edits.as_matching_blocks():
        yield from _unmatched(old, lefts[left : same.a], new, rights[right : same.b])
        left, right = same.a + same.size, same.b + same.size
        for before, after in zip(lefts[same.a : left], rights[same.b : right], strict=True):
            yield from _pair(old, before, new, after)


def _unmatched(old: _Lines, gone: list[range], new: _Lines, added: list[range]) -> Iterator[Stretch]:
    """In a list, the edited members pair up in order. In an object, only lone lines stand beside what replaces them."""
    if gone and added and not old.name(gone[0]):
        for before, after in zip_longest(gone, added, fillvalue=range(0)):
            yield from _pair(old, before, new, after)
    elif all(len(member) == 1 for member in gone):
        yield Stretch(False, _span(gone), _span(added))
    else:
        yield from (Stretch(False, _span(gone), range(0)), Stretch(False, range(0), _span(added)))


def _span(members: list[range]) -> range:
    return range(members[0].start, members[-1].stop) if members else range(0)
