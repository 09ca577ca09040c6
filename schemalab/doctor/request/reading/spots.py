"""Everything in a body that an error could name, each with an address that is the same in all formats.

An address is the spot's path in lower case without underscores, with `*` for an index and then `=value` for a scalar:
`turns/*/content/*/type=imageurl`. It starts with `turns`, `tools`, `choice`, `output` or `schema` wherever the format
keeps those. A turn's address describes it: `turn role=assistant after=user calls several last has=role `,
with `results` in place of `calls` where it has those.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from schemalab.schema.walk import walk
from schemalab.text import jsontext, pointer
from schemalab.wire import Layout
from schemalab.wire.shapes import as_object, as_text

_USERS_DATA = frozenset({"input", "args", "arguments", "response", "json"})  # of a call or a result
_TAGS = ("type", "name", "id")
_LONGEST_VALUE = 100


@dataclass(frozen=True, eq=False)
class Spot:
    pointer: str
    value: Any
    address: str

    @property
    def key(self) -> str:
        return pointer.last(self.pointer)

    @property
    def path(self) -> str:
        return self.address.partition("=")[0]

    @property
    def area(self) -> str:
        return re.split("[/= ]", self.address, maxsplit=1)[0]

    @property
    def is_untagged_part(self) -> bool:
        """Such a part says what it is by which field it has."""
        return self.area in ("turns", "tools") and self.key.isdecimal() and self.value.keys().isdisjoint(_TAGS)

    @property
    def is_keyword(self) -> bool:
        return self.area == "schema" and self.address != "schema" and not self.address.startswith("schema/*")


def plain(name: str) -> str:
    """The same for `tool_choice`, `toolChoice` and "tool choice"."""
    return re.sub(r"[_\s-]", "", name.lower())


def spots_in(layout: Layout) -> list[Spot]:
    """In the body's order."""
    areas = {layout.turns_place: "turns", layout.tools_place: "tools", layout.spelt(layout.choice_place): "choice"}
    areas |= {found.pointer: "output" for found in layout.outputs}
    schemas, turns = set(layout.schema_pointers), dict(_turn_addresses(layout))

    def below(value: Any, place: str, path: str) -> Iterator[Spot]:
        members = enumerate(value) if isinstance(value, list) else as_object(value).items()
        for key, member in members:
            at = pointer.child(place, key)
            own = areas.get(at) or f"{path}/{'*' if isinstance(key, int) else plain(key)}".removeprefix("/")
            yield Spot(at, member, turns.get(at) or own + _said(member))
            if at in schemas:
                yield from _keywords(member, at)
            elif not (path.startswith("turns/") and key in _USERS_DATA):
                yield from below(member, at, own)

    return list(below(layout.body, "", ""))


def _said(value: Any) -> str:
    if isinstance(value, dict | list):
        return ""
    return f"={plain(value[:_LONGEST_VALUE] if isinstance(value, str) else jsontext.compact(value))}"


def _keywords(schema: Any, root: str) -> Iterator[Spot]:
    for place, node in walk(schema, root):
        if place != root:
            yield Spot(place, node, "schema/*")
        for keyword, value in as_object(node).items():
            yield Spot(pointer.child(place, keyword), value, f"schema/{plain(keyword)}{_said(value)}")


def _turn_addresses(layout: Layout) -> Iterator[tuple[str, str]]:
    turns, before = layout.members(layout.body, layout.turns_key), ""
    for place, turn in turns:
        role = plain(as_text(turn.get("role") or turn.get("type")))
        are_calls = [half.is_call for half in layout.halves(turn, place)]
        calls = ("results " if are_calls else "", "calls ", "calls several ")[min(sum(are_calls), 2)]
        last = "last " if turn is turns[-1][1] else ""
        keys = ",".join(plain(key) for key, value in turn.items() if value)
        yield place, f"turn role={role} after={before} {calls}{last}has={keys} "
        before = role
