"""The parts that can be cut from a request, and the coherent request that any choice of them makes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from schemalab.schema.refs import References
from schemalab.schema.walk import DEFINITIONS, HOLDS_MAP, children, declared_types
from schemalab.text import pointer
from schemalab.wire.shapes import as_object, as_objects, as_text

TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
FILLER = "Hi"

_HISTORIES = ("messages", "input")
_ENVELOPES = ("response_format", "text", "output_config", "output_format", "json_schema", "format", "function")
_SCHEMA_FIELDS = ("schema", "parameters", "input_schema")
_UNIONS = ("anyOf", "oneOf", "allOf")
_LONG_TEXT = 40


class Parts:
    """A part is a pointer. What is no part, such as a `type` or a tool's name, stays as long as its holder does."""

    def __init__(self, body: dict[str, Any]) -> None:
        self.body = body
        self.names: set[str] = set()  # what the author named, and an error may quote
        self.frames: list[str] = []  # what strict modes demand of every object, so it is cut last
        self._parts: dict[str, None] = {}
        self._texts: set[str] = set()  # replaced instead of removed
        self._schemas: set[str] = set()
        self._needs: dict[str, list[str]] = defaultdict(list)
        self._never_empty: dict[str, list[str]] = {}
        for field, value in body.items():
            self._read_field(field, value)
        self._holders = {holder for place in self._parts for holder in _ancestors(place)} | self._schemas
        self._holders.update(holder for place in self._schemas for holder in _ancestors(place))

    @property
    def ordered(self) -> list[str]:
        """Tools and schemas from the top down, then the rest: a search cuts from the end."""
        frames = set(self.frames)

        def rank(place: str) -> tuple[bool, int]:
            return pointer.split(place)[0] not in ("tools", *_ENVELOPES), place.count("/")

        return sorted((place for place in self._parts if place not in frames), key=rank)

    def close(self, chosen: Iterable[str]) -> set[str]:
        """The chosen parts and all that they need: holders, definitions, and the other half of a call."""
        kept: set[str] = set()
        pending = ["", *chosen]
        while pending:
            while pending:
                if (place := pending.pop()) not in kept:
                    kept.add(place)
                    pending += [self._owner(pointer.parent(place)), *map(self._owner, self._needs.get(place, ()))]
            emptied = (
                members[0]
                for holder, members in self._never_empty.items()
                if self._owner(holder) in kept and kept.isdisjoint(members)
            )
            pending = list(emptied)
        return kept

    def build(self, chosen: Iterable[str], frames: Iterable[str]) -> dict[str, Any]:
        """The request with the chosen parts, and with those of `frames` whose holders are left."""
        body: dict[str, Any] = self._copy(self.body, "", self.close(chosen) | set(frames))
        if self.body.get("tools") and not body.get("tools"):
            body = {key: value for key, value in body.items() if key not in ("tool_choice", "parallel_tool_calls")}
        for field in _HISTORIES:
            if isinstance(body.get(field), list):
                body[field] = _as_dialogue(body[field], self.body[field])
        return body

    def _owner(self, place: str) -> str:
        while place and place not in self._parts:
            place = pointer.parent(place)
        return place

    def _copy(self, value: Any, place: str, kept: set[str]) -> Any:
        if place not in self._holders:
            return value
        members = value.items() if isinstance(value, dict) else enumerate(value)
        copy: dict[Any, Any] = {}
        for key, member in members:
            below = pointer.child(place, key)
            if below in kept or below not in self._parts:
                copy[key] = self._copy(member, below, kept)
                if key in ("tools", "tool_calls", *DEFINITIONS) and member and not copy[key]:
                    del copy[key]
            elif below in self._texts:
                copy[key] = FILLER
        if place in self._schemas and isinstance(copy.get("required"), list):
            gone = as_object(value.get("properties")).keys() - as_object(copy.get("properties")).keys()
            copy["required"] = [name for name in copy["required"] if not (isinstance(name, str) and name in gone)]
        return copy if isinstance(value, dict) else list(copy.values())

    def _add(self, place: str) -> str:
        self._parts[place] = None
        return place

    def _add_members(self, place: str, members: list[Any], *, never_empty: bool) -> list[str]:
        places = [self._add(f"{place}/{index}") for index in range(len(members))]
        if never_empty and places:
            self._never_empty[place] = places
        return places

    def _read_field(self, field: str, value: Any) -> None:
        place = pointer.child("", field)
        if field in _HISTORIES:
            self._read_history(place, value)
        elif field == "tools" and isinstance(value, list) and value:
            self._read_tools(value)
        elif field != "model" and field not in TOKEN_LIMITS:
            self._add(place)
            if field in _ENVELOPES:
                self._read_envelope(place, value)
            elif field == "stream_options":
                self._needs[place].append("/stream")

    def _read_tools(self, tools: list[Any]) -> None:
        choice = as_object(self.body.get("tool_choice"))
        chosen = as_text(as_object(choice.get("function", choice)).get("name"))
        for place, tool in zip(self._add_members("/tools", tools, never_empty=False), tools, strict=True):
            self._read_envelope(place, tool)
            if chosen and as_object(as_object(tool).get("function", tool)).get("name") == chosen:
                self._needs["/tool_choice"].append(place)

    def _read_envelope(self, place: str, envelope: Any) -> None:
        for key, value in as_object(envelope).items():
            below = pointer.child(place, key)
            if key in _SCHEMA_FIELDS:
                self._read_schema(below, value)
            elif key in _ENVELOPES:
                self._read_envelope(below, value)
            elif key == "name":
                self.names.add(as_text(value))
            elif key != "type":
                self._add(below)

    def _read_schema(self, root: str, schema: Any) -> None:
        references = References(schema)
        pending = [(root, schema)]
        for place, node in pending:
            if not isinstance(node, dict):
                continue
            self._schemas.add(place)
            for keyword, value in node.items():
                self._read_keyword(pointer.child(place, keyword), keyword, value, node)
            pending += [(below, sub) for _, below, sub in children(node, place)]
            if target := references.resolve(node.get("$ref"), place[len(root) :]):
                self._needs[self._owner(place)] += _with_earlier_members(root + target[0], len(root))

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
            self._parts.update((pointer.child(place, name), None) for name in value)
        elif keyword in (*_UNIONS, "prefixItems", "enum") and isinstance(value, list) and len(value) > 1:
            self._add_members(place, value, never_empty=True)

    def _read_history(self, place: str, history: Any) -> None:
        if not isinstance(history, list):
            if isinstance(history, str) and len(history) > len(FILLER):
                self._texts.add(self._add(place))
            return
        by_id: dict[str, list[str]] = defaultdict(list)
        places = self._add_members(place, history, never_empty=False)
        for index, (here, item) in enumerate(zip(places, history, strict=True)):
            for below, piece in [(here, as_object(item)), *self._read_message(here, as_object(item))]:
                call_id = as_text(piece.get("tool_call_id") or piece.get("tool_use_id") or piece.get("call_id"))
                if call_id := call_id or as_text(piece.get("id")):
                    by_id[call_id].append(below)
                for key in ("content", "text", "output"):
                    if len(as_text(piece.get(key))) > _LONG_TEXT:
                        self._texts.add(self._add(f"{below}/{key}"))
            if as_object(item).get("type") == "reasoning":
                self._tie(places[index : index + 2])
        self.names.update(by_id)
        for halves in by_id.values():
            # Some servers use one id in every round, so halves are tied in twos.
            for start in range(0, len(halves), 2):
                self._tie(halves[start : start + 2])

    def _read_message(self, place: str, message: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        pieces: list[tuple[str, dict[str, Any]]] = []
        for field in ("content", "tool_calls"):
            if isinstance(members := message.get(field), list):
                never_empty = field == "content" or not message.get("content")
                places = self._add_members(f"{place}/{field}", members, never_empty=never_empty)
                pieces += zip(places, map(as_object, members), strict=True)
        # Thinking, or the first call of a turn, holds a signature that the rest of the turn depends on.
        signed = [at for at, piece in pieces if "extra_content" in piece or "thinking" in as_text(piece.get("type"))]
        self._needs[place] += signed
        return pieces

    def _tie(self, places: list[str]) -> None:
        for place in places:
            self._needs[place] += places


def _ancestors(place: str) -> Iterable[str]:
    while place:
        yield (place := pointer.parent(place))


def _with_earlier_members(target: str, root_length: int) -> list[str]:
    """A reference into a list counts from its start."""
    places = [target]
    for place in (target, *_ancestors(target)):
        holder, _, index = place.rpartition("/")
        if len(place) > root_length and index.isdecimal() and holder.endswith((*_UNIONS, "prefixItems")):
            places += [f"{holder}/{earlier}" for earlier in range(min(int(index[:9]), 1000))]
    return places


def _as_dialogue(kept: list[Any], original: list[Any]) -> list[Any]:
    """Opens and ends on the user's side, as far as the original did."""
    if kept == original:
        return kept
    filler = {"role": "user", "content": FILLER}
    start = next((at for at, item in enumerate(kept) if _side(item) != "system"), len(kept))
    sides = [side for side in map(_side, as_objects(original)) if side != "system"]
    if not kept or (sides[:1] == ["user"] and (start == len(kept) or _side(kept[start]) != "user")):
        kept = [*kept[:start], filler, *kept[start:]]
    return [*kept, filler] if _side(kept[-1]) == "assistant" and sides[-1:] != ["assistant"] else kept


def _side(item: Any) -> str:
    role = as_text(as_object(item).get("role"))
    return "system" if role == "developer" else role
