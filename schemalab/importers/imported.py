"""What every tool importer produces."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from schemalab import limits
from schemalab.text import jsontext
from schemalab.text.document import DocumentError
from schemalab.text.plural import count

_LEGAL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")  # what every provider takes
_MOST_NOTES = 50


@dataclass(frozen=True)
class Imported:
    tools: list[dict[str, Any]]  # each {name, description, parameters}
    kind: str  # what was recognised, in words
    notes: tuple[str, ...] = ()  # what was skipped or guessed


class Names:
    """Hands out names that are legal and unique."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def take(self, wish: str) -> str:
        stem = name = wish if _LEGAL_NAME.fullmatch(wish) else _legalised(wish)
        while name in self._taken:
            self._repeats[stem] += 1
            suffix = f"_{self._repeats[stem] + 1}"
            name = stem[: 64 - len(suffix)] + suffix
        self._taken.add(name)
        return name


def collect(kind: str, found: Iterable[tuple[str, str, Any]], notes: list[str]) -> Imported:
    """Takes (name, description, parameters) until the list would be too large to open."""
    names, room = Names(), limits.SCHEMA_BYTES
    tools: list[dict[str, Any]] = []
    for wish, description, parameters in found:
        tool = {"name": names.take(wish), "description": description, "parameters": parameters}
        if jsontext.measure(tool)[0] >= limits.SCHEMA_DEPTH:
            notes.append(f"{wish} is left out: it is nested deeper than the limit of {limits.SCHEMA_DEPTH} levels.")
            continue
        room -= len(jsontext.pretty([tool]).encode())
        if room < 0:
            limit = limits.describe_size(limits.SCHEMA_BYTES)
            notes.insert(0, f"{wish} and all after it are left out: a tool list has a limit of {limit}.")
            break
        if tool["name"] != wish:
            notes.append(f"{jsontext.excerpt(wish)} is named {tool['name']}, since names must be plain and unique.")
        tools.append(tool)
    notes = list(dict.fromkeys(notes))
    if not tools:
        raise DocumentError(" ".join([f"this reads as {kind}, but there is no tool to take from it.", *notes[:3]]))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"And {count(len(notes) - _MOST_NOTES, 'more note')}."]
    return Imported(tools, kind, tuple(notes))


def object_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _legalised(wish: str) -> str:
    unaccented = "".join(letter for letter in unicodedata.normalize("NFKD", wish) if not unicodedata.combining(letter))
    name = re.sub(r"[^A-Za-z0-9-]+", "_", unaccented).strip("_-")
    return (name if name[:1].isalpha() else f"tool_{name}".rstrip("_"))[:64]
