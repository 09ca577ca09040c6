"""Finds the line of every path in text that has already parsed as JSON or JSON5."""

import json
import re
from dataclasses import dataclass, field

from schemalab import pointer
from schemalab.document.model import Places

TOKEN = re.compile(
    r"""("[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|[^\s\ufeff{}\[\],:"'/]+)(\s*:)?"""
    r"""|[{}\[\]:]|//[^\n]*|/\*.*?\*/""",
    re.DOTALL,
)


@dataclass(slots=True)
class _Container:
    place: str
    is_object: bool
    length: int = 0
    keys: set[str] = field(default_factory=set)


def scan_places(text: str) -> Places:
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
