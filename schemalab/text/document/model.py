from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from schemalab.errors import SchemaLabError
from schemalab.text import jsontext, pointer

Syntax = Literal[
    "JSON", "JSON5", "Python", "YAML", "Pydantic", "dataclass", "TypedDict", "Zod 3", "Zod 4", "TypeScript"
]


class DocumentError(SchemaLabError):
    """Text that cannot be read. `line` and `column` count from 1."""

    def __init__(self, cause: str, line: int = 1, column: int = 1) -> None:
        super().__init__(f"line {line}: {cause}")
        self.cause = cause
        self.line = line
        self.column = column


def too_deep(max_depth: int, line: int = 1) -> DocumentError:
    return DocumentError(f"nested deeper than the limit of {max_depth} levels", line)


def too_many_values(limit: int, line: int = 1) -> DocumentError:
    return DocumentError(f"more values than the limit of {limit:,}", line)


@dataclass
class Places:
    """The line of each pointer, and the earlier line of each key that is written twice."""

    lines: dict[str, int] = field(default_factory=dict)
    duplicates: dict[str, int] = field(default_factory=dict)

    def add_key(self, place: str, line: int, key: str, siblings: set[str]) -> None:
        if key in siblings:
            self.duplicates[place] = self.lines[place]
        siblings.add(key)
        self.lines[place] = line


@dataclass(frozen=True, eq=False)
class Document:
    """A value and the text that it came from. Treat `value` as read-only: documents are shared."""

    text: str = field(repr=False)  # for a class it is the whole file, with any key that is written there
    value: Any
    syntax: Syntax
    locate: Callable[[], Places] = field(repr=False)
    may_have_duplicates: bool = True

    @staticmethod
    def of(value: Any) -> "Document":
        """A document for a value that was never text; its lines are those of `jsontext.pretty`."""
        from schemalab.text.document.scan import json_places

        text = jsontext.pretty(value)
        return Document(text, value, "JSON", lambda: json_places(text, value), may_have_duplicates=False)

    @cached_property
    def _places(self) -> Places:
        return self.locate()

    @cached_property
    def source_lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def duplicates(self) -> dict[str, int]:
        """Pointer -> the line of the earlier, overridden occurrence of that key."""
        return self._places.duplicates if self.may_have_duplicates else {}

    def line(self, place: str) -> int:
        """The line of a pointer, from 1; for one that does not exist, the line of its nearest ancestor."""
        lines = self._places.lines
        while place not in lines and len(lines) > 1 and place:
            place = pointer.parent(place)
        return lines.get(place) or lines.get("", 1)
