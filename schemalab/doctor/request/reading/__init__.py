"""Reads an error that no rule knows against its request: what it names, what it says of that, and the repair."""

import re
import textwrap
from dataclasses import dataclass

from schemalab.doctor.facts import Rule
from schemalab.doctor.finding import Finding
from schemalab.doctor.request.kinds import FROM_ERROR, place_rule
from schemalab.doctor.request.places import Place
from schemalab.doctor.request.reading.complaint import complaint_in
from schemalab.doctor.request.reading.mentions import PATH, TOKEN, is_marked
from schemalab.doctor.request.reading.remedies import remedy_for
from schemalab.doctor.request.reading.remedies.case import Case, Remedy, part_of
from schemalab.doctor.request.reading.spots import spots_in
from schemalab.doctor.request.reading.subject import Subject, subject_of
from schemalab.doctor.request.reading.vocabulary import vocabulary
from schemalab.providers import Target
from schemalab.text import jsontext
from schemalab.wire import Layout
from schemalab.wire.body.fields import dotted

_LONGEST_READ = 1500
_LONGEST_QUOTE = 300
_SHORTEST_SENTENCE = 6  # words
# As in "PLACE: what is wrong", or in "context=('properties', 'total')".
_REST_OF_A_PLACE = re.compile(r"'?(?:[:/.]| ')|'(?>, '[^']*')*+,?\), ")
_ENUM_MEMBER = re.compile(r"<\w+\.\w+: '([^']*)'>|\b[A-Z]\w*Enum\.(\w+)")  # as Python prints one
# Where in its own schema of a request a server found the fault.
_IN_SERVERS_SCHEMA = re.compile(r"(?<![\w#])/properties/(?:messages|input)/[\w/]+")
_CHINESE = re.compile(r"[\u4e00-\u9fff]+")  # written with no space before or after a field's name


@dataclass(frozen=True)
class Reading:
    rule: Rule
    pointer: str
    subject: str  # in words
    words: str  # the server's
    remedy: Remedy | None = None
    is_vague: bool = False  # the error only hints at the place
    rivals: tuple[str, ...] = ()  # other places that its words fit as well

    def finding(self, line: int = 0) -> Finding:
        rule = self.rule
        message = rule.message.format(subject=self.subject, words=quoted(self.words))
        fix, remedy = (self.remedy.advice or rule.fix, rule.remedy) if self.remedy else (rule.fix, "")
        return Finding(rule.id, rule.effect, self.pointer, line, message, FROM_ERROR, fix, remedy=remedy)


def read_against(message: str, places: list[Place], layout: Layout) -> Reading | None:
    """`places` are those that the error spells out. None if it names nothing."""
    words, spots = _words(message), spots_in(layout)
    complaint = complaint_in(words, layout.target)
    subject = subject_of(words, complaint, places, spots, layout)
    if subject and not complaint and len(words.split()) >= _SHORTEST_SENTENCE:
        complaint = complaint_in("invalid", layout.target)  # whatever an error says of a thing, it is not praise
    if subject is None:
        is_missing = complaint is not None and complaint.rule.id == "error.required"
        return read_alone(message, layout.target) if is_missing else None
    spot = subject.spot
    is_part = spot.area == "turns" and bool(subject.feature) and part_of(spot).count("/") > 3
    place = part_of(spot) if is_part else spot.pointer
    if complaint is None:
        return Reading(place_rule(layout.target), place, _in_words(subject), message)
    is_guess = subject.is_vague and not complaint.is_true_of(spot.value)
    remedy = None if is_guess else remedy_for(Case(layout, complaint, subject, spots))
    return Reading(complaint.rule, place, _in_words(subject), message, remedy, subject.is_vague, subject.rivals)


def read_alone(message: str, target: Target) -> Reading | None:
    """With no request to look in, the subject is the first thing that is written like a name, or else a feature."""
    words = _words(message)
    names = [*PATH.finditer(words), *(token for token in TOKEN.finditer(words) if is_marked(words, *token.span()))]
    names.sort(key=lambda name: name.start())
    leads = [name for name in names if _REST_OF_A_PLACE.match(words, name.end())]
    subjects = [f"`{name[0]}`" for name in names if name not in leads and name[0] != "$"]
    features = (each for each in vocabulary().features if not each.vague)
    subjects += [each.name for each in features if re.search(each.words, words, re.IGNORECASE)]
    subjects += [f"`{name[0]}`" for name in leads]
    complaint = complaint_in(words, target)
    return Reading(complaint.rule, "", subjects[0], message, is_vague=True) if complaint and subjects else None


def quoted(message: str) -> str:
    return textwrap.shorten(message, _LONGEST_QUOTE, placeholder=" …")


def _words(message: str) -> str:
    """Pydantic has a complaint for each branch of a union, and the one that it got furthest into is the one meant."""
    text = _CHINESE.sub(r" \g<0> ", re.sub("|".join(vocabulary().noise), "", message[:_LONGEST_READ]))
    text = _ENUM_MEMBER.sub(lambda member: f"'{member[1] or member[2]}'", re.sub(r"\s+", " ", text))
    text = _IN_SERVERS_SCHEMA.sub(lambda path: ".".join(re.findall(r"/properties/(\w+)", path[0])), text)
    entries = re.split(r"; (?=[\w.\[\],-]+: )", text)
    return max(entries, key=lambda entry: entry.partition(": ")[0].count("."))


def _in_words(subject: Subject) -> str:
    spot = subject.spot
    name = f"`{spot.key if spot.area == 'schema' else dotted(spot.pointer)}`"
    if subject.feature and spot.area in ("turn", "turns"):
        return subject.feature
    return f"{jsontext.excerpt(spot.value, 40)} as {name}" if subject.is_by_value else name
