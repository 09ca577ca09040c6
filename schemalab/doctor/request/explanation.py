"""Weighs what is wrong with a request against what its error says."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from msgspec.structs import replace

from schemalab.doctor.finding import EFFECTS, Finding, Measurement
from schemalab.doctor.request.checks import request_faults, schema_findings, setting_findings
from schemalab.doctor.request.error_text import ProviderError, read_error_text
from schemalab.doctor.request.faults import Fault, effect_of, finding_of
from schemalab.doctor.request.kinds import known_kind
from schemalab.doctor.request.layout import Layout
from schemalab.doctor.request.places import Place, narrowed, places_in
from schemalab.doctor.request.target import upstream_of
from schemalab.importers.request_file import RequestFile
from schemalab.providers import Target
from schemalab.schema.walk import declared_types
from schemalab.text import pointer
from schemalab.text.document import Document
from schemalab.wire.shapes import as_object

_FROM_ERROR = "the server's error"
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
    said, layout, document = read_error_text(error), Layout(request.body, target), request.document
    findings, quiet = _candidates(request, layout, said.message, tuple(measured))
    if not said.message:
        return Explanation(sorted(findings, key=_gravity), target)
    places = places_in(said, layout)
    clues = _Clues(said.message, places, request.body)
    findings += [finding for finding in quiet if clues.fit(finding) == _Fit.NAMED]
    findings.sort(key=clues.rank)
    best = clues.fit(findings[0]) if findings else _Fit.NONE
    if best == _Fit.NAMED:
        return Explanation([_confirmed(findings[0]), *findings[1:]], target, said.message)
    if not any(place.pointer.count("/") > 1 for place in places) and (kind := _kind_finding(said, document)):
        return Explanation([kind, *findings], target, said.message)
    if best != _Fit.AT_PLACE and (blamed := narrowed(places, said.message, layout)):
        findings.insert(0, _place_finding(blamed, document))
    return Explanation(findings, target, said.message, recognised=False)


def _candidates(
    request: RequestFile, layout: Layout, message: str, measured: tuple[Measurement, ...]
) -> tuple[list[Finding], list[Finding]]:
    """The findings that hold anyway, and those that count only if the error names them."""
    document, target = request.document, layout.target
    faults = request_faults(layout)
    if request.is_curl and document.syntax != "JSON":
        faults.insert(0, Fault("not-json", "", lambda: None, syntax=document.syntax))
    findings = [finding_of(fault, target) for fault in faults if effect_of(fault, target) != "quiet"]
    quiet = [finding_of(fault, target) for fault in faults if message and effect_of(fault, target) == "quiet"]
    findings += setting_findings(layout, measured) + schema_findings(document, layout, measured)
    if upstream := upstream_of(target, message):
        behind = Layout(layout.body, upstream)
        known = {(finding.rule, finding.pointer) for finding in findings}
        for finding in setting_findings(behind) + schema_findings(document, behind):
            if (finding.rule, finding.pointer) not in known and finding.pointer:
                is_likely = target.provider == "openrouter" and finding.effect == "rejected"
                (findings if is_likely else quiet).append(finding)

    def located(found: list[Finding]) -> list[Finding]:
        return [finding if finding.line else replace(finding, line=document.line(finding.pointer)) for finding in found]

    return located(findings), located(quiet)


class _Clues:
    def __init__(self, message: str, places: list[Place], body: dict[str, Any]) -> None:
        self._message = message
        self._body = body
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
            is_numbered_as_sent = finding.pointer.startswith(("/tools/", "/response_format/", "/text/", "/output_"))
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
        fields = as_object(self._value(finding.pointer))
        ids = (fields.get(key) for key in ("id", "call_id", "tool_call_id", "tool_use_id"))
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
    return EFFECTS.index(finding.effect), is_about_closing and finding.effect != "rejected"


def _confirmed(finding: Finding) -> Finding:
    """What we held to be harmless or silent has now been refused."""
    if finding.effect == "rejected":
        return finding
    message = f"The error points here. {finding.message}"
    return replace(finding, effect="rejected", message=message, evidence=f"{_FROM_ERROR}; {finding.evidence}")


def _kind_finding(said: ProviderError, document: Document) -> Finding | None:
    if not (kind := known_kind(said.message, said.status)):
        return None
    place = next((f"/{field}" for field in kind.fields if field in document.value), "")
    line = document.line(place) if place else 0
    return Finding(f"error.{kind.name}", "rejected", place, line, kind.message, _FROM_ERROR, kind.fix)


def _place_finding(place: str, document: Document) -> Finding:
    message = "The error points here, but no rule that we know explains it."
    fix = "Change what the error asks for, or shrink the request to see what it depends on."
    return Finding("error.place", "rejected", place, document.line(place), message, _FROM_ERROR, fix)
