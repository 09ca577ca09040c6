"""Each way in which an error's words can name a spot: by its path, its name, its value, or as a feature."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

from schemalab.doctor.request.places import is_tag
from schemalab.doctor.request.reading.spots import Spot, plain
from schemalab.doctor.request.reading.vocabulary import vocabulary
from schemalab.text import pointer

TOKEN = re.compile(r"[\w$]+(?:-\w+)*")
PATH = re.compile(r"(?<![\w./$-])\.?[A-Za-z_]\w*+(?>\.?\[[\w\[\], ]*\]|\.[\w$-]+| -> \w+)++")
_VALUE = re.compile(r"[\w$][\w$/+.:-]*\w")
_NUMBER = re.compile(r"(?<![\w.-])(?:\d+\.\d+|\d{4,})(?![\w-])")
_MOST_WORDS_IN_A_NAME = 4
_MOST_REPEATS = 3  # of one name that count; each is a mention of every spot that has it


class Weight(float, Enum):
    EVERYDAY = 1  # a word such as "content"
    VAGUE = 1.125  # such as "the conversation", and the least that can be a subject
    HINT = 1.25  # an everyday word in a name's place in the sentence
    WORD = 3  # such as "temperature"
    FEATURE = 4
    NAME = 5  # quoted, or spelt as only a program would
    TURN = 7  # a feature that tells one turn from the others
    PATH = 8
    QUOTATION = 12


@dataclass(frozen=True)
class Mention:
    spot: Spot
    weight: Weight
    start: int  # in the words
    is_by_value: bool = False
    feature: str = ""


def mentions_in(words: str, spots: list[Spot], body: dict[str, Any]) -> list[Mention]:
    prose = PATH.sub(lambda path: " " * len(path[0]), words)
    paths = list(_by_path(words, {spot.pointer: spot for spot in spots}, body))
    # A path that leads nowhere may be in the terms of a gateway's upstream, and its last step still a name of ours.
    rest = prose if paths else PATH.sub(_last_steps, words)
    names = [*_by_name(rest, spots), *_by_near_name(prose, spots)]
    return [
        *paths,
        *_by_quotation(words, spots),
        *names,
        *_by_value(prose if paths else words, spots),
        *_by_number(prose, spots),
        *_by_feature(rest, spots),
    ]


def _last_steps(path: re.Match[str]) -> str:
    return ".".join([step for step in TOKEN.findall(path[0]) if not step.isdecimal()][-2:]).rjust(len(path[0]))


def is_marked(words: str, start: int, end: int) -> bool:
    """Whether a word stands out from the sentence as a name."""
    is_quoted = start > 0 and words[start - 1] in "'\"`[" and words[end : end + 1] in ("'", '"', "`", "]")
    return is_quoted or bool(re.search(r"[a-z][A-Z]|\w_|^\$", words[start:end]))


def _by_path(words: str, spots: dict[str, Spot], body: dict[str, Any]) -> Iterator[Mention]:
    by_ending: dict[tuple[str, ...], list[str]] = {}
    values = {spot.value for spot in spots.values() if isinstance(spot.value, str)}  # which may have dots too
    for path in (each for each in PATH.finditer(words) if each[0] not in values):
        steps = TOKEN.findall(re.sub(r"\[[A-Za-z][^.]*\]", "", path[0]))
        reached = [place for place in _followed(body, steps) if place]
        if not any(map(str.isdecimal, steps)):  # it may start anywhere, as `function.arguments` does, or skip levels
            by_ending = by_ending or _by_ending(spots)
            alike = by_ending.get(tuple(map(plain, steps[-2:])), [])
            reached += [place for place in alike if not reached or place.split("/")[1] == steps[0]]
        for place in dict.fromkeys(reached):
            if place in spots and _is_reached(spots[place], steps):
                yield Mention(spots[place], Weight.PATH, path.start(), is_by_value=spots[place].value == steps[-1])


def _is_reached(spot: Spot, steps: list[str]) -> bool:
    """A path that ends at a top-level field counts if it ends there, or at a member that this object lacks."""
    names = steps[-2:] if isinstance(spot.value, dict) else steps[-1:]
    return spot.pointer.count("/") > 1 or plain(spot.key) in map(plain, names)


def _by_ending(places: Iterable[str]) -> dict[tuple[str, ...], list[str]]:
    """By their last two names."""
    found = defaultdict(list)
    for place in places:
        found[tuple(step for step in plain(place).split("/") if not step.isdecimal())[-2:]].append(place)
    return found


def _followed(body: dict[str, Any], steps: list[str]) -> list[str]:
    """Servers leave out indices, and put in the names of their own classes and of a union's branches."""
    reached: list[tuple[str, Any]] = [("", body)]
    for number, step in enumerate(steps, 1):
        if number < len(steps) and all(is_tag(step, value) for _, value in reached):
            continue
        holders = reached if step.isdecimal() else [each for at, value in reached for each in _members(at, value, step)]
        found = [
            (pointer.child(place, key), member)
            for place, value in holders
            if isinstance(value, dict | list)
            for key, member in (value.items() if isinstance(value, dict) else enumerate(value))
            if plain(str(key)) == plain(step)
        ]
        if not found and step.isdecimal():
            return []
        reached = found or reached
    return [place for place, _ in reached]


def _members(place: str, value: Any, step: str) -> list[tuple[str, Any]]:
    if place.endswith("/properties") and isinstance(value, dict) and step not in value:
        return [(pointer.child(place, name), member) for name, member in value.items()]
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return [(place, value)]
    return [(f"{place}/{index}", member) for index, member in enumerate(value)]


