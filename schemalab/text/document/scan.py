"""Finds the line of every path in text that has already parsed as JSON or JSON5."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from schemalab.text import pointer
from schemalab.text.document.model import Places

TOKEN = re.compile(
    r"""("[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|[^\s\ufeff{}\[\],:"'/]+)(\s*:)?"""
    r"""|[{}\[\]:]|//[^\n]*|/\*.*?\*/""",
    re.DOTALL,
)
_CONTAINERS = (dict, list, tuple)
_TO_COMMAS = bytes.maketrans(b"{[", b",,")
_ALL_BUT_MARKS = bytes(range(256)).translate(None, b',\n"')


@dataclass(slots=True)
class _Container:
    place: str
    is_object: bool
    length: int = 0
    keys: set[str] = field(default_factory=set)


def json_places(text: str, value: Any) -> Places:
    """For plain JSON without duplicate keys, where members stand in the text in the order that `value` has them."""
    first = 1 + text.count("\n", 0, len(text) - len(text.lstrip()))
    places = Places({"": first})
    if "\n" in (text := text.strip()) and isinstance(value, dict | list):
        _number_members(value, "", _member_lines(text, first), places.lines)
    return places


def _member_lines(text: str, first: int) -> Iterator[int]:
    """With the strings gone, a member starts after each opening bracket and each comma."""
    data = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    data = data.translate(_TO_COMMAS, b" \t")
    # Each mark moves down to the line of its member.
    data = re.sub(rb",(\n+)", rb"\1,", data) if b",\n\n" in data else data.replace(b",\n", b"\n,")
    data = data.translate(None, _ALL_BUT_MARKS).replace(b'""', b"")  # which leaves only the strings with a mark in them
    lines = accumulate(map(len, b"".join(data.split(b'"')[::2]).split(b",")), initial=first)
    next(lines)
    return lines


def _number_members(value: Any, place: str, lines: Iterator[int], numbered: dict[str, int]) -> None:
    if not value:
        next(lines)
    escapes = isinstance(value, dict) and ("/" in (keys := "".join(value)) or "~" in keys)
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        numbered[below := pointer.child(place, key) if escapes else f"{place}/{key}"] = next(lines)
        if type(member) is not str and isinstance(member, _CONTAINERS):
            _number_members(member, below, lines, numbered)


def scan_places(text: str) -> Places:
    """For any JSON or JSON5. Several times slower."""
    places = Places()
    stack: list[_Container] = []
    keyed: str | None = None  # the place of a key whose value has not come yet
    line, counted = 1, 0
    for match in TOKEN.finditer(text):
        first = text[start := match.start()]
        if first in "/:":
            continue
        if first in "}]":
            stack.pop()
            continue
        if keyed is not None:
            place, keyed = keyed, None
        else:
            line += text.count("\n", counted, start)
            counted = start
            if not stack:
                place = ""
            elif (top := stack[-1]).is_object:
                key = _key(match[1])
                keyed = pointer.child(top.place, key)
                places.add_key(keyed, line, key, top.keys)
                continue
            else:
                place = f"{top.place}/{top.length}"
                top.length += 1
            places.lines[place] = line
        if first in "{[":
            stack.append(_Container(place, first == "{"))
    return places


def _key(token: str) -> str:
    if "\\" not in token:
        return token[1:-1] if token[0] in "\"'" else token
    try:
        return str(json.loads(token))
    except ValueError:
        import pyjson5

        return str(next(iter(pyjson5.decode(f"{{{token}:0}}"))))
