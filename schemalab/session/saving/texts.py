"""Which fields hold someone's work, as opposed to a setting, and what the pages call them."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import msgspec

from schemalab.conversation.turns import Conversation
from schemalab.text import jsontext, pointer

_PLACES = {
    "server": "Sidebar",
    "output": "Structured output",
    "tools": "Tools",
    "doctor": "Doctor",
    "compare": "Compare",
    "importing": "Import",
}
_TITLES = {
    "system": "system prompt",
    "prompt": "user prompt",
    "text": "tools",
    "schema/text": "schema",
    "schema/name": "schema name",
    "edits": "unsent result",
    "messages": "unsent message",
    "editing": "edit of a turn",
    "saved_results": "saved result",
    "saved_files": "saved result",
    "imported": "imported request",
    "for_schema": "paste for a schema",
    "for_tools": "paste for tools",
    "pasted": "pasted cases",
    "extra": "extra body fields",
    "base_url": "base URL",
    "done": "ticks",
}
# Texts that are picked or worked out. Any other text counts as typed, so that a new field is safe by default.
_NOT_TYPED = {
    *("preset", "rules", "model", "detected_model", "endpoint", "schema/mode", "subject", "provider", "mask"),
    *("last_run", "last_lesson", "attempt", "start", "done", "opened", "page"),
}


def is_tick(path: str) -> bool:
    return _locate(path)[1] == "done"


def typed_text(path: str, value: bytes | None) -> str:
    """What was typed into this field, or ""."""
    name = _locate(path)[1]
    if value is None or name in _NOT_TYPED or not (value.startswith(b'"') or name == "edits"):
        return ""
    decoded = _decoded(value)
    return str(decoded.get("content", "") if isinstance(decoded, dict) else decoded)


def work_in(path: str, value: bytes | None) -> str:
    """What would be lost with this field, as text to show; "" for a setting, or a field that is empty."""
    name = _locate(path)[1]
    if value and name == "done":
        return f"Step {int(pointer.last(path)) + 1}"
    if value and name == "imported":
        return jsontext.pretty(_decoded(value))
    if value and name == "conversation":
        return _transcript(value)
    return "\n".join(filter(None, [typed_text(path, value), *_attached(_decoded(value) if value else None)]))


def erased(old: str, new: str) -> int:
    """How many characters of `old` lie between the start and the end that it shares with `new`."""
    start = _shared_start(old, new)
    return len(old) - start - _shared_start(old[start:][::-1], new[start:][::-1])


def title_of(path: str) -> str:
    name = _locate(path)[1]
    title = _TITLES.get(name, name.replace("_", " "))
    return f"{title} of {pointer.last(path)}" if name in ("saved_results", "saved_files") else title


def place_of(path: str) -> str:
    return _locate(path)[0]


def describe(paths: Iterable[str]) -> str:
    """Such as "Tools: user prompt, tools; Doctor: request"."""
    places = groupby(sorted(paths, key=place_of), place_of)
    return "; ".join(f"{place}: {', '.join(dict.fromkeys(map(title_of, group)))}" for place, group in places)


def _locate(path: str) -> tuple[str, str]:
    """The page or lesson, and the field's name within its draft."""
    section, *steps = pointer.split(path)
    place = _PLACES.get(section, section)
    if section == "lessons":
        exercise, _, lesson = steps[0].partition(" ")
        place, steps = f"Lesson {lesson}", steps[2 if steps[1] == exercise else 1 :]
    return place, "/".join(steps[: 2 if steps[:1] == ["schema"] else 1]) or section


def _shared_start(one: str, other: str) -> int:
    return bisect_left(range(min(len(one), len(other))), True, key=lambda end: one[: end + 1] != other[: end + 1])


def _decoded(value: bytes) -> Any:
    try:
        return msgspec.json.decode(value)
    except msgspec.DecodeError:  # a damaged field is kept as a version, to be read and copied
        return value.decode(errors="replace")


def _attached(value: Any) -> Iterator[str]:
    """A line for each attachment, wherever in a field it stands."""
    if isinstance(value, dict) and value.get("type") == "attachment":
        yield f"Attached: {value.get('name') or value.get('url') or value.get('file_id') or value.get('media_type')}"
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _attached(member)


def _transcript(value: bytes) -> str:
    try:
        branches = msgspec.json.decode(value, type=Conversation).branches
    except msgspec.DecodeError:
        return value.decode(errors="replace")
    lines = []
    for number, turns in enumerate(branches, 1):
        lines += [f"Branch {number}"] if len(branches) > 1 else []
        for turn in turns:
            calls = (f"{call.name} {call.arguments}" for call in turn.calls)
            said = (*(f"[{each.title}]" for each in turn.attachments), turn.text)
            lines += [f"{turn.role}: {text}" for text in (*said, *calls, *(r.content for r in turn.results)) if text]
    return "\n".join(lines)
