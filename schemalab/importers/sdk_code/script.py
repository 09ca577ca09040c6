"""What is known of a request that was read out of a script, beyond its body."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from schemalab.providers import Target
from schemalab.text.document import Source

Role = Literal["output", "tool"]


class Helped(Protocol):
    """A schema as an SDK's helper writes it."""

    @property
    def value(self) -> Any: ...

    def written_pointer(self, place: str) -> str: ...


Helpers = Callable[[Target, Source, Role], Helped | None]


def no_helpers(*_: object) -> None:
    """Enough for a reader that asks only where a request goes."""


class Embedded(NamedTuple):
    """A schema in the body that a class, a Zod schema or a helper made."""

    source: Source
    helped: Helped | None = None


class Computed(NamedTuple):
    """A placeholder in a body. With `is_gap`, `pointer` is an object or a list that may hold more than it shows."""

    pointer: str
    line: int
    text: str
    is_gap: bool = False
    is_text: bool = False

    def __str__(self) -> str:
        return f"{'more of ' if self.is_gap else ''}{self.pointer or 'the request'} (line {self.line})"


class CallSite(NamedTuple):
    method: str  # such as `chat.completions.create`
    line: int
    end_line: int

    def __str__(self) -> str:
        return f"{self.method} on line {self.line}"


@dataclass(frozen=True)
class Script:
    calls: tuple[CallSite, ...]  # all that the text has
    index: int  # of the one that makes this request
    computed: tuple[Computed, ...]
    embedded: Mapping[str, Embedded] = field(repr=False)  # by pointer
    helpers: Helpers = field(repr=False)

    @property
    def call(self) -> CallSite:
        return self.calls[self.index]

    @property
    def which_call(self) -> str:
        others = ", ".join(str(each.line) for index, each in enumerate(self.calls) if index != self.index)
        rest = f"; the script has {'another on line' if len(self.calls) == 2 else 'others on lines'} {others}"
        return f"This is the request of {self.call}{rest if others else ''}."

    @property
    def summary(self) -> str:
        unjudged = f" Computed at run time, and so not judged: {self.what_is_computed}."
        return self.which_call + unjudged * bool(self.computed)

    @property
    def why_unsendable(self) -> str:
        return (
            f"This request has placeholders, so it cannot be sent: the script computes {self.what_is_computed} "
            "at run time. Write values in their place, or record the real request with schemalab watch."
        )

    def as_json(self, body: dict[str, Any]) -> dict[str, Any]:
        return {
            "call": self.index + 1,
            "calls": [{"method": each.method, "line": each.line} for each in self.calls],
            "placeholders": [{"pointer": each.pointer, "line": each.line, "text": each.text} for each in self.computed],
            "body": body,
        }

    @property
    def what_is_computed(self) -> str:
        """Empty where the whole request is known."""
        places = list(dict.fromkeys(map(str, self.computed)))
        return ", ".join(places[:8]) + (f" and {len(places) - 8} more" if len(places) > 8 else "")
