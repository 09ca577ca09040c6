"""The two ways to guide the sampler: a `Field` makes values up, and `Hints` offer values that are already known.

As they stand here they know nothing but the schema. A caller that knows more passes subclasses.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Self

from schemalab.schema.sample.numbers import Number
from schemalab.schema.sample.shape import Shape

Spend = Callable[[int], bool]  # charges work, and says whether any is left
CERTAIN, LIKELY, POSSIBLE, GUESSED = 30, 20, 10, 2  # how strong a hint is

_FORMATS = {
    "date": "2026-01-0{}",
    "time": "0{}:00:00Z",
    "date-time": "2026-01-0{}T09:00:00Z",
    "duration": "P{}D",
    "ipv4": "192.0.2.{}",
    "ipv6": "2001:db8::{}",
    "json-pointer": "/{}",
    "relative-json-pointer": "0/{}",
    **dict.fromkeys(("email", "idn-email"), "user{}@example.com"),
    **dict.fromkeys(("hostname", "idn-hostname"), "host{}.example.com"),
    **dict.fromkeys(("url", "uri", "iri", "uri-reference", "iri-reference", "uri-template"), "https://example.com/{}"),
}


@dataclass(frozen=True)
class Field:
    """What the schema calls a value. Its text is its own name and a digit, which reads well in any language."""

    name: str = ""
    owner: str = ""  # the name of the object or array that holds it
    siblings: tuple[str, ...] = ()
    format: str = ""
    description: str = ""

    def member(self, shape: Shape, name: str) -> Self:
        return type(self)(name, self.name, tuple(shape.names[:50]))

    def described(self, shape: Shape) -> Self:
        name = self.name or shape.text("title")
        field = replace(self, name=name, format=shape.text("format"), description=shape.text("description"))
        return self if field == self else field  # which may have its meaning worked out already

    @property
    def likely_type(self) -> str:
        """For a schema that gives no sign of one."""
        return "string"

    @property
    def usual_range(self) -> tuple[Number, Number]:
        return 1, 40

    @property
    def examples(self) -> list[str]:
        """Those that the description gives."""
        return []

    @property
    def is_usual_in_items(self) -> bool:
        """Whether a hint for it could as well be meant for an item of a list beside it."""
        return False

    def text(self, rng: Random) -> str:
        if self.format == "uuid":
            return str(uuid.UUID(int=rng.getrandbits(128), version=4))
        digit = rng.randint(1, 9)
        return _FORMATS[self.format].format(digit) if self.format in _FORMATS else f"{self.name[:30] or 'text'} {digit}"

    def padding(self, text: str, rng: Random) -> str:
        """What to repeat after a text that is too short."""
        return text

    def key(self, rng: Random) -> str:
        """For a property that the schema does not name."""
        return f"key{rng.randint(1, 9)}"

    def computed(self, siblings: dict[str, Any]) -> Number | None:
        """Its value, where that follows from the rest of its object."""
        return None


@dataclass(frozen=True)
class Hint:
    value: Any
    strength: float


class Hints:
    """What is known about one part of the value."""

    @property
    def is_blank(self) -> bool:
        return True

    @property
    def has_facts(self) -> bool:
        """Whether there are particular values, and so less call to make up optional ones."""
        return False

    def afresh(self, spend: Spend) -> "Hints":
        """For a new attempt, with none taken yet."""
        return self

    def best(self, field: Field, shape: Shape, kind: str, *, take: bool = False) -> Hint | None:
        """A value that the shape admits. One that is taken is not offered again."""
        return None

    def listed(self, field: Field, item: Shape, *, is_recursive: bool) -> tuple[list[Any] | None, list["Hints"]]:
        """The items of an array as values, or else as hints for each."""
        return None, []
