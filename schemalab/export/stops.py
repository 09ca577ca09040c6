"""The formats' stop reasons, grouped by what exported code says of them."""

from typing import NamedTuple

from schemalab import wire
from schemalab.conversation.reply import StopKind

_FAULTS: dict[StopKind, str] = {
    "finished": "",
    "calls": "",
    "token_limit": "The answer was cut off at the token limit",
    "refused": "The model or a filter refused",
    "failed": "The server says that the reply failed",
    "unfinished": "The server says that the reply is unfinished",
}


class Stops(NamedTuple):
    fault: str  # empty for a proper end
    words: list[str]


def stop_table() -> list[Stops]:
    return [
        Stops(fault, [word for word, kind in wire.STOP_KINDS.items() if _FAULTS.get(kind) == fault])
        for fault in dict.fromkeys(_FAULTS.values())
    ]
