"""Weighs what is wrong with a request against what its error says."""

import dataclasses
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from schemalab import wire
from schemalab.doctor.body import diagnose_body, located, request_rules, suspects
from schemalab.doctor.facts import Rule
from schemalab.doctor.finding import EFFECTS, Finding, Measurement
from schemalab.doctor.request.computed import Doubts
from schemalab.doctor.request.error_text import ProviderError, read_error_text
from schemalab.doctor.request.kinds import ABOUT_THE_REPLY, FROM_ERROR, LAST_RESORTS, known_kind, place_rule
from schemalab.doctor.request.places import Place, places_in
from schemalab.doctor.request.reading import Reading, read_against
from schemalab.doctor.request.target import upstream_of
from schemalab.doctor.scan import Hit
from schemalab.doctor.wording import finding_for
from schemalab.importers.request_file import RequestFile
from schemalab.importers.sdk_code.script import Script
from schemalab.providers import Target
from schemalab.schema.walk import declared_types
from schemalab.text import pointer
from schemalab.text.document import Document
from schemalab.wire import Layout
from schemalab.wire.shapes import as_object

_NEAR = 2  # a property that `required` leaves out is two steps below its object


@dataclass(frozen=True)
class Explanation:
    findings: list[Finding]  # likeliest first
    target: Target
    error_message: str = ""  # the provider's words
    recognised: bool = True  # False if an error was given that no rule or known kind explains


class _Fit(IntEnum):
    NAMED = 0  # the error is this rule's, and names no other place
    AT_PLACE = 1  # a known rejection where the error points, in words that we do not know
    ELSEWHERE = 2  # the error is this rule's, but points to another schema
    NONE = 3


def explain(
    request: RequestFile, target: Target, error: str = "", *, measured: Iterable[Measurement] = ()
) -> Explanation:
    """`error` is a raw body, an SDK's exception text or a log line."""
    found = _weighed(request, target, error, tuple(measured))
    if not (request.script and request.script.embedded):
        return found
    from schemalab.doctor.request.embedded import in_source_terms

    return dataclasses.replace(found, findings=in_source_terms(found.findings, request.script))


def _weighed(request: RequestFile, target: Target, error: str, measured: tuple[Measurement, ...]) -> Explanation:
    said, layout, document = read_error_text(error), wire.layout_of(request.body, target), request.document
    findings, quiet = _candidates(request, layout, said.message, measured)
    if request.script:
        findings, quiet = (_without_doubt(each, request.script, layout) for each in (findings, quiet))
    if not said.message:
        findings.sort(key=lambda each: (*_gravity(each), _doubt(each)))
        return Explanation([_at_the_mode(each, "", layout, document) for each in findings], target)
    places = places_in(said, layout)
    clues = _Clues(said.message, places, layout)
    findings += [finding for finding in quiet if clues.fit(finding) == _Fit.NAMED]
    findings.sort(key=clues.rank)
    best = clues.fit(findings[0]) if findings else _Fit.NONE
    if best == _Fit.NAMED:
        first = _at_the_mode(_confirmed(findings[0]), said.message, layout, document)
        return Explanation([first, *findings[1:]], target, said.message)
    kind = _kind_finding(said, layout, document)
    if kind and kind.rule != ABOUT_THE_REPLY and any(place.pointer.count("/") > 1 for place in places):
        kind = None
    reading = None if kind and kind.rule not in LAST_RESORTS else read_against(said.message, places, layout)
    if not (kind or reading):
        kind = _kind_finding(ProviderError(said.codes), layout, document)
    if kind and (reading is None or reading.is_vague or reading.pointer == "/model"):
        return Explanation([kind, *findings], target, said.message)
    if reading is None:
        return Explanation(findings, target, said.message, recognised=False)
    if known := next((finding for finding in findings if _says_more(finding, reading, layout)), None):
        findings = [_confirmed(known), *(finding for finding in findings if finding is not known)]
    elif best != _Fit.AT_PLACE or reading.remedy:
        findings.insert(0, reading.finding(document.line(reading.pointer) if reading.pointer else 0))
    return Explanation(findings, target, said.message, recognised=reading.rule is not place_rule(target))


def _at_the_mode(finding: Finding, message: str, layout: Layout, document: Document) -> Finding:
    """A refusal that speaks of an output format's `type`, or of its value, is of that mode and not the whole field."""
    found = next((each for each in layout.outputs if each.pointer == finding.pointer), None)
    if not found or as_object(found.value).get("type") != found.output.mode or finding.effect != "rejected":
        return finding
    if not (re.search(r"\btype\b", message) if message else found.output.mode in finding.message):
        return finding
    place = f"{finding.pointer}/type"
    return replace(finding, pointer=place, line=document.line(place))


