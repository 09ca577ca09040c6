"""What an error says is wrong, and what it wants instead."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from schemalab.doctor.facts import Rule
from schemalab.doctor.request.kinds import error_rules
from schemalab.doctor.request.reading.oddities import is_empty
from schemalab.doctor.request.reading.vocabulary import vocabulary
from schemalab.providers import Target
from schemalab.text import jsontext
from schemalab.wire.body.fault import ARRAY, BOOLEAN, INTEGER, NUMBER, OBJECT, STRING, ValueType

_TYPES = {
    name: kind
    for kind, names in [
        (STRING, "string str"),
        (OBJECT, "object dict dictionary map"),
        (ARRAY, "array list sequence"),
        (INTEGER, "integer int"),
        (NUMBER, "number float"),
        (BOOLEAN, "bool boolean"),
    ]
    for name in names.split()
}


@dataclass(frozen=True)
class Complaint:
    rule: Rule
    sentence: range  # the offsets of the one that makes it
    least: float | None = None
    most: float | None = None
    allowed: tuple[str, ...] = ()
    type: ValueType | None = None
    found: ValueType | None = None  # the type that the server says it was given
    instead: str = ""

    @property
    def is_of_absence(self) -> bool:
        return self.rule.id in ("error.required", "error.empty")

    def is_true_of(self, value: Any) -> bool | None:
        """Whether a value has the fault. None where the words give no way to tell."""
        match self.rule.id:
            case "error.empty":
                return is_empty(value)
            case "error.required" if is_empty(value):
                return True
            case "error.too-long" if self.most is not None:
                return isinstance(value, str | list | dict) and len(value) > self.most
            case "error.range" if type(value) in (int, float) and (self.least, self.most) != (None, None):
                return bool(self.nearest(value) != value)
            case "error.range" if type(value) in (bool, dict):
                return False
            case "error.type" if self.found:
                return type(value) in self.found.classes
            case "error.type" if self.type:
                return type(value) not in self.type.classes
            case "error.one-of" if not isinstance(value, dict | list):
                return (value if isinstance(value, str) else jsontext.compact(value)) not in self.allowed
        return None

    def nearest(self, number: float) -> float:
        number = number if self.least is None else max(number, self.least)
        return number if self.most is None else min(number, self.most)


def complaint_in(words: str, target: Target) -> Complaint | None:
    matches = [
        (rule, match)
        for rule in error_rules(target)
        if rule.quiet
        for wording in rule.errors
        if (match := _compiled(wording).search(words))
    ]
    if not matches:
        return None
    said = {name: text for _, match in reversed(matches) for name, text in match.groupdict().items() if text}
    most, above = _number(said.get("most")), _number(said.get("above"))
    allowed = re.findall(r"[\w.+-]*\w", said.get("allowed", ""))
    advice = (re.search(wording, words, re.IGNORECASE) for wording in vocabulary().instead)
    return Complaint(
        matches[0][0],
        _sentence_at(words, matches[0][1].start()),
        least=_number(said.get("least")),
        most=most if above is None else above - (1 if above > 2 else 0.01),
        allowed=tuple(word for word in allowed if word not in ("or", "and")),
        type=_TYPES.get(said.get("type", "").lower()),
        found=_TYPES.get(said.get("found", "").lower()),
        instead=next((match[1] for match in advice if match), ""),
    )


def _sentence_at(words: str, offset: int) -> range:
    ends = [0, *(end.end() for end in re.finditer(r"[.;] |#: |[。；]", words)), len(words) + 1]
    return next(range(start, end) for start, end in pairwise(ends) if offset < end)


@cache
def _compiled(wording: str) -> re.Pattern[str]:
    fragments = vocabulary().fragments
    return re.compile(re.sub(r"(?<!\?P)<(\w+)>", lambda name: fragments[name[1]], wording), re.IGNORECASE)


def _number(text: str | None) -> float | None:
    if text is None:
        return None
    return float(text.replace(",", "")) if "." in text else int(text.replace(",", ""))
