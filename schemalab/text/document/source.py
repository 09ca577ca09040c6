"""A schema that is written as code: its value is JSON Schema, and its lines are the code's."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from schemalab.text import pointer
from schemalab.text.document.model import Document


@dataclass(frozen=True)
class Span:
    """Lines count from 1. `text[start:end]` is the piece itself."""

    line: int
    end_line: int
    start: int
    end: int


@dataclass(frozen=True)
class Origin:
    """The declaration that a part of the schema comes from."""

    field: str  # such as `Invoice.taxes`, or `Invoice` for the class itself
    span: Span
    type_span: Span | None = None  # of a field's annotation, or its Zod expression
    file: str = ""  # of imported code, whose classes may stand in several


@dataclass(frozen=True)
class Unknown:
    """Something that only running the code would tell. The schema leaves it out."""

    line: int
    field: str
    what: str  # such as "the validator check_total"
    is_rule: bool = True  # it may refuse an answer, as a default or a description cannot

    def __str__(self) -> str:
        return f"{self.what} (line {self.line})"


@dataclass(frozen=True, eq=False, kw_only=True)
class Source(Document):
    """`syntax` names the language. `value` is what that language's own library would give for `root`."""

    root: str
    roots: tuple[str, ...] = ()  # all that could be chosen, in the order of the text
    origins: Mapping[str, Origin] = field(default_factory=dict, repr=False)  # by pointer
    unknowns: tuple[Unknown, ...] = ()

    def origin(self, place: str) -> Origin | None:
        """The innermost declaration that holds a pointer."""
        while place and place not in self.origins:
            place = pointer.parent(place)
        return self.origins.get(place)