def _says_more(finding: Finding, reading: Reading, layout: Layout) -> bool:
    """A rule at the very place knows why, and may know a better repair than the error's words give.

    Where the words leave a choice of places, or name only a whole turn or schema, a fault that we see there ourselves
    is the likeliest.
    """
    if not reading.pointer:
        return False
    is_in_a_turn = finding.pointer.startswith(f"{layout.turns_place}/")
    is_foreseen = finding.rule.startswith("request.") or (is_in_a_turn and bool(finding.errors))
    is_loose = reading.is_vague or reading.rivals or pointer.parent(reading.pointer) == layout.turns_place
    is_among = any(pointer.is_within(finding.pointer, place) for place in (reading.pointer, *reading.rivals))
    if is_loose and is_among and not reading.remedy and (finding.effect == "rejected" or is_foreseen):
        return True
    is_there = pointer.is_within(finding.pointer, reading.pointer)
    return is_there and finding.effect == "rejected" and bool(finding.remedy or not reading.remedy)


def _candidates(
    request: RequestFile, layout: Layout, message: str, measured: tuple[Measurement, ...]
) -> tuple[list[Finding], list[Finding]]:
    """The findings that hold anyway, and those that count only if the error names them."""
    document, target = request.document, layout.target
    findings = diagnose_body(document, target, measured=measured)
    if request.script and request.script.embedded:
        from schemalab.doctor.request.embedded import with_helper_findings

        findings = with_helper_findings(findings, request.script)
    if syntax := syntax_hit(request, layout):
        findings.insert(0, finding_for(*syntax, line=request.line_not_json or document.line("")))
    quiet = located(suspects(layout), document) if message else []
    if upstream := upstream_of(target, message):
        known = {(finding.rule, finding.pointer) for finding in (*findings, *quiet)}
        passed_on = []
        for finding in diagnose_body(document, upstream):
            if (finding.rule, finding.pointer) not in known and finding.pointer:
                is_passed_on = target.facts.signs.upstreams and not finding.rule.startswith("request.")
                if is_passed_on and finding.effect == "rejected":
                    passed_on.append(_behind_gateway(finding, upstream))
                else:
                    quiet.append(finding)
        findings = passed_on + findings  # ahead of the gateway's own notes, which foresee no refusal
    return findings, quiet


def _without_doubt(findings: list[Finding], script: Script, layout: Layout) -> list[Finding]:
    doubts = Doubts(script, layout)
    return [finding for finding in findings if not doubts.cover(finding.rule, finding.pointer)]


def syntax_hit(request: RequestFile, layout: Layout) -> tuple[Rule, Hit] | None:
    """A curl command sends its body as it stands, which we may have read leniently."""
    if not request.is_curl or request.document.syntax == "JSON":
        return None
    rule = next(rule for rule in request_rules(layout) if rule.id == "request.not-json")
    return rule, Hit("", syntax=request.document.syntax)


def _behind_gateway(finding: Finding, upstream: Target) -> Finding:
    """A gateway passes schemas and settings on, but may rewrite them or choose another host of that model."""
    return replace(finding, effect="note", message=f"If it reaches {upstream.facts.label} unchanged: {finding.message}")


