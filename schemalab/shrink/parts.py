"""The coherent request that any choice of parts makes."""

from collections.abc import Iterable
from typing import Any

from schemalab import providers, wire
from schemalab.schema.walk import DEFINITIONS
from schemalab.shrink.dialogue import FILLER, Dialogue
from schemalab.shrink.outline import Outline, ancestors
from schemalab.text import jsontext, pointer
from schemalab.wire.shapes import as_object

_PROPERTY_LISTS = ("required", "propertyOrdering", "property_ordering")


class Parts:
    def __init__(self, request: wire.Request) -> None:
        layout = wire.layout_of(request.body, providers.target(providers.GENERIC, "", request.endpoint))
        self._outline = outline = Outline(layout)
        self._dialogue, self._turns_key = Dialogue(layout), layout.turns_key
        self.names, self.frames = outline.names, outline.frames
        inner = (*outline.parts, *outline.schemas)
        self._holders = {holder for place in inner for holder in ancestors(place)} | outline.schemas

    @property
    def ordered(self) -> list[str]:
        """Tools and schemas from the top down, then the rest: a search cuts from the end."""
        frames, subjects = set(self.frames), self._outline.subjects

        def rank(place: str) -> tuple[bool, int]:
            return subjects.isdisjoint((place, *ancestors(place))), place.count("/")

        return sorted((place for place in self._outline.parts if place not in frames), key=rank)

    def close(self, chosen: Iterable[str]) -> set[str]:
        """The chosen parts and all that they need: holders, definitions, and the other half of a call."""
        outline = self._outline
        kept: set[str] = set()
        pending = ["", *chosen]
        while pending:
            while pending:
                if (place := pending.pop()) not in kept:
                    kept.add(place)
                    pending += map(outline.owner, (pointer.parent(place), *outline.needs.get(place, ())))
            pending = [
                members[0]
                for holder, members in outline.needs_one_of
                if outline.owner(holder) in kept and kept.isdisjoint(members)
            ]
        return kept

    def build(self, chosen: Iterable[str], frames: Iterable[str]) -> dict[str, Any]:
        """The request with the chosen parts, and with those of `frames` whose holders are left."""
        body: dict[str, Any] = self._copy(self._outline.body, "", self.close(chosen) | set(frames))
        if isinstance(turns := body.get(self._turns_key), list):
            return body | {self._turns_key: self._dialogue.mended(turns)}
        return body

    def _copy(self, value: Any, place: str, kept: set[str]) -> Any:
        if place not in self._holders:
            return value
        outline = self._outline
        copy: dict[Any, Any] = {}
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            below = pointer.child(place, key)
            if below in kept or below not in outline.parts:
                copy[key] = self._copy(member, below, kept)
                if below in outline.schemas_as_text:
                    copy[key] = jsontext.compact(copy[key])
                elif (below in outline.groups or key in DEFINITIONS) and member and not copy[key]:
                    del copy[key]
            elif below in outline.texts:
                copy[key] = FILLER
        if place in outline.schemas:
            gone = as_object(value.get("properties")).keys() - as_object(copy.get("properties")).keys()
            for key in (key for key in _PROPERTY_LISTS if isinstance(copy.get(key), list)):
                copy[key] = [name for name in copy[key] if not (isinstance(name, str) and name in gone)]
        return copy if isinstance(value, dict) else list(copy.values())
