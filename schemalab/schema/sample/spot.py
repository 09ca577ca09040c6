"""A place in the value that is being built, and the field that stands there."""

from dataclasses import dataclass
from typing import Any

from schemalab.schema.sample.guidance import Field, Hints

ANY: Any = object()  # in `wanted`: a value must stand here, and any will do
NUMERIC = ("number", "integer")


@dataclass(frozen=True)
class Spot:
    place: str
    field: Field
    hints: Hints
    wanted: Any = ANY
    trail: tuple[str, ...] = ()  # the property names above
    failures: int = 0  # of this place and those above
    repeats: int = 0  # draws that gave a duplicate

    @property
    def recursion(self) -> int:
        return self.trail.count(self.trail[-1]) - 1 if self.trail else 0
