"""What a server answered, in no endpoint's spelling."""

from typing import Any, Literal

from msgspec import Struct

from schemalab.conversation.turns import Call

EventKind = Literal["text", "reasoning", "refusal", "call", "arguments", "stop", "usage", "error", "done"]


class Event(Struct, frozen=True, gc=False):
    """One decoded step of a reply. `call` counts the reply's calls from 0; a `call` event's text is the name."""

    kind: EventKind
    text: str = ""
    call: int = 0


class Usage(Struct, frozen=True):
    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None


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

    @property
    def hit_token_limit(self) -> bool:
        return self.stop in (
            "length",
            "max_tokens",
            "max_output_tokens",
            "model_length",
            "model_context_window_exceeded",
        )

    def as_json(self) -> dict[str, Any]:
        usage = self.usage
        return {
            "text": self.text,
            "reasoning": self.reasoning,
            "calls": [{"id": call.id, "name": call.name, "arguments": call.parsed_arguments()} for call in self.calls],
            "stop": self.stop,
            "usage": usage and {name: getattr(usage, name) for name in usage.__struct_fields__},
            "error": self.error,
            "refusal": self.refusal or None,
        }