class _Clues:
    def __init__(self, message: str, places: list[Place], layout: Layout) -> None:
        self._message = message
        self._body = layout.body
        self._numbered_as_sent = (f"{layout.tools_place}/", *(f"{found.pointer}/" for found in layout.outputs))
        turns = layout.members(layout.body, layout.turns_key)
        self._ids = {half.pointer: half.id for place, turn in turns for half in layout.halves(turn, place)}
        self._places = {place.pointer: (order, place.exact) for order, place in reversed(list(enumerate(places)))}
        self._above = {pointer.parent(place.pointer): 1 for place in places}
        self._above = {pointer.parent(place): 2 for place in self._above} | self._above
        self._words = set(re.findall(r"[\w$-]+", message)) | set(re.findall(r"""['"`]([^'"`]+)(?=['"`])""", message))
        self._matches: dict[tuple[str, ...], bool] = {}

    def rank(self, finding: Finding) -> tuple[int, ...]:
        if (fit := self.fit(finding)) == _Fit.NONE:
            return fit, *_gravity(finding)
        distance, order = self._distance(finding.pointer) or (1000, 0)
        return fit, self._quotes_another_id(finding), distance, -self._mentions(finding), *_gravity(finding), order

    def fit(self, finding: Finding) -> _Fit:
        if finding.errors not in self._matches:
            self._matches[finding.errors] = any(re.search(error, self._message) for error in finding.errors)
        near = self._distance(finding.pointer)
        if self._matches[finding.errors]:
            # Servers renumber turns (they merge some, and hoist system messages), so those indices are only a hint.
            is_numbered_as_sent = finding.pointer.startswith(self._numbered_as_sent)
            return _Fit.ELSEWHERE if self._places and near is None and is_numbered_as_sent else _Fit.NAMED
        return _Fit.AT_PLACE if near and near[0] <= _NEAR and finding.effect == "rejected" else _Fit.NONE

    def _distance(self, place: str) -> tuple[int, int] | None:
        """Steps to the nearest named place, and that place's order. A finding lies in it, or just around it."""
        holder, steps = place, 0
        while holder:
            if found := self._places.get(holder):
                return steps if found[1] else 0, found[0]
            holder, steps = pointer.parent(holder), steps + 1
        return (self._above[place], len(self._places)) if place and place in self._above else None

    def _value(self, place: str) -> Any:
        try:
            return pointer.lookup(self._body, place)
        except LookupError:
            return None

    def _quotes_another_id(self, finding: Finding) -> bool:
        """False for a call or result whose id the error quotes, which is surer than any index."""
        ids = (self._ids.get(finding.pointer), as_object(self._value(finding.pointer)).get("id"))
        return not any(isinstance(each, str) and each in self._words for each in ids)

    def _mentions(self, finding: Finding) -> int:
        """How much of what stands at the finding the error quotes: its key, its value, its node's type."""
        value, holder = self._value(finding.pointer), self._value(pointer.parent(finding.pointer))
        fields = as_object(value)
        members = fields.get("enum") if isinstance(fields.get("enum"), list) else value
        quotable = [*pointer.split(finding.pointer)[-1:], value, *declared_types(holder)]
        quotable += [as_object(fields.get("function")).get("name"), *(members[:1] if isinstance(members, list) else ())]
        quotable += re.findall(r"`([^`]+)`", finding.message)[:1]
        return sum(type(each) in (str, int) and str(each) in self._words for each in quotable)


def _gravity(finding: Finding) -> tuple[int, bool]:
    """Nearly every object is closed or open, so a silent change of that is the least likely to be what went wrong."""
    is_about_closing = finding.remedy == "close_object" or finding.pointer.endswith("/additionalProperties")
    is_routine = is_about_closing and finding.effect != "rejected"
    return EFFECTS.index("note" if is_routine and finding.effect == "changed" else finding.effect), is_routine


def _doubt(finding: Finding) -> tuple[bool, bool]:
    """Of notes, those that foresee a refusal come first, and of these the undisputed ones."""
    is_note = finding.effect == "note"
    return is_note and not finding.errors, is_note and finding.evidence.startswith("sources conflict")


def _confirmed(finding: Finding) -> Finding:
    """What we held to be harmless or silent has now been refused."""
    if finding.effect == "rejected":
        return finding
    message = f"The error points here. {finding.message}"
    return replace(finding, effect="rejected", message=message, evidence=f"{FROM_ERROR}; {finding.evidence}")


def _kind_finding(said: ProviderError, layout: Layout, document: Document) -> Finding | None:
    if not (rule := known_kind(said.message, said.status, layout.target)):
        return None
    areas = {"turns": layout.turns_place, "model": "/model", "tools": layout.tools_place}
    areas |= {"choice": layout.choice_place, "output": layout.output_place}
    place = next((layout.spelt(areas[about]) for about in rule.values if layout.get(areas[about]) is not None), "")
    return error_finding(rule, place, document.line(place) if place else _line_of_address(rule, layout, document))


def _line_of_address(rule: Rule, layout: Layout, document: Document) -> int:
    """Some formats name the model in the URL. Any other such error is about no line."""
    lines = enumerate(document.source_lines if "model" in rule.values else (), 1)
    return next((number for number, line in lines if layout.target.model in unquote(line)), 0)


def error_finding(rule: Rule, place: str, line: int) -> Finding:
    return Finding(rule.id, rule.effect, place, line, rule.message, FROM_ERROR, rule.fix)
