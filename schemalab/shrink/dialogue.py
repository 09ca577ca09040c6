"""Fills the gaps that cuts leave in a conversation."""

from itertools import pairwise
from typing import Any

from schemalab import wire
from schemalab.conversation.task import Task
from schemalab.conversation.turns import Role, Turn
from schemalab.wire.shapes import as_object, as_text

FILLER = "Hi"


class Dialogue:
    """What is left opens and ends on the user's side and takes turns, as far as the original did."""

    def __init__(self, layout: wire.Layout) -> None:
        self._original = layout.turns
        self._user, self._assistant = (_filler(role, layout) for role in ("user", "assistant"))
        self._roles = [role for role in map(_role, self._original) if role != "system"]
        self._alternates = layout.results_are_parts and all(one != other for one, other in pairwise(self._roles))

    def mended(self, kept: list[Any]) -> list[Any]:
        if kept == self._original:
            return kept
        start = next((at for at, turn in enumerate(kept) if _role(turn) != "system"), len(kept))
        if not kept or (self._roles[:1] == ["user"] and (start == len(kept) or _role(kept[start]) != "user")):
            kept = [*kept[:start], self._user, *kept[start:]]
        if _role(kept[-1]) == _role(self._assistant) and self._roles[-1:] != [_role(self._assistant)]:
            kept = [*kept, self._user]
        turns = kept[:1]
        for before, turn in pairwise(kept):
            if self._alternates and _role(before) == _role(turn) != "system":
                turns.append(self._assistant if _role(turn) == "user" else self._user)
            turns.append(turn)
        return turns


def _filler(role: Role, layout: wire.Layout) -> Any:
    return wire.encode(Task((Turn.say(role, FILLER),)), layout.target).body[layout.turns_key][0]


def _role(turn: Any) -> str:
    role = as_text(as_object(turn).get("role"))
    return "system" if role == "developer" else role
