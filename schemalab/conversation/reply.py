"""What a server answered, in no endpoint's spelling."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.turns import Call

EventKind = Literal[
    "text", "commentary", "reasoning", "refusal", "call", "arguments", "choice", "stop", "usage", "error", "done"
]
StopKind = Literal[
    "finished",
    "calls",
    "token_limit",
    "refused",  # by the model or by a filter
    "failed",  # the server disowns what it wrote: no call of it may be run
    "unfinished",  # paused, queued or cut short by something other than the token limit
    "unknown",
]
Quirk = Literal[
    "calls_share_a_key",  # a stream gave two calls one index, or none, or one id
    "arguments_as_text",  # in a format that has them as an object
    "arguments_as_object",  # in a format that has them as text
    "think_tags",  # the reasoning stood in the text
]


class Event(Struct, frozen=True, gc=False):
    """One decoded step of a reply. `call` counts the reply's calls from 0; a `call` event's text is the name.

    A `choice` event is a piece of a later choice, which `call` then numbers.
    """

    kind: EventKind
    text: str = ""
    call: int = 0


class Usage(Struct, frozen=True):
    """The same in every format: the input includes what was cached, and the output includes the reasoning."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None  # read from the cache
    cache_write_tokens: int | None = None
    hour_cache_write_tokens: int | None = None  # those of them that are kept for an hour, at a higher price
    charged: float | None = None  # in dollars, where the server says

    def as_json(self) -> dict[str, int | None]:
        cache = {"cached_tokens": self.cached_tokens, "cache_write_tokens": self.cache_write_tokens}
        return {
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "reasoning_tokens": self.reasoning_tokens,
            **{name: count for name, count in cache.items() if count},
        }

    def __str__(self) -> str:
        """Such as "5,003 in (5,000 cached), 80 out (64 reasoning)"."""
        cache = {"cached": self.cached_tokens, "written to the cache": self.cache_write_tokens}
        read = _tokens(self.input_tokens, "in", cache)
        return f"{read}, {_tokens(self.output_tokens, 'out', {'reasoning': self.reasoning_tokens})}"


def _tokens(count: int | None, direction: str, parts: dict[str, int | None]) -> str:
    whole = f"{'?' if count is None else format(count, ',')} {direction}"
    among = ", ".join(f"{part:,} {name}" for name, part in parts.items() if part)
    return f"{whole} ({among})" if among else whole


class Reply(Struct, frozen=True):
    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    calls: tuple[Call, ...] = ()
    stop: str | None = None  # in the server's own word
    usage: Usage | None = None
    error: str | None = None  # the provider's message
    finished: bool = False  # whether the server marked an end
    items: tuple[Any, ...] = ()  # the turn as it must be echoed
    extras: tuple[str, ...] = ()  # what only `items` holds
    stop_kind: StopKind = "unfinished"  # what `stop` means
    stop_detail: str = ""  # what the server adds to it
    commentary: str = ""  # said on the way, and no part of the answer
    others: tuple["Reply", ...] = ()  # the choices after the first; usage counts them all, and stands on the first
    streamed: bool = False
    quirks: frozenset[Quirk] = frozenset()  # what we read past, and other clients may not
    endpoint: Endpoint | None = None  # the format that it came in, if any was recognised

    @property
    def choices(self) -> tuple["Reply", ...]:
        return (self, *self.others)

    @property
    def hit_token_limit(self) -> bool:
        return self.stop_kind == "token_limit"

    @property
    def is_whole(self) -> bool:
        """False where it broke off, or where the server says that it failed or is not finished."""
        return not self.error and self.stop_kind not in ("failed", "unfinished")

    def as_json(self) -> dict[str, Any]:
        commentary = {"commentary": self.commentary} if self.commentary else {}
        choices = {"choices": [replace(each, others=()).as_json() for each in self.choices]} if self.others else {}
        return {
            "text": self.text,
            "reasoning": self.reasoning,
            "calls": [{"id": call.id, "name": call.name, "arguments": call.parsed_arguments()} for call in self.calls],
            "stop": self.stop,
            "usage": self.usage and self.usage.as_json(),
            "error": self.error,
            "refusal": self.refusal or None,
            **commentary,
            **choices,
        }
