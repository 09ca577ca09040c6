"""Which of a module's classes or types is the schema."""

from collections.abc import Collection, Iterable, Mapping

from schemalab.text import jsontext
from schemalab.text.document import DocumentError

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
    return max(reversed(unused[-_MOST_WEIGHED:]), key=lambda name: _reach(name, uses))


def _reach(name: str, uses: Mapping[str, Collection[str]]) -> int:
    reached, pending = {name}, [name]
    for each in pending:
        new = [other for other in uses[each] if other in uses and other not in reached]
        reached.update(new)
        pending += new
    return len(reached)
