"""A Zod schema as data. As in Zod itself identity matters: one that is met twice may become a reference."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from schemalab.text.document import Origin

Version = Literal[3, 4]


class Check(NamedTuple):
    """A keyword such as `minimum`, `min` or `max` for a length, or a string's `format` with its options."""

    name: str
    value: Any = None
    options: Mapping[str, Any] = {}


class Member(NamedTuple):
    schema: Callable[[], "Zod"]  # a getter may mention the object that holds it
    origin: Origin


@dataclass(eq=False)
class Zod:
    """`kind` is the function or method that made it, such as `string`, `object` or `optional`."""

    kind: str
    parts: tuple["Zod", ...] = ()  # what it wraps, its items or options, or a record's key and value
    values: tuple[Any, ...] = ()  # of a literal or an enum; a default, where it is known
    checks: tuple[Check, ...] = ()
    members: Mapping[str, Member] = field(default_factory=dict)
    rest: "Zod | None" = None  # for other keys, or further items
    mode: str = ""  # `strict` or `loose` objects, `partial` or `loose` records, `exclusive` unions, `native` enums
    later: Callable[[], "Zod"] | None = None  # of `lazy`
    meta: Mapping[str, Any] = field(default_factory=dict)
    parent: "Zod | None" = None  # what it is a copy of, with a check or words added
    origin: Origin | None = None  # where it has a name

    def derived(self, **changes: Any) -> "Zod":
        meta = {key: value for key, value in self.meta.items() if key != "id"}
        return replace(replace(self, meta=meta, parent=self, origin=None), **changes)

    def checked(self, *checks: Check) -> "Zod":
        return self.derived(checks=(*self.checks, *checks))

    @property
    def inner(self) -> "Zod":
        return self.later() if self.later else self.parts[0]
