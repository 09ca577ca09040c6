"""A place in the value that is being built, and the field that stands there."""

from dataclasses import dataclass
from typing import Any

from schemalab.schema.sample.clues import Clues
from schemalab.schema.sample.meanings import Field
from schemalab.schema.sample.shape import Shape

ANY: Any = object()  # in `wanted`: a value must stand here, and any will do
NUMERIC = ("number", "integer")


@dataclass(frozen=True)
class Spot:
    place: str
    field: Field
    clues: Clues
    wanted: Any = ANY
    trail: tuple[str, ...] = ()  # the property names above
    failures: int = 0  # of this place and those above
    repeats: int = 0  # draws that gave a duplicate

    @property
    def recursion(self) -> int:
        return self.trail.count(self.trail[-1]) - 1 if self.trail else 0


def fields_of(shape: Shape, owner: str) -> list[tuple[Field, bool]]:
    """The free text and number fields of an object, each with whether it is a number."""
    members = ((name, shape.member(name)) for name in shape.names[:30])
    return [
        (described(Field(name, owner, tuple(shape.names[:50])), member), member.hinted_type in NUMERIC)
        for name, member in members
        if member.choices is None and member.hinted_type in ("string", None, *NUMERIC)
    ]


def described(about: Field, shape: Shape) -> Field:
    name = about.name or shape.text("title")
    field = Field(name, about.owner, about.siblings, shape.text("format"), shape.text("description"))
    return about if field == about else field  # which has its meaning worked out already
