"""Lenient readers for payloads and pasted requests, where any field may be missing or of the wrong type."""

from collections.abc import Iterable
from typing import Any

from schemalab.conversation.turns import joined_blocks
from schemalab.text import jsontext


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**53 else None


def total(*counts: Any) -> int | None:
    known = [count for count in map(as_count, counts) if count is not None]
    return sum(known) if known else None


def arguments_text(value: Any) -> str:
    """Arguments are text by the formats' rules, but some servers send the object."""
    return value if isinstance(value, str) else "" if value is None else jsontext.compact(value)


def content_text(content: Any) -> str:
    """The text of a message's content, be it a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(as_text(part.get("text")) for part in as_objects(content))


def prompt_text(content: Any) -> str:
    """As `content_text`, for what a user or a tool said. A model's blocks may break off in mid-sentence."""
    if isinstance(content, str):
        return content
    return joined_blocks(as_text(part.get("text")) for part in as_objects(content))


def other_part_kinds(content: Any) -> list[str]:
    """Names the parts of a message that are more than plain text."""
    parts = as_objects(content)
    kinds = [f"{part.get('type')} content" for part in parts if "text" not in part]
    return kinds + ["cache_control" for part in parts if "cache_control" in part]


def without_none(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def values_at(body: dict[str, Any], places: Iterable[str]) -> dict[str, Any]:
    """By pointer, those of the places that hold a value."""
    found = {}
    for place in places:
        value: Any = body
        for name in place.split("/")[1:]:
            value = as_object(value).get(name)
        if value is not None:
            found[place] = value
    return found


def placed(place: str, value: Any) -> dict[str, Any]:
    """The fields of a body that has this value at a pointer. None needs none."""
    fields: dict[str, Any] = {}
    for name in reversed(place.split("/")[1:]) if value is not None else ():
        fields = {name: fields or value}
    return fields


def fields_of(holder: str, names: str) -> str:
    """For `pointers`: several paths that start alike."""
    return "".join(f" {holder}/{name} " for name in names.split())


def pointers(paths: str) -> frozenset[str]:
    """From paths with spaces between them."""
    return frozenset(f"/{path}" for path in paths.split())


def block_types(turns: Any) -> set[str]:
    return {as_text(block.get("type")) for turn in as_objects(turns) for block in as_objects(turn.get("content"))}
