"""Finds the parts that can be cut from a request, and what each of them needs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

from schemalab import wire
from schemalab.schema.refs import References
from schemalab.schema.walk import DEFINITIONS, HOLDS_MAP, children, declared_types
from schemalab.shrink.dialogue import FILLER
from schemalab.text import pointer
from schemalab.wire.shapes import as_object, as_text

_UNIONS = ("anyOf", "oneOf", "allOf")
_TEXT_FIELDS = ("content", "text", "output")
_LONG_TEXT = 40


class Outline:
    """A part is a pointer. What is no part, such as a `type` or a tool's name, stays as long as its holder does."""

    def __init__(self, layout: wire.Layout) -> None:
        self.parts: dict[str, None] = {}
        self.names: set[str] = set()  # what the author named, and an error may quote
        self.frames: list[str] = []  # what strict modes demand of every object, so it is cut last
        self.texts: set[str] = set()  # replaced instead of removed
        self.schemas: set[str] = set()
        self.groups: set[str] = set()  # lists and objects that go once they are empty
        self.needs: dict[str, list[str]] = defaultdict(list)
        self.needs_one_of: list[tuple[str, list[str]]] = []
        self.subjects = {each.pointer for each in layout.tools} | {each.pointer for each in layout.outputs}
        self.body, self.schemas_as_text = _with_schemas_opened(layout)
        spec = wire.FORMATS[layout.target.endpoint]
        self._layout, self._coherence = layout, spec.coherence
        self._roots = set(layout.schema_pointers)
        self._fixed = {"/model", layout.turns_place, *spec.token_limits}
        marked = (*self._roots, *self.subjects, *self._fixed, *(tool.name_pointer for tool in layout.tools))
        self._ways = {holder for place in (*marked, layout.spelt(layout.choice_place)) for holder in ancestors(place)}
        self._read_field("", self.body)
        self._read_turns()
        self._read_companions()

    def owner(self, place: str) -> str:
        while place and place not in self.parts:
            place = pointer.parent(place)
        return place

    def _add(self, place: str) -> str:
        self.parts[place] = None
        return place

    def _add_members(self, place: str, members: list[Any], *, never_empty: bool) -> list[str]:
        places = [self._add(f"{place}/{index}") for index in range(len(members))]
        if never_empty and places:
            self.needs_one_of.append((place, places))
        return places

    def _read_field(self, place: str, value: Any) -> None:
        if place in self.subjects:
            self._read_envelope(self._add(place), value)
        elif place in self._ways and value and isinstance(value, dict | list):
            self.groups.add(place)
            for below, member in members_of(place, value):
                self._read_field(below, member)
        elif place and place not in self._fixed:
            self._add(place)

    def _read_envelope(self, place: str, envelope: Any) -> None:
        """A tool or an output format."""
        if place in self._roots:
            self._read_schema(place, envelope)
            return
        for key, value in as_object(envelope).items():
            below = pointer.child(place, key)
            if below in self._roots or below in self._ways:
                self._read_envelope(below, value)
            elif key == "name":
                self.names.add(as_text(value))
            elif key != "type":
                self._add(below)

    def _read_companions(self) -> None:
        layout, choice = self._layout, self._layout.choice
        tools = [tool.pointer for tool in sorted(layout.tools, key=lambda tool: tool.built_in)]
        named = [tool.pointer for tool in layout.tools if choice and choice.name and tool.name == choice.name]
        wants = [(layout.spelt(layout.choice_place), named or tools)]
        for place, other in self._coherence.companions.items():
            wants.append((layout.spelt(place), tools if other == layout.tools_place else [layout.spelt(other)]))
        if self._coherence.calls_need_tools:
            wants += [(call.pointer, tools) for call in wire.Pairing(layout).calls]
        self.needs_one_of += [(at, any_of) for at, any_of in wants if any_of and {at, any_of[0]} <= self.parts.keys()]

    def _read_schema(self, root: str, schema: Any) -> None:
        references = References(schema)
        pending = [(root, schema)]
        for place, node in pending:
            if not isinstance(node, dict):
                continue
            self.schemas.add(place)
            for keyword, value in node.items():
                self._read_keyword(pointer.child(place, keyword), keyword, value, node)
            pending += [(below, sub) for _, below, sub in children(node, place)]
            if target := references.resolve(node.get("$ref"), place[len(root) :]):
                self.needs[self.owner(place)] += _with_earlier_members(root + target[0], len(root))

    def _read_keyword(self, place: str, keyword: str, value: Any, node: dict[str, Any]) -> None:
        types = declared_types(node)
        if keyword == "required" or (keyword == "additionalProperties" and value is False):
            self.frames.append(self._add(place))
            return
        gives_shape = keyword in (*_UNIONS, "enum", "const") and not types
        if not gives_shape and keyword not in ("type", "properties", "items", "$ref", "$anchor", *DEFINITIONS):
            self._add(place)
        if keyword in HOLDS_MAP and isinstance(value, dict):
            self.names.update(value)
            self.parts.update((pointer.child(place, name), None) for name in value)
        elif keyword in (*_UNIONS, "prefixItems", "enum") and isinstance(value, list) and len(value) > 1:
            self._add_members(place, value, never_empty=True)

    def _read_turns(self) -> None:
        layout = self._layout
        if len(as_text(self.body.get(layout.turns_key))) > len(FILLER):
            self.texts.add(self._add(layout.turns_place))
        places = self._add_members(layout.turns_place, layout.turns, never_empty=False)
        for index, turn in enumerate(map(as_object, layout.turns)):
            self._read_turn(places[index], turn)
            if turn.get("type") in self._coherence.signature_marks:
                self._tie(places[index : index + 2])
        for call in wire.Pairing(layout).calls:
            self.names.add(call.id)
            self._tie([call.pointer, call.partner.pointer] if call.partner else [])

    def _read_turn(self, place: str, turn: dict[str, Any]) -> None:
        parts_key = self._layout.parts_key
        for field in (parts_key, "tool_calls"):
            if isinstance(members := turn.get(field), list):
                self.groups.add(f"{place}/{field}")
                never_empty = field == parts_key or not turn.get(parts_key)
                places = self._add_members(f"{place}/{field}", members, never_empty=never_empty)
                self.needs[place] += [at for at, part in zip(places, members, strict=True) if self._is_signed(part)]
        pending = [(place, turn)]
        for at, value in pending:
            if isinstance(value, dict | list) and (value is turn or not self._is_signed(value)):
                pending += members_of(at, value)
            elif len(as_text(value)) > _LONG_TEXT and pointer.last(at) in _TEXT_FIELDS:
                self.texts.add(self._add(at))

    def _is_signed(self, part: Any) -> bool:
        fields = as_object(part)
        return any(mark in fields or mark == fields.get("type") for mark in self._coherence.signature_marks)

    def _tie(self, places: list[str]) -> None:
        for place in places:
            self.needs[place] += places


