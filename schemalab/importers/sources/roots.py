"""Which of a module's classes or types is the schema, and which of them a check judges."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from schemalab.text import jsontext
from schemalab.text.document import DocumentError, Span

T = TypeVar("T")

_IGNORED = re.compile(r"[^\n]*(?:#|//) schemalab: ignore\b")
_MOST_WEIGHED = 50
_MOST_NAMED = 12


class NoSchema(DocumentError):
    """Code that can be read, but defines no schema."""


class NoSuchRoot(DocumentError):
    def __init__(self, name: str, roots: Collection[str]) -> None:
        named = ", ".join(list(roots)[:_MOST_NAMED]) + ", …" * (len(roots) > _MOST_NAMED)
        others = f"; it has {named}" if roots else ""
        super().__init__(f"this source has no schema named {jsontext.excerpt(name)}{others}")


def likeliest_root(uses: Mapping[str, Collection[str]], sent: Iterable[str]) -> str:
    """The one that the code sends. Failing that, the largest that no other uses, and of equals the last."""
    if named := [name for name in sent if name in uses]:
        return named[-1]
    used = {other for name, others in uses.items() for other in others if other != name}
    unused = [name for name in uses if name not in used] or list(uses)
    return max(reversed(unused[-_MOST_WEIGHED:]), key=lambda name: len(_reached([name], uses)))


def outermost(
    models: Sequence[T], uses: Mapping[T, Collection[T]], sent: Collection[object], settings: Sequence[T]
) -> list[T]:
    """The models that are sent or that no other uses, in their order. What settings use is settings too."""
    used = _reached([other for each in [*models, *settings] for other in uses.get(each, ()) if other != each], uses)
    chosen = {each for each in models if each not in used or each in sent}
    covered = _reached([*chosen, *settings], uses)
    in_circles = [each for each in models if each not in covered]
    for each in sorted(in_circles, key=lambda each: -len(_reached([each], uses))):
        if each not in covered:
            chosen.add(each)
            covered |= _reached([each], uses)
    return [each for each in models if each in chosen]


def is_ignored(text: str, declaration: Span) -> bool:
    """By a comment on its first line."""
    return bool(_IGNORED.match(text, declaration.start))


def _reached(starts: Iterable[T], uses: Mapping[T, Collection[T]]) -> set[T]:
    reached = {each for each in starts if each in uses}
    pending = list(reached)
    for each in pending:
        new = [other for other in uses[each] if other in uses and other not in reached]
        reached.update(new)
        pending += new
    return reached
