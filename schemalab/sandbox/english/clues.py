"""What a prompt and earlier results say about the fields of an answer."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from schemalab.sandbox.english import words
from schemalab.sandbox.english.meanings import Meaning
from schemalab.sandbox.english.mentions import Mention, find_mentions, phrase
from schemalab.schema.sample.guidance import CERTAIN, LIKELY, POSSIBLE, Hint

MAX_PROMPT = 8_000
_MAX_RECORDS = 200

# The kinds of mention that can fill a kind of field, the best first.
FILLS = {
    "person": ("name", "end"),
    "name": ("name", "quoted", "thing", "company", "end", "city", "country"),
    "first_name": ("name",),
    "last_name": ("name",),
    "city": ("city", "end", "name"),
    "end": ("end", "email", "currency", "city"),
    "company": ("company", "name"),
    "thing": ("thing", "quoted", "name"),
    "title": ("quoted", "name"),
    "query": ("quoted",),
    "sentence": ("quoted",),
    "code": ("code", "uuid", "number"),
    "date-time": ("date-time", "date"),
    "zoned-time": ("time",),
    "word": ("", "job"),
    "date": ("date", "weekday"),
    "party": ("party", "count", "number"),
    "age": ("age", "number"),
    "money": ("money", "number"),
    "count": ("count", "number", "party"),
    "rating": ("rating", "number"),
    "temperature": ("temperature", "number"),
    "id": ("number", "code"),
    "number": ("number", "count", "money", "percent", "year", "temperature", "minutes", "party", "days"),
}
_LABELS = {
    "origin": "from",
    "sourc": "from",
    "departur": "from",
    "destination": "to",
    "target": "to",
    "recipient": "to",
}
_LABELS |= dict.fromkeys(("author", "director", "artist"), "by")
_LINK = re.compile(r"[\"'`]?(?: (?:is|was|of|to|as|be|should be|must be|number|id))?\s{0,2}[:=#]?\s{0,2}[$€£]?")
_STATED = re.compile(r"[\"'`]?(?: ?[:=]| is) ?([^\n,;.!?\"]{1,80})")
_NEGATION = re.compile(r"(?:\b(?:not|no|never|without|non|out of)|n[’']t)[ -](?:\w+ ){0,2}$", re.I)
_MOODS = {
    "positiv": "love great excellent amazing wonderful happy perfect fantastic good best recommend delighted",
    "negativ": "hate terrible awful broken broke bad worst poor disappointed disappointing useless angry late",
    "high": "urgent urgently asap immediately critical emergency",
}


@dataclass(frozen=True)
class Clue(Hint):
    mention: Mention | None = None


class _Prompt:
    def __init__(self, text: str) -> None:
        self.text = text if len(text) <= MAX_PROMPT else f"{text[: MAX_PROMPT // 2]}\n{text[-MAX_PROMPT // 2 :]}"
        self.mentions = find_mentions(self.text)
        self.starts = [mention.start for mention in self.mentions]
        self.places: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for stem, start, end in words.positions(self.text):
            self.places[stem].append((start, end))


@dataclass(frozen=True)
class Clues:
    """A stretch of the prompt, and the objects among the results, each with the words of the keys that lead to it."""

    prompt: _Prompt
    start: int
    end: int
    records: tuple[tuple[frozenset[str], dict[str, Any]], ...] = ()
    is_entry: bool = False  # one entry of a list
    outer: "Clues | None" = field(default=None, repr=False)  # asked when this stretch says nothing

    @staticmethod
    def of(prompt: str = "", results: Sequence[Any] = ()) -> "Clues":
        read = _Prompt(prompt)
        return Clues(read, 0, len(read.text), tuple(islice(_records(list(results), frozenset()), _MAX_RECORDS)))

    @cached_property
    def text(self) -> str:
        return self.prompt.text[self.start : self.end]

    @property
    def is_blank(self) -> bool:
        return not self.text and not self.records

    @cached_property
    def mentions(self) -> list[Mention]:
        starts = self.prompt.starts
        return self.prompt.mentions[bisect_left(starts, self.start) : bisect_left(starts, self.end)][:200]

    def _places(self, stem: str) -> list[tuple[int, int]]:
        return [place for place in self.prompt.places.get(stem, ()) if self.start <= place[0] < self.end][:10]

    def recorded(self, wanted: Meaning) -> Iterator[Any]:
        """Values in the results whose key names this field, the closest names first."""
        asked = set(wanted.stems)
        found: list[tuple[int, Any]] = []
        for path, record in self.records if asked else ():
            for key, value in islice(record.items(), 100):
                own = set(words.stems(key[:100]))
                if own == asked or (own and own <= asked <= own | path):
                    found.append((own != asked, value))
                elif asked < own and not (own - asked) & {"id", "count"}:
                    found.append((2, value))
        return (value for _, value in sorted(found, key=lambda pair: pair[0]))

    def about(self, wanted: Meaning, numeric: bool, used: set[Mention]) -> list[Clue]:
        """Values for a field, the best first."""
        kind = wanted.number_kind if numeric else wanted.text_kind
        found = [Clue(value, CERTAIN + 5) for value in self.recorded(wanted)]
        labels = [place for stem in _labels(wanted) for place in self._places(stem)]
        fills = FILLS.get(kind, (kind,))
        for mention in self.mentions:
            if mention not in used and (strength := self._strength(mention, kind, fills, labels, numeric)):
                found.append(self._clue(mention, kind, numeric, strength))
        if not numeric:
            found += self._stated(wanted, kind, used)
        found.sort(key=lambda clue: -clue.strength)
        return found + (self.outer.about(wanted, numeric, used) if self.outer else [])

    def _strength(
        self, mention: Mention, kind: str, fills: Sequence[str], labels: list[tuple[int, int]], numeric: bool
    ) -> float:
        is_number = not isinstance(mention.value, str)
        is_digits = is_number and kind in ("word", "postcode")  # "ending 4242" fills a text field named so
        if is_number != numeric and mention.kind not in fills and not is_digits:
            return 0
        fit = 0.0
        if mention.kind in fills:
            fit = LIKELY if mention.kind == fills[0] and kind != "number" else POSSIBLE - fills.index(mention.kind)
        if fit or numeric or is_digits or kind == "word" or mention.kind == "quoted":
            for start, end in labels:
                if end <= mention.start <= end + 15 and _LINK.fullmatch(self.prompt.text, end, mention.start):
                    return CERTAIN + fit / 10
                if is_number and 0 <= start - mention.end <= 1:
                    return CERTAIN - 1
        near = any(-30 < mention.start - end < 30 for _, end in labels)
        return fit and fit + 0.5 * near

    def _clue(self, mention: Mention, kind: str, numeric: bool, strength: float) -> Clue:
        value = mention.value
        if kind in ("first_name", "last_name"):  # two fields share the one mention
            first, _, last = str(value).rpartition(" ")
            return Clue(first or last, strength) if kind == "first_name" else Clue(last, strength * bool(first))
        if kind == "date-time" and mention.kind == "date":
            times = (m.value for m in self.mentions if m.kind == "time" and abs(m.start - mention.start) < 40)
            value = f"{value}T{next(times, '09:00')}:00Z"
        elif kind == "zoned-time":
            value = f"{value}:00Z"
        elif numeric and isinstance(value, str):
            value = int(value) if value.isdecimal() else value
        elif not numeric:
            value = str(value)
        return Clue(value, strength, None if kind == "currency" and len(self._of_kind(kind)) < 2 else mention)

    def _of_kind(self, kind: str) -> set[Any]:
        return {mention.value for mention in self.mentions if mention.kind == kind}

    def _stated(self, wanted: Meaning, kind: str, used: set[Mention]) -> Iterator[Clue]:
        """Plain words: "colour: dark red", or the gist of the prompt for a summary or a query."""
        for _, end in self._places(wanted.stems[-1]) if wanted.stems else ():
            stated = _STATED.match(self.prompt.text, end, self.end)
            if stated and all(mention.start != stated.start(1) for mention in used):
                is_label = not stated[0].startswith(" is")
                if value := stated[1].strip() if is_label else phrase(stated[1]):
                    yield Clue(value, LIKELY - 1 if is_label else POSSIBLE / 2)
        if self.is_entry and kind in ("thing", "name", "title", "tag", "word", "sentence") and not self.outer:
            yield Clue(_trim(self.text), 2 if kind != "word" else 0)
        elif kind in ("query", "sentence", "title") and (gist := _gist(self.text, kind)):
            yield Clue(gist, 1)
        if kind == "title" and not self.is_entry and (topic := _topic(self.text)):
            yield Clue(topic, POSSIBLE)

    def pick(self, wanted: Meaning, choices: list[Any], used: set[Mention]) -> list[Any]:
        """The choices that the results or the prompt name, in the order of the prompt."""
        found = [value for value in self.recorded(wanted) if value in choices]
        labels = [end for stem in _labels(wanted) for _, end in self._places(stem)]
        named = []
        for choice in choices[:300]:
            if isinstance(choice, str) and (start := self._where(choice)) is not None:
                named.append((not any(0 <= start - end < 8 for end in labels), start, choice))
        found += [choice for *_, choice in sorted(named)]
        found += [m.value for m in self.mentions if m.kind == "currency" and m.value in choices]
        if any(type(choice) in (int, float) for choice in choices):
            found += [clue.value for clue in self.about(wanted, True, used) if clue.value in choices]
        moods = {
            choice: sum(self._where(word) is not None for word in _MOODS[words.stem(choice)].split())
            for choice in choices[:20]
            if isinstance(choice, str) and words.stem(choice[:20]) in _MOODS
        }
        found += [choice for choice in sorted(moods, key=lambda mood: -moods[mood]) if moods[choice]][:1]
        return found or (self.outer.pick(wanted, choices, used) if self.outer else [])

    def _where(self, choice: str) -> int | None:
        """Where the prompt affirms all the words of a choice."""
        stems = words.stems(choice[:100])
        if len(choice) < 3 or choice.lower() in words.FUNCTION_WORDS or any(map(str.isdigit, choice)):
            exact = re.search(rf"(?<![\w'’]){re.escape(choice[:100])}(?![\w'’])", self.text) if choice else None
            return self.start + exact.start() if exact else None
        places = [self._places(stem) for stem in stems]
        affirmed = (start for start, _ in places[0] if not self._is_negated(start)) if stems and all(places) else ()
        return next(iter(affirmed), None)

    def _is_negated(self, start: int) -> bool:
        return _NEGATION.search(self.prompt.text[max(self.start, start - 30) : start]) is not None

    def truth(self, wanted: Meaning) -> bool | None:
        for value in self.recorded(wanted):
            if isinstance(value, bool):
                return value
        for stem in words.meaningful(wanted.name[:100]) and [s for s in wanted.stems if len(s) > 3][::-1]:
            for start, end in self._places(stem):
                denied = re.match(r"\"?(?: ?[:=]| is| to)? ?(?:false|no\b|off\b)", self.prompt.text[end : end + 12])
                return not (denied or self._is_negated(start))
        return self.outer.truth(wanted) if self.outer else None

    def within(self, record: dict[str, Any]) -> "Clues":
        """Clues for an object that one object among the results describes."""
        return replace(self, start=0, end=0, records=tuple(islice(_records(record, frozenset()), _MAX_RECORDS)))


def _labels(wanted: Meaning) -> list[str]:
    own = [stem for stem in wanted.stems if stem not in words.FUNCTION_WORDS or stem in ("from", "to")]
    return own + [_LABELS[stem] for stem in own if stem in _LABELS]


def _records(value: Any, path: frozenset[str]) -> Iterator[tuple[frozenset[str], dict[str, Any]]]:
    if isinstance(value, dict):
        yield path, value
        for key, inner in value.items():
            if isinstance(inner, dict | list):
                yield from _records(inner, path.union(words.stems(key[:100])))
    elif isinstance(value, list):
        for inner in value[:_MAX_RECORDS]:
            yield from _records(inner, path)


def _trim(text: str) -> str:
    return re.sub(r"^(?:an?|the|some) |,? and$", "", text.strip(" \n,;."))


def _topic(text: str) -> str:
    """The first thing that a prompt introduces: "a design review", or the pancakes of "a recipe for pancakes"."""
    for match in re.finditer(r"\b(?:[Aa]n?|about) ((?:[a-z][a-z-]{1,20} ?){1,4})", text):
        subject = re.match(
            r"(?:for|about) (?:an? |the )?((?:[a-z][a-z-]{1,20} ?){1,4})",
            text[match.start(1) + len(phrase(match[1])) + 1 :][:120],
        )
        if words.meaningful(topic := phrase(subject[1] if subject else match[1])):
            return topic.capitalize()
    return ""


def _gist(text: str, kind: str) -> str:
    """What the prompt is about: its first sentence past any instruction."""
    subject = re.split(r":\s", text, maxsplit=1)[-1].strip()
    sentence = re.split(r"(?<=[.!?])\s|\n", subject, maxsplit=1)[0][:200]
    topic = re.search(r"\b(?:about|for|saying|that says) (?:an? |the )?(.{3,}?)[.!?]?$", sentence)
    opener = "".join(words.split(sentence)[:1])
    is_request = opener in words.VERBS or opener in words.GENERIC_WORDS or sentence.endswith("?")
    if "{" in sentence or kind == "query":
        return "" if "{" in sentence else topic[1] if topic else sentence
    if kind == "title":
        short = "" if is_request else re.split(r"[,.!;]", sentence)[0]
        return short[:1].upper() + short[1:] if len(short) <= 60 else ""
    return "" if is_request else sentence
