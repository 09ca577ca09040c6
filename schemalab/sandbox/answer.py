"""What the simulated model said, before any format spells it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from schemalab.sandbox.request import CHARACTERS_PER_TOKEN, Call, Request, count_tokens, history_tokens
from schemalab.text import jsontext

Event = dict[str, Any]

_MAX_DELTAS = 400


@dataclass(frozen=True)
class Answer:
    seed: str
    text: str = ""
    reasoning: str = ""
    calls: tuple[Call, ...] = ()
    hit_limit: bool = False
    admits_limit: bool = False  # even where O8 would hide it: an injected fault is some other server's

    def id(self, prefix: str, salt: object = "") -> str:
        return make_id(prefix, f"{self.seed}{salt}")

    @property
    def tokens(self) -> int:
        return sum(map(count_tokens, (self.text, self.reasoning, *(call.arguments for call in self.calls))))

    def within(self, limit: int | None) -> "Answer":
        """Reasoning gives way first, so that a small limit still shows the start of the answer."""
        if limit is None or self.tokens <= limit:
            return self
        text = self.text[: limit * CHARACTERS_PER_TOKEN]
        left = limit - count_tokens(text)
        calls = []
        for call in self.calls:
            if left > 0:
                calls.append(replace(call, arguments=call.arguments[: left * CHARACTERS_PER_TOKEN]))
                left -= count_tokens(calls[-1].arguments)
        cut = text != self.text or tuple(calls) != self.calls
        return Answer(self.seed, text, self.reasoning[: left * CHARACTERS_PER_TOKEN], tuple(calls), cut)


def make_id(prefix: str, source: str) -> str:
    return prefix + hashlib.sha256((prefix + source).encode()).hexdigest()[:32]


def input_tokens(request: Request) -> int:
    described = [[tool.name, tool.description, tool.parameters] for tool in request.functions]
    return history_tokens(request.turns) + count_tokens(jsontext.compact([described, request.format.schema]))


def deltas(text: str) -> Iterator[str]:
    size = max(CHARACTERS_PER_TOKEN, len(text) // _MAX_DELTAS)
    return (text[start : start + size] for start in range(0, len(text), size))


def text_deltas(request: Request, text: str) -> Iterator[str]:
    held_back = request.model.earlier and request.functions  # R5
    return iter([text]) if text and held_back else deltas(text)
