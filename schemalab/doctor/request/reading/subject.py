"""Of all that an error mentions, the one thing that it complains of."""

import re
from collections import defaultdict
from dataclasses import dataclass

from schemalab.doctor.request.places import Place
from schemalab.doctor.request.reading.complaint import Complaint
from schemalab.doctor.request.reading.mentions import Mention, Weight, mentions_in
from schemalab.doctor.request.reading.spots import Spot
from schemalab.doctor.request.reading.vocabulary import vocabulary
from schemalab.text import pointer
from schemalab.wire import Layout

STRUCTURE = frozenset({"type", "properties", "items", "required", "$ref", "$defs", "definitions", "anyOf"})
_ENOUGH = 1.5  # what a word such as "temperature" counts for in an aside
_MOST_TOOLS = 5
_KINDS = ("type", "role", "format")
_OF_A_CALL = re.compile(r"(?i)call|tool_?use|result|response|message")
_OF_A_SCHEMA = re.compile(r"(?i)\bschema\b")


@dataclass(frozen=True)
class Subject:
    spot: Spot
    is_by_value: bool = False  # the error names the value that it has
    feature: str = ""


def subject_of(
    words: str, complaint: Complaint | None, places: list[Place], spots: list[Spot], layout: Layout
) -> Subject | None:
    """`places` are those that the error spells out."""
    mentions: dict[Spot, list[Mention]] = defaultdict(list)
    by_pointer = {spot.pointer: spot for spot in spots}
    for place in places:
        if spot := by_pointer.get(place.pointer):
            mentions[spot].append(Mention(spot, Weight.WORD if place.is_hint else Weight.PATH, -1))
    for mention in mentions_in(words, spots, layout.body):
        mentions[mention.spot].append(mention)
    for spot in _lead_ins(mentions):
        del mentions[spot]
    asides = _asides(words)
    kinds = {spot.path for spot in spots if complaint and spot.value in complaint.allowed}
    scores = {spot: _score(found, complaint, asides, spot.path in kinds) for spot, found in mentions.items()}
    named = [tool for tool in layout.tools if by_pointer.get(tool.name_pointer) in mentions and tool.name in words]
    for tool in named[:_MOST_TOOLS]:  # a tool's name says where to look, more often than what is wrong
        inside = [spot for spot in scores if pointer.is_within(spot.pointer, tool.schema_pointer)]
        scores |= {spot: scores[spot] + Weight.WORD for spot in inside if scores[spot] >= Weight.WORD}
    defined = set() if _OF_A_CALL.search(words) else {tool.name_pointer for tool in named}  # ahead of its calls
    order = {spot: (spot.pointer not in defined, index) for index, spot in enumerate(spots)}
    ranked = sorted(scores, key=lambda spot: (-scores[spot], min(each.start for each in mentions[spot]), order[spot]))
    if not ranked or scores[ranked[0]] < (_ENOUGH if complaint else Weight.NAME):
        return next((Subject(spot) for spot in ranked if mentions[spot][0].start < 0), None)
    best = _narrowed(ranked[0], [spot for spot in ranked if scores[spot] >= Weight.WORD], complaint, spots)
    owner = next((tool for tool in named if tool.name_pointer == best.pointer), None)
    if owner and owner.schema_pointer in by_pointer and _OF_A_SCHEMA.search(words.replace(owner.name, "")):
        return Subject(by_pointer[owner.schema_pointer])
    is_placed = any(each.weight == Weight.PATH for each in mentions[best])
    if complaint and complaint.rule.id == "error.required" and not is_placed and (lacking := _lacking(best, spots)):
        return Subject(lacking)
    feature = next((each.feature for each in mentions[best] if each.feature), "")
    return Subject(best, any(each.is_by_value for each in mentions[best]), feature)


def _lead_ins(mentions: dict[Spot, list[Mention]]) -> list[Spot]:
    """The turns that an error spells out on its way to a place inside them."""
    spelt = [spot for spot, found in mentions.items() if any(each.weight == Weight.PATH for each in found)]
    turns = (spot for spot in spelt if spot.area == "turn")
    return [turn for turn in turns if any(each.pointer.startswith(f"{turn.pointer}/") for each in spelt)]


def _lacking(spot: Spot, spots: list[Spot]) -> Spot | None:
    """Where a field is required and one tool has it, the fault is in another that does not."""
    path = spot.path.rpartition("/")[0]
    peers = (each for each in spots if each.path == path and isinstance(each.value, dict) and each.area == "tools")
    return next((each for each in peers if spot.key not in each.value), None)


def _asides(words: str) -> set[int]:
    """The offsets of what the words say only by the way."""
    found = (re.finditer(rf"(?:{aside})(?:(?![.;:] | do).)*", words, re.IGNORECASE) for aside in vocabulary().asides)
    return {offset for matches in found for match in matches for offset in range(match.start() + 1, match.end())}


def _score(mentions: list[Mention], complaint: Complaint | None, asides: set[int], has_allowed_peer: bool) -> float:
    """Its weightiest mention, and more for what bears that out."""
    spot = mentions[0].spot
    weight = max(each.weight / (2 if each.start in asides and each.weight != Weight.TURN else 1) for each in mentions)
    is_named_twice = len({each.is_by_value for each in mentions if each.start not in asides}) > 1
    is_hinted = len(mentions) > 1 and mentions[0].start < 0
    is_true = complaint.is_true_of(spot.value) if complaint else None
    if is_true and weight <= Weight.EVERYDAY and complaint and complaint.allowed and not has_allowed_peer:
        is_true = None  # nearly any value is none of those allowed
    is_everywhere = spot.is_keyword and spot.key in STRUCTURE
    return weight + is_named_twice + is_hinted + {True: 2, None: 0, False: -2}[is_true] - is_everywhere


def _narrowed(spot: Spot, others: list[Spot], complaint: Complaint | None, spots: list[Spot]) -> Spot:
    """An error may give the place of a whole turn or schema, and say in words what in it is meant."""
    if complaint and (complaint.is_true_of(spot.value) or complaint.rule.id == "error.order"):
        return spot
    inside = f"{spot.pointer}/"
    if complaint and complaint.allowed and spot.area in ("turn", "turns", "tools", "output"):
        kinds = [each for each in spots if each.pointer.startswith(inside) and each.area != "schema"]
        kinds = [each for each in kinds if each.key in _KINDS]
        keys = [each.key for each in kinds if each.value in complaint.allowed] or ["type"] * (inside.count("/") > 2)
        if odd := next((each for each in kinds if each.key in keys[:1] and complaint.is_true_of(each.value)), None):
            return odd
    within = [each for each in others if each.pointer.startswith(inside)]
    if spot.area == "schema":
        within = [each for each in within if pointer.parent(each.pointer) == spot.pointer] or within
    return _narrowed(within[0], within, complaint, spots) if within else spot
