"""A schema that is written as code: its value is JSON Schema, and its lines are the code's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct

from schemalab.text import pointer
from schemalab.text.document.model import Document

_WORDS = {"title", "description", "default", "examples"}


class Span(Struct, frozen=True):
    """Lines count from 1. `text[start:end]` is the piece itself."""

    line: int
    end_line: int
    start: int
    end: int


class Origin(Struct, frozen=True):
    """The declaration that a part of the schema comes from."""

    field: str  # such as `Invoice.taxes`, or `Invoice` for the class itself
    span: Span
    type_span: Span | None = None  # of a field's annotation, or its Zod expression
    file: str = ""  # where it is not in the text: imported code may use classes from other files


class Unknown(Struct, frozen=True):
    """Something that only running the code would tell. The schema leaves it out."""

    line: int
    field: str
    what: str  # such as "the validator check_total"
    is_rule: bool = True  # it may refuse an answer, as a default or a description cannot
    is_type: bool = False  # a blank, which accepts anything, stands in for it
    stops_library: bool = False  # the language's own library throws on it, and gives no schema

    def __str__(self) -> str:
        return f"{self.what} (line {self.line})"


@dataclass(frozen=True, eq=False, kw_only=True)
class Source(Document):
    """`syntax` names the language. `value` is what that language's own library would give for `root`."""

    root: str
    roots: tuple[str, ...] = ()  # all that could be chosen, in the order of the text
    origins: Mapping[str, Origin] = field(default_factory=dict, repr=False)  # by pointer
    unknowns: tuple[Unknown, ...] = ()
    file: str = ""  # that holds the text, where it is known
    uses_helper: bool = True  # it goes through the provider's SDK helper, where there is one

    def origin(self, place: str) -> Origin | None:
        """The innermost declaration that holds a pointer."""
        while place and place not in self.origins:
            place = pointer.parent(place)
        return self.origins.get(place)

    def blank_at(self, place: str) -> Unknown | None:
        """The unknown type that a blank at this pointer stands in for."""
        try:
            schema = pointer.lookup(self.value, place)
        except LookupError:
            return None
        if not (isinstance(schema, dict) and schema.keys() <= _WORDS and (origin := self.origin(place))):
            return None
        return self._types_by_field.get(origin.field)

    @cached_property
    def _types_by_field(self) -> dict[str, Unknown]:
        return {each.field: each for each in self.unknowns if each.is_type}
