"""Some servers leave reasoning in the content, as a leading <think>...</think>."""

from collections.abc import Callable
from typing import Literal

from schemalab.conversation.reply import EventKind, Quirk

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkTags:
    """Parts reasoning from text, holding back only what may be the start of a tag."""

    def __init__(self, say: Callable[[EventKind, str], None], quirks: set[Quirk]) -> None:
        self._say = say
        self._quirks = quirks
        self._state: Literal["before", "inside", "after", "text"] = "before"
        self._held = ""

    def feed(self, piece: str) -> None:
        if self._state == "text":
            self._say("text", piece)
            return
        text, self._held = self._held + piece, ""
        if self._state == "before":
            start = text.lstrip()
            if start.startswith(_OPEN):
                self._state, text = "inside", start.removeprefix(_OPEN)
                self._quirks.add("think_tags")
            elif _OPEN.startswith(start) and len(text) < 100:
                self._held = text
                return
        if self._state == "inside":
            thought, closed, text = text.partition(_CLOSE)
            if not closed:
                start_of_tag = thought.rfind("<", -len(_CLOSE))
                if start_of_tag >= 0 and _CLOSE.startswith(thought[start_of_tag:]):
                    thought, self._held = thought[:start_of_tag], thought[start_of_tag:]
            self._say("reasoning", thought)
            self._state = "after" if closed else "inside"
        if self._state == "after":
            text = text.lstrip()
        if text:
            self._state = "text"
            self._say("text", text)

    def close(self) -> None:
        self._say("reasoning" if self._state == "inside" else "text", self._held)
        self._held = ""
