"""A finding in the terms of its source, and what to write there."""

import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from schemalab.doctor.finding import Finding
from schemalab.doctor.fix.draft import Meaning
from schemalab.doctor.keywords import accepts_anything, is_object, properties_of, required_of
from schemalab.schema.walk import declared_types
from schemalab.text import pointer
from schemalab.text.document import Origin, Source

Kind = Literal[
    "root", "map", "tuple", "set", "any", "extra", "open", "optional", "tagged", "recursion", "unwritable", "rule", ""
]
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

_OF_A_MAP = ("", "additionalProperties", "patternProperties", "propertyNames")
_OF_A_TUPLE = ("", "prefixItems", "items")
_BY_KEYWORD: dict[str, Kind] = {"uniqueItems": "set", "oneOf": "tagged", "discriminator": "tagged"}


class Edit(NamedTuple):
    """`text` takes the place of `source.text[start:end]`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Advice:
    """Without `edits`, it is a sentence alone."""

    summary: str
    edits: tuple[Edit, ...] = ()
    meaning: Meaning = "keeps"
    afterwards: str = ""  # what the program must then do with an answer
    defines: str = ""  # the name of a class that it adds
    is_new_root: bool = False

    @property
    def sentence(self) -> str:
        return f"{self.summary} {self.afterwards}".strip()

    def lines(self, text: str) -> str:
        """The lines that it adds or changes, as they then stand."""
        blocks: list[tuple[int, int, list[Edit]]] = []
        for edit in sorted(self.edits):
            start = text.rfind("\n", 0, edit.start) + 1
            is_whole_lines = start == edit.end and edit.text.endswith("\n")
            end = edit.end if is_whole_lines else (text + "\n").find("\n", edit.end)
            if blocks and start < blocks[-1][1]:
                blocks[-1] = blocks[-1][0], max(end, blocks[-1][1]), [*blocks[-1][2], edit]
            else:
                blocks.append((start, end, [edit]))
        pieces = (
            applied(text[start:end], [Edit(each.start - start, each.end - start, each.text) for each in edits])
            for start, end, edits in blocks
        )
        return "\n...\n".join(piece.strip("\n") for piece in pieces if piece.strip())


@dataclass(frozen=True)
class Trouble:
    """What kind of thing a finding objects to, and the declaration that it comes from."""

    kind: Kind
    finding: Finding
    origin: Origin
    node: dict[str, Any]
    place: str  # of `node`
    keyword: str

    @property
    def name(self) -> str:
        return self.origin.field.rpartition(".")[2]

    @property
    def is_refused(self) -> bool:
        return self.finding.effect == "rejected"


def trouble_of(source: Source, subschemas: dict[str, Any], finding: Finding) -> Trouble | None:
    place, keyword = finding.pointer, ""
    while place and (place not in subschemas or _belongs_to_its_holder(place, subschemas)):
        place, keyword = pointer.parent(place), pointer.last(place)
    node, origin = subschemas[place], source.origin(place)
    if not (origin and isinstance(node, dict)):
        return None
    is_unwritable = any(each.stops_library and each.field == origin.field for each in source.unknowns)
    if is_unwritable and finding.rule == "helper.raises":
        return Trouble("unwritable", finding, origin, node, place, keyword)
    holder = subschemas.get(pointer.parent(pointer.parent(place)))
    is_optional = pointer.last(place) in properties_of(holder).keys() - required_of(holder)
    return Trouble(_kind_of(finding, node, keyword, is_optional), finding, origin, node, place, keyword)


def applied(text: str, edits: list[Edit]) -> str:
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def unused_name(text: str, *candidates: str) -> str:
    """The first that the text does not have, or else the last with a number."""
    taken = set(re.findall(r"\w+", text))
    numbered = (f"{candidates[-1]}{number}" for number in range(2, len(taken) + 3))
    return next(name for names in (candidates, numbered) for name in names if name not in taken)


def _belongs_to_its_holder(place: str, subschemas: dict[str, Any]) -> bool:
    keyword, is_keyword = pointer.last(place), pointer.parent(place) in subschemas
    if keyword in ("additionalProperties", "items"):
        return is_keyword and (keyword != "items" or subschemas[place] is False)
    return is_keyword and keyword == "propertyNames"


def _kind_of(finding: Finding, node: dict[str, Any], keyword: str, is_optional: bool) -> Kind:
    is_raise = finding.rule == "helper.raises"
    if finding.remedy == "object_root" or (is_raise and not finding.pointer and not is_object(node)):
        return "root"
    if finding.remedy == "require_nullable":
        return "optional"
    if keyword == "$ref" and (finding.remedy == "json_string" or finding.rule == "helper.cuts-recursion"):
        return "recursion"
    if "object" in declared_types(node) and keyword in _OF_A_MAP and (finding.pointer or finding.remedy):
        if "properties" not in node:
            return "map"
        if finding.remedy == "close_object" or keyword:
            return "extra" if "additionalProperties" in node else "open"
    if keyword in _OF_A_TUPLE and ("prefixItems" in node or isinstance(node.get("items"), list)):
        return "tuple"
    if not keyword and is_raise and is_optional and not accepts_anything(node):
        return "optional"
    if not keyword and (accepts_anything(node) or finding.remedy == "add_items"):
        return "any"
    return _BY_KEYWORD.get(keyword, "rule" if keyword else "")
