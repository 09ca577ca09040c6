"""Writes a changed body back into its script, by changing only the entries that differ."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from schemalab.importers.sdk_code.reading import read_script
from schemalab.importers.sdk_code.script import Script
from schemalab.importers.sdk_code.settling import Settled
from schemalab.text import jsontext, pointer
from schemalab.text.document import DocumentError
from schemalab.wire.sdk.values import Key

_COMMA = re.compile(r"[ \t]*,")
_REST_OF_LINE = re.compile(r"[ \t]*(?:(?:#|//).*)?\n")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class _NotWritten(Exception):
    """What would have to change does not stand in the text as a literal."""


def edited_script(text: str, script: Script, body: dict[str, Any]) -> str | None:
    """None unless the edited script, read again, makes exactly that body."""
    try:
        before = read_script(text, helpers=script.helpers)
        settled = before.requests[script.index].body
        edits = set(_Editor(text, settled, before.is_python).edits(settled.value, body, ""))
        for edit in sorted(edits, reverse=True):
            text = text[: edit.start] + edit.text + text[edit.end :]
        after = read_script(text, helpers=script.helpers).requests[script.index].body
    except (_NotWritten, DocumentError, IndexError):
        return None
    return text if after.value == body and len(after.computed) == len(settled.computed) else None


class _Editor:
    def __init__(self, text: str, settled: Settled, is_python: bool) -> None:
        self._text = text
        self._keys = settled.keys
        self._is_python = is_python
        self._classes = [place for place, each in settled.embedded.items() if each.source.origins]

    def edits(self, old: Any, new: Any, place: str) -> Iterator[_Edit]:
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict) and old:
            yield from self._of_object(old, new, place)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and isinstance(old[0], dict):
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from self.edits(*pair, f"{place}/{index}")
        else:
            key = self._key(place)
            is_shorthand = key.span == key.value_span
            if isinstance(old, list | dict) and self._text[key.value_span.start] not in "[{":
                raise _NotWritten  # a name, which others may use too
            yield _Edit(key.value_span.start, key.value_span.end, f"{key}: " * is_shorthand + self._code(new))

    def _of_object(self, old: dict[str, Any], new: dict[str, Any], place: str) -> Iterator[_Edit]:
        added = [name for name in new if name not in old]
        for name, value in old.items():
            here = pointer.child(place, name)
            if name in new:
                yield from self.edits(value, new[name], here)
            elif twin := next((each for each in added if new[each] == value), None):
                added.remove(twin)
                key = self._key(here)
                spelt = self._name(twin, key) + f": {key}" * (key.span == key.value_span)
                yield _Edit(key.span.start, key.span.end, spelt)
            else:
                yield self._removal(self._key(here))
        if added:
            written = (self._keys.get(pointer.child(place, name)) for name in old if name in new)
            yield self._addition(list(filter(None, written)), {name: new[name] for name in added})

    def _key(self, place: str) -> Key:
        """A class or a Zod schema is never replaced by its JSON: the script may go on to parse with it."""
        if place not in self._keys or any(pointer.is_within(each, place) for each in self._classes):
            raise _NotWritten
        return self._keys[place]

    def _margin(self, key: Key) -> str | None:
        """Of an entry that starts its line."""
        before = self._text[self._text.rfind("\n", 0, key.span.start) + 1 : key.span.start]
        return None if before.strip() else before

    def _removal(self, key: Key) -> _Edit:
        start, end = key.span.start, key.value_span.end
        end = comma.end() if (comma := _COMMA.match(self._text, end)) else end
        if (margin := self._margin(key)) is not None and (rest := _REST_OF_LINE.match(self._text, end)):
            return _Edit(start - len(margin), rest.end(), "")
        return _Edit(start, end + (self._text[end : end + 1] == " "), "")

    def _addition(self, neighbours: list[Key], entries: dict[str, Any]) -> _Edit:
        if not neighbours:
            raise _NotWritten
        last = neighbours[-1]
        margin, sign = self._margin(last), "=" if last.style == "keyword" else ": "
        lead = ", " if margin is None else f",\n{margin}"
        text = "".join(f"{lead}{self._name(name, last)}{sign}{self._code(value)}" for name, value in entries.items())
        return _Edit(last.value_span.end, last.value_span.end, text)

    def _name(self, name: str, beside: Key) -> str:
        return name if name.isidentifier() and self._text[beside.span.start] not in "\"'" else jsontext.compact(name)

    def _code(self, value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self._code(key)}: {self._code(each)}" for key, each in value.items()) + "}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._code, value))}]"
        return repr(value) if self._is_python and not isinstance(value, str) else jsontext.compact(value)
