"""A script's value as plain JSON, with the line of each part and the places that only running it would fill."""

from dataclasses import dataclass, field
from typing import Any

from schemalab import limits
from schemalab.importers.sdk_code.script import Computed, Embedded
from schemalab.importers.sources.reading import Budget
from schemalab.text import pointer
from schemalab.text.document.model import Document, Places, Syntax, too_deep
from schemalab.wire.sdk.values import OMITTED, Entries, Gap, Key, Placeholder


@dataclass
class Settled:
    value: Any = None
    places: Places = field(default_factory=Places)
    computed: list[Computed] = field(default_factory=list)
    keys: dict[str, Key] = field(default_factory=dict)  # by pointer, for those that stand in the text
    embedded: dict[str, Embedded] = field(default_factory=dict)

    def document(self, text: str, syntax: Syntax) -> Document:
        return Document(text, self.value, syntax, lambda: self.places, may_have_duplicates=False)


def settle(value: Any, line: int, budget: Budget) -> Settled:
    settled = Settled()

    def copy(value: Any, place: str, line: int, depth: int) -> Any:
        budget.spend(line, 1 + (len(place) + (len(value) if isinstance(value, str) else 0)) // 100)
        if depth > limits.REQUEST_DEPTH:
            raise too_deep(limits.REQUEST_DEPTH, line)
        settled.places.lines[place] = line
        if isinstance(value, Placeholder):
            settled.computed.append(Computed(place, line, str(value), is_text=value.is_text))
        if isinstance(value, str):
            return str(value)
        if not isinstance(value, list | dict):
            return None if value is OMITTED else value
        gaps = (each for each in value if isinstance(each, Gap))
        settled.computed += [Computed(place, gap.span.line, str(gap), is_gap=True) for gap in gaps]
        if isinstance(value, list):
            members = enumerate(each for each in value if not isinstance(each, Gap))
            return [copy(each, f"{place}/{index}", _line_of(each, line), depth + 1) for index, each in members]
        if isinstance(value, Entries) and value.origin:
            settled.embedded[place] = value.origin
        entries = {}
        for key, each in value.items():
            if not isinstance(key, Gap) and each is not OMITTED:
                here = pointer.child(place, key)
                settled.keys |= {here: key} if isinstance(key, Key) and key.style != "derived" else {}
                entries[str(key)] = copy(each, here, key.span.line if isinstance(key, Key) else line, depth + 1)
        return entries

    settled.value = copy(value, "", line, 0)
    return settled


def _line_of(member: Any, otherwise: int) -> int:
    first = next(iter(member), None) if isinstance(member, dict) else None
    written = next((each for each in (member, first) if isinstance(each, Entries | Placeholder | Key)), None)
    return otherwise if written is None else written.span.line