def members_of(place: str, value: dict[str, Any] | list[Any]) -> Iterator[tuple[str, Any]]:
    pairs: Iterable[tuple[Any, Any]] = value.items() if isinstance(value, dict) else enumerate(value)
    return ((pointer.child(place, key), member) for key, member in pairs)


def _with_schemas_opened(layout: wire.Layout) -> tuple[dict[str, Any], set[str]]:
    """The body with a value in place of each schema that it carries as text, and those places."""
    texts = (place for place in layout.schema_pointers if isinstance(pointer.lookup(layout.body, place), str))
    places = {place for place in texts if isinstance(layout.schema_at(place), dict)}
    body = deepcopy(layout.body) if places else layout.body
    for place in places:
        pointer.lookup(body, pointer.parent(place))[pointer.last(place)] = layout.schema_at(place)
    return body, places


def ancestors(place: str) -> Iterable[str]:
    while place:
        yield (place := pointer.parent(place))


def _with_earlier_members(target: str, root_length: int) -> list[str]:
    """A reference into a list counts from its start."""
    places = [target]
    for place in (target, *ancestors(target)):
        holder, _, index = place.rpartition("/")
        if len(place) > root_length and index.isdecimal() and holder.endswith((*_UNIONS, "prefixItems")):
            places += [f"{holder}/{earlier}" for earlier in range(min(int(index[:9]), 1000))]
    return places
