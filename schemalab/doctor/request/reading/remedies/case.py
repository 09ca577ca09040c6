"""What every remedy is given and gives back, and the edit that most of them make."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from schemalab.doctor.request.reading.complaint import Complaint
from schemalab.doctor.request.reading.spots import Spot
from schemalab.doctor.request.reading.subject import Subject
from schemalab.text import jsontext, pointer
from schemalab.wire import Layout
from schemalab.wire.body.fields import dotted


class Remedy(NamedTuple):
    advice: str
    change: str
    apply: Callable[[], object]  # gives a better sentence than `change`, if it has one


@dataclass(frozen=True)
class Case:
    layout: Layout
    complaint: Complaint
    subject: Subject
    spots: list[Spot]

    @property
    def spot(self) -> Spot:
        return self.subject.spot

    @property
    def name(self) -> str:
        return f"`{self.spot.key if self.spot.is_keyword else dotted(self.spot.pointer)}`"

    @property
    def alike(self) -> list[Spot]:
        """A server names the first field that it refuses, and would refuse the same in the next turn or tool."""
        if self.subject.is_by_value or self.subject.feature or self.spot.key in ("type", "role"):
            return [each for each in self.spots if each.address == self.spot.address]
        return [each for each in self.spots if each.path == self.spot.path]

    def holder(self, spot: Spot) -> Any:
        return pointer.lookup(self.layout.body, pointer.parent(spot.pointer))


def part_of(spot: Spot) -> str:
    """The pointer of the nearest member of a list that holds the spot."""
    place = spot.pointer
    while place and not pointer.last(place).isdecimal():
        place = pointer.parent(place)
    return place


def set_to(case: Case, value: Any, spots: list[Spot] | None = None) -> Remedy:
    said = jsontext.excerpt(value)
    return rewrite(case, lambda _: value, f"Set it to {said}.", f"Set {case.name} to {said}.", spots or [case.spot])


def rewrite(case: Case, new: Callable[[Any], Any], advice: str, change: str, spots: list[Spot]) -> Remedy:
    def apply() -> None:
        for spot, holder in [(spot, case.holder(spot)) for spot in spots]:
            holder[int(spot.key) if isinstance(holder, list) else spot.key] = new(spot.value)

    return Remedy(advice, change, apply)
