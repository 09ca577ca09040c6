"""Of all that an error mentions, the one thing that it complains of."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from schemalab.doctor.request.places import Place
from schemalab.doctor.request.reading.complaint import Complaint
from schemalab.doctor.request.reading.mentions import Mention, Weight, mentions_in
from schemalab.doctor.request.reading.oddities import is_empty, lacking, odd_spots
from schemalab.doctor.request.reading.spots import Spot
from schemalab.doctor.request.reading.vocabulary import vocabulary
from schemalab.text import pointer
from schemalab.wire import Layout

STRUCTURE = frozenset({"type", "properties", "items", "required", "$ref", "$defs", "definitions", "anyOf"})
_MOST_TOOLS = 5
_CALLS = "turns/*/toolcalls"
_KINDS = ("type", "role", "format")
_MEMBER = re.compile(r"(?:/tools/\d+(?=/function_?[dD]ecl))?\D*\d*")  # the turn or tool around a place
_OF_A_CALL = re.compile(r"(?i)call|tool_?use|result|response|message")
_OF_A_SCHEMA = re.compile(r"(?i)\bschema\b")
_ONLY_IN_A_ROLE = re.compile(r"(?i)\bonly (?:\w+ ){0,2}(?:in|for|on) (?:\w+ ){0,3}\W?(user|assistant|system)\b")

Mentions = dict[Spot, list[Mention]]


@dataclass(frozen=True)
class Subject:
    spot: Spot
    is_by_value: bool = False  # the error names the value that it has
    feature: str = ""
    is_vague: bool = False  # the error only hints at it, as "the conversation" does at the turns
    rivals: tuple[str, ...] = ()  # the pointers of its like in other turns or tools, which the words fit as well


def subject_of(
    words: str, complaint: Complaint | None, places: list[Place], spots: list[Spot], layout: Layout
) -> Subject | None:
    """`places` are those that the error spells out."""
    by_pointer = {spot.pointer: spot for spot in spots}
    mentions = _mentions(words, places, by_pointer, layout)
    scores = _scores(words, complaint, mentions, spots)
    named = [tool for tool in layout.tools if by_pointer.get(tool.name_pointer) in mentions and tool.name in words]
    for tool in named[:_MOST_TOOLS]:  # a tool's name says where to look, more often than what is wrong
        inside = [spot for spot in scores if pointer.is_within(spot.pointer, tool.schema_pointer)]
        scores |= {spot: scores[spot] + Weight.WORD for spot in inside if scores[spot] >= Weight.WORD}
    defined = set() if _OF_A_CALL.search(words) else {tool.name_pointer for tool in named}  # ahead of its calls
    ranked = _ranked(scores, mentions, defined, complaint, spots)
    if not ranked or scores[ranked[0]] < (Weight.VAGUE if complaint else Weight.FEATURE):
        return next((Subject(spot) for spot in ranked if mentions[spot][0].start < 0), None)
    top, score = ranked[0], scores[ranked[0]]
    if complaint and complaint.is_of_absence and top.path == _CALLS and top.value and score < Weight.PATH:
        top = next((each for each in ranked if each.area == "turns" and is_empty(each.value)), top)  # "text or calls"
    rivals = tuple(each.pointer for each in ranked[1:] if scores[each] == score and each.path == top.path)
    if complaint and score <= Weight.HINT:
        return Subject(_emptiest(top, spots) if complaint.is_of_absence else top, is_vague=True, rivals=rivals)
    least = Weight.EVERYDAY if top.path == _CALLS else Weight.WORD  # "the call's id"
    best = _narrowed(top, [spot for spot in ranked if scores[spot] >= least], complaint, spots)
    owner = next((tool for tool in named if tool.name_pointer == best.pointer), None)
    if owner and owner.schema_pointer in by_pointer and _OF_A_SCHEMA.search(words.replace(owner.name, "")):
        return Subject(by_pointer[owner.schema_pointer])
    feature = next((each.feature for each in mentions[best] if each.feature and each.weight > Weight.HINT), "")
    return Subject(best, any(each.is_by_value for each in mentions[best]), feature, rivals=rivals)


def _mentions(words: str, places: list[Place], by_pointer: dict[str, Spot], layout: Layout) -> Mentions:
    mentions: Mentions = defaultdict(list)
    for place in places:
        if spot := by_pointer.get(place.pointer):
            mentions[spot].append(Mention(spot, Weight.WORD if place.is_hint else Weight.PATH, -1))
    for mention in mentions_in(words, list(by_pointer.values()), layout.body):
        mentions[mention.spot].append(mention)
    for spot in _lead_ins(mentions):
        del mentions[spot]
    return mentions


def _lead_ins(mentions: Mentions) -> list[Spot]:
    """The turns that an error spells out on its way to a place inside them."""
    spelt = [spot for spot, found in mentions.items() if any(each.weight == Weight.PATH for each in found)]
    turns = (spot for spot in spelt if spot.area == "turn")
    return [turn for turn in turns if any(each.pointer.startswith(f"{turn.pointer}/") for each in spelt)]


def _scores(words: str, complaint: Complaint | None, mentions: Mentions, spots: list[Spot]) -> dict[Spot, float]:
    """Adds to `mentions` what lacks a field that the error misses."""
    asides = _asides(words)
    kinds = {spot.path for spot in spots if complaint and spot.value in complaint.allowed}
    scores = {spot: _score(found, complaint, asides, spot.path in kinds) for spot, found in mentions.items()}
    if _OF_A_SCHEMA.search(words):
        scores |= {spot: score / 2 for spot, score in scores.items() if spot.area == "turns" and score < Weight.PATH}
    if home := _ONLY_IN_A_ROLE.search(words):  # so it is sound in that role's turns
        sound = {spot.pointer for spot in spots if spot.address.startswith(f"turn role={home[1].lower()} ")}
        scores |= {spot: score - 1 for spot, score in scores.items() if _member_of(spot) in sound}
    if complaint and complaint.is_of_absence:
        named = {spot: [each for each in found if _is_by_name(each, asides)] for spot, found in mentions.items()}
        for holder, field in lacking([spot for spot, found in named.items() if found and spot.path != _CALLS], spots):
            mentions[holder] += [replace(each, spot=holder) for each in named[field]]
            scores[holder] = max(scores.get(holder, 0), max(each.weight for each in named[field]) + 2)
    return scores


def _is_by_name(mention: Mention, asides: set[int]) -> bool:
    is_plain = not (mention.is_by_value or mention.feature or mention.start in asides)
    return is_plain and Weight.HINT <= mention.weight < Weight.PATH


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
    if is_true and weight <= Weight.HINT and complaint and complaint.allowed and not has_allowed_peer:
        is_true = None  # nearly any value is none of those allowed
    if weight <= Weight.HINT and any(each.feature for each in mentions):
        is_true = None  # the complaint is of something inside it
    is_everywhere = spot.is_keyword and spot.key in STRUCTURE
    return weight + is_named_twice + is_hinted + {True: 2, None: 0, False: -2}[is_true] - is_everywhere


def _ranked(
    scores: dict[Spot, float], mentions: Mentions, first: set[str], complaint: Complaint | None, spots: list[Spot]
) -> list[Spot]:
    """Among equals: the first in the complaint's sentence, the turn or tool that most is said of, then the odd one."""
    said: dict[str, set[int]] = defaultdict(set)
    for spot in scores:
        telling = (each for each in mentions[spot] if each.is_by_value or each.weight > Weight.HINT)
        said[_member_of(spot)].update(each.start for each in telling)
    odd = {place for spot in odd_spots(spots) for place in (spot.pointer, _member_of(spot))}
    order = {spot: index for index, spot in enumerate(spots)}
    sentence = complaint.sentence if complaint else range(0)

    def rank(spot: Spot) -> tuple[float, ...]:
        start = min((each.start >= 0 and each.start not in sentence, each.start) for each in mentions[spot])
        support = len(said[_member_of(spot)])
        return -scores[spot], *start, spot.pointer not in first, -support, spot.pointer not in odd, order[spot]

    return sorted(scores, key=rank)


def _member_of(spot: Spot) -> str:
    return member[0] if (member := _MEMBER.match(spot.pointer)) else ""


def _emptiest(spot: Spot, spots: list[Spot]) -> Spot:
    inside = (each for each in odd_spots(spots) if pointer.is_within(each.pointer, spot.pointer))
    return next((each for each in inside if is_empty(each.value)), spot)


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
    if not within and complaint and complaint.found:
        members = (each for each in spots if each.area == "turns" and pointer.parent(each.pointer) == spot.pointer)
        within = [each for each in (*odd_spots(spots), *members) if each.pointer.startswith(inside)]
        return next((each for each in within if complaint.is_true_of(each.value)), spot)
    return _narrowed(within[0], within, complaint, spots) if within else spot