def _by_name(words: str, spots: list[Spot]) -> Iterator[Mention]:
    """Also in several words, and with its holder's name: "tool call id" is `tool_calls/0/id`."""
    named: dict[str, list[Spot]] = defaultdict(list)
    for spot in spots:
        *above, own = [plain(step) for step in spot.pointer.rsplit("/", 3)[1:] if not step.isdecimal()] or [""]
        if not spot.key.isdecimal():
            holders = {above[-1], above[-1].removesuffix("s")} if above and spot.area != "schema" else set()
            holders |= {"tool", "function"} if spot.area == "tools" else set()
            for name in {own, *(holder + own for holder in holders)}:
                named[name].append(spot)
    tokens = list(TOKEN.finditer(words))
    is_about_schema = bool(re.search("(?i)schema|parameters|keyword|grammar", words))
    times: Counter[tuple[str, bool]] = Counter()
    for index, first in enumerate(tokens):
        for last in tokens[index : index + _MOST_WORDS_IN_A_NAME]:
            name = plain(words[first.start() : last.end()])
            is_name = is_marked(words, first.start(), last.end())
            times[name, is_name] += 1
            if times[name, is_name] > _MOST_REPEATS:
                continue
            before, after = words[max(0, first.start() - 30) : first.start()], words[last.end() : last.end() + 30]
            is_property = bool(re.search(r"(?:property |field |\w\.)$", before))
            numbers = (name, name.removesuffix("s"), name if last is first else f"{name}s")
            for spot in next(filter(None, map(named.get, numbers)), []):
                if is_name or (is_property and spot.address == "schema/*"):
                    yield Mention(spot, Weight.NAME, first.start())
                elif spot.area != "schema" or (spot.is_keyword and is_about_schema):
                    yield Mention(spot, _weight_of_word(name, spot, before, after), first.start())


def _weight_of_word(name: str, spot: Spot, before: str, after: str) -> Weight:
    known, key = vocabulary(), plain(spot.key)
    if {name, name.removesuffix("s"), key}.isdisjoint(known.everyday.split()):
        return Weight.WORD
    if name.removesuffix("s") != key.removesuffix("s"):
        return Weight.HINT  # it comes with its holder's name
    frame = known.frames.any_field if spot.pointer.count("/") > 1 else known.frames.top_field
    is_framed = name == key and spot.area != "schema" and re.search(frame, f"{before}@{after}", re.IGNORECASE)
    return Weight.HINT if is_framed else Weight.EVERYDAY


def _by_near_name(words: str, spots: list[Spot]) -> Iterator[Mention]:
    """A server's own name for a setting may have a word more or less: `min_new_tokens` for `min_tokens`."""
    keys, everyday = {plain(spot.key) for spot in spots}, vocabulary().everyday.split()
    others = [token for token in TOKEN.finditer(words) if "_" in token[0] and plain(token[0]) not in keys]
    for spot in spots:
        if spot.pointer.count("/") == 1 and spot.area not in ("turns", "tools") and spot.key not in everyday:
            own = set(spot.key.split("_"))
            near = (token for token in others if len(own ^ set(token[0].split("_"))) == 1)
            yield from (Mention(spot, Weight.WORD, token.start()) for token in near)


def _by_value(words: str, spots: list[Spot]) -> Iterator[Mention]:
    """An id, a type, a role or a media type. The model's id is in many errors that are not about it."""
    said = {found[0]: found for found in reversed(list(_VALUE.finditer(words)))}
    for spot in spots:
        values = spot.value if spot.path == "schema/required" and isinstance(spot.value, list) else [spot.value]
        values = [each[:200].removeprefix("data:").partition(";")[0] for each in values if isinstance(each, str)]
        for found in filter(None, map(said.get, values)):
            is_id = plain(spot.key).endswith("id") or re.search(r"[A-Za-z].*[\d/.:]", found[0])
            if spot.pointer == "/model":
                yield Mention(spot, Weight.VAGUE, len(words))
            elif is_id or is_marked(words, *found.span()):
                yield Mention(spot, Weight.NAME, found.start(), is_by_value=True)
            elif spot.path != "schema/required":
                yield Mention(spot, Weight.EVERYDAY, found.start(), is_by_value=True)


def _by_quotation(words: str, spots: list[Spot]) -> Iterator[Mention]:
    """The turn, call or tool that an error repeats as JSON. What follows the first may be the whole request."""
    if opening := re.search(r'\{ ?"', words):
        with suppress(ValueError, RecursionError):
            quoted = json.JSONDecoder().raw_decode(words, opening.start())[0]
            yield from (Mention(spot, Weight.QUOTATION, opening.start()) for spot in spots if spot.value == quoted)


def _by_number(words: str, spots: list[Spot]) -> Iterator[Mention]:
    """A setting that the error calls by another name, or by none. A small whole number could be anything."""
    said = {found[0]: found.start() for found in _NUMBER.finditer(words)}
    for spot in spots:
        if type(spot.value) in (int, float) and spot.area != "schema" and str(spot.value) in said:
            yield Mention(spot, Weight.HINT, said[str(spot.value)])


def _by_feature(words: str, spots: list[Spot]) -> Iterator[Mention]:
    for feature in vocabulary().features:
        if not (said := re.search(feature.words, words, re.IGNORECASE)):
            continue
        for pattern in feature.at:
            for number, captured in enumerate(said.groups(), 1):
                pattern = pattern.replace(f"<{number}>", re.escape(plain(captured or "")))
            if found := [spot for spot in spots if re.search(pattern, spot.address)]:
                weight = Weight.VAGUE if feature.vague else Weight.TURN if found[0].area == "turn" else Weight.FEATURE
                yield from (Mention(spot, weight, said.start(), feature=feature.name) for spot in found)
                break
