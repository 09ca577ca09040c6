"""Immutable turns and parts, and a conversation's branches."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from schemalab.conversation.attachments import Attachment
from schemalab.conversation.endpoint import Endpoint
from schemalab.text import jsontext

Role = Literal["system", "user", "assistant", "tool"]


def joined_blocks(texts: Iterable[str]) -> str:
    """Two blocks of a prompt are two things, so a line break stands where one would run into the next."""
    pairs = pairwise([*filter(None, texts), ""])
    return "".join(f"{text}\n" if text[-1].strip() and following[:1].strip() else text for text, following in pairs)


class Text(Struct, frozen=True, tag="text"):
    text: str


class Reasoning(Struct, frozen=True, tag="reasoning"):
    text: str


class Call(Struct, frozen=True, tag="call"):
    """`arguments` stays the text that the model wrote: it may not parse, and it must go back unchanged."""

    id: str
    name: str
    arguments: str

    def parsed_arguments(self) -> dict[str, Any] | None:
        try:
            value = jsontext.parse_strict(self.arguments)
        except ValueError:
            return None
        return value if isinstance(value, dict) else None


class Result(Struct, frozen=True, tag="result", omit_defaults=True):
    call_id: str
    content: str
    failed: bool = False
    attachments: tuple[Attachment, ...] = ()


Part = Text | Reasoning | Call | Result | Attachment


class Native(Struct, frozen=True, omit_defaults=True):
    """A turn as its origin spelt it. It goes back there untouched; anywhere else gets the parts alone.

    An imported turn has no `server`, and goes to any server on its endpoint.
    `extras` names what only this form holds, such as a signature.
    """

    endpoint: Endpoint
    items: tuple[Any, ...]
    server: str = ""
    model: str = ""
    extras: tuple[str, ...] = ()
    signed_under: str = ""  # a digest of the system prompt that its thinking was signed under


class Turn(Struct, frozen=True, omit_defaults=True):
    role: Role
    parts: tuple[Part, ...]
    native: Native | None = None
    exchange_id: str = ""  # the exchange that gave an assistant turn
    answer_tool: str = ""  # where the output schema travelled as a tool: a call of this name is the answer
    edited: bool = False  # an assistant turn that the user has changed

    @staticmethod
    def say(role: Role, text: str, attachments: tuple[Attachment, ...] = ()) -> "Turn":
        """Files stand before the text, where the providers advise them."""
        return Turn(role, (*attachments, Text(text)))

    def reworded(self, text: str, attachments: tuple[Attachment, ...]) -> "Turn":
        """Unchanged, it stays in its own spelling. Text that stood before its files still does."""
        if (text, attachments) == (self.text, self.attachments):
            return self
        if self.attachments and isinstance(self.parts[0], Text):
            return Turn(self.role, (Text(text), *attachments))
        return Turn.say(self.role, text, attachments)

    @property
    def text(self) -> str:
        texts = (part.text for part in self.parts if isinstance(part, Text))
        return "".join(texts) if self.role == "assistant" else joined_blocks(texts)  # a citation splits a sentence

    @property
    def reasoning(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Reasoning))

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        """Its own, without those of its results."""
        return tuple(part for part in self.parts if isinstance(part, Attachment))

    @property
    def all_attachments(self) -> tuple[Attachment, ...]:
        return (*(each for result in self.results for each in result.attachments), *self.attachments)

    @property
    def calls(self) -> list[Call]:
        return [part for part in self.parts if isinstance(part, Call)]

    @property
    def results(self) -> list[Result]:
        return [part for part in self.parts if isinstance(part, Result)]


class Conversation(Struct, frozen=True):
    """Every branch that was tried, and the one in view. Only `rewound` loses a reply."""

    branches: tuple[tuple[Turn, ...], ...] = ((),)
    current: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.current < len(self.branches):
            raise ValueError("the current branch does not exist")

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.branches[self.current]

    def extend(self, *turns: Turn) -> "Conversation":
        branches = list(self.branches)
        branches[self.current] += turns
        return replace(self, branches=tuple(branches))

    def follow(self, turns: tuple[Turn, ...]) -> "Conversation":
        """Make `turns` current: it continues the branch that it starts with, else it is a new branch."""
        for index in (self.current, *range(len(self.branches))):
            if self.branches[index] == turns[: len(self.branches[index])]:
                return self.switch(index).extend(*turns[len(self.branches[index]) :])
        return Conversation((*self.branches, turns), len(self.branches))

    def rewound(self, turns: tuple[Turn, ...]) -> "Conversation":
        """With `turns` in place of the current branch."""
        return replace(self, branches=(*self.branches[: self.current], turns, *self.branches[self.current + 1 :]))

    def switch(self, branch: int) -> "Conversation":
        return Conversation(self.branches, branch)
