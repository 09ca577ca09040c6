"""Explains an error whose request is not at hand: alone, or with just the schema or the tools."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.conversation.task import Output, Task
from schemalab.conversation.turns import Turn
from schemalab.doctor.diagnose import diagnose, in_source
from schemalab.doctor.facts import ERROR, REPLY, Rule, Situation
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.request.error_text import ProviderError, read_error_text
from schemalab.doctor.request.explanation import Explanation, error_finding, explain
from schemalab.doctor.request.kinds import FROM_ERROR, known_kind
from schemalab.doctor.request.places import tool_named_in
from schemalab.doctor.request.reading import quoted, read_alone
from schemalab.doctor.request.target import speaker_of
from schemalab.doctor.rulebook import rules_for
from schemalab.doctor.scan import Hit
from schemalab.doctor.subjects import tools_in
from schemalab.doctor.wording import finding_for
from schemalab.importers.request_file import RequestFile
from schemalab.providers import Target
from schemalab.text import pointer
from schemalab.text.document import Document, Source
from schemalab.wire.tools import read_tool

_BLANK = re.compile(r"\{([a-z]+)\}")
_UNKNOWN = "…"  # in a rule's sentences, what only the request could fill in
_TELLING_WORDING = 17  # letters; a shorter one serves to rank a request's findings, and proves nothing alone
_MOST_GUESSES = 4
_ABOUT_A_TOOL = re.compile(r"(?i)\btools?\b|function|input_schema")


def explain_error(
    error: str,
    schema: Document | None = None,
    provider: str | None = None,
    model: str | None = None,
    endpoint: str | None = None,
) -> Explanation:
    """The findings' pointers and lines are those of `schema`, which may also be a list of tools."""
    said = read_error_text(error)
    target = providers.target(provider or speaker_of(error) or providers.GENERIC, model, endpoint)
    findings: list[Finding] = []
    if schema is not None:
        readings = [each.explained(error, target) for each in _stand_ins(schema, said.message, target)]
        if found := next((found for found, is_cause in readings if is_cause), None):
            return Explanation(found, target, said.message)
        findings = readings[0][0]
    causes = _causes(said, target)
    return Explanation(causes + findings, target, said.message, recognised=bool(causes))


@dataclass(frozen=True)
class _StandIn:
    """A request such as would have carried a document."""

    document: Document
    task: Task

    def explained(self, error: str, target: Target) -> tuple[list[Finding], bool]:
        """The findings in the document, and whether the first of them explains the error."""
        request = wire.encode(self.task, target).request
        layout = wire.layout_of(request.body, target)
        homes = dict.fromkeys(layout.output_pointers, "")
        for sent, own in zip(layout.tools, self.task.tools, strict=False):
            homes |= {sent.schema_pointer: own.schema_pointer}
            homes |= {sent.name_pointer: own.name_pointer, sent.pointer: own.pointer} if own.name_pointer else {}
        explanation = explain(RequestFile.of(request), target, error)
        placed = [self._placed(finding, homes) for finding in explanation.findings]
        findings, is_cause = [each for each in placed if each], explanation.recognised and any(placed[:1])
        if isinstance(self.document, Source):
            findings = self._of_model(self.document, target, findings[0] if is_cause else None)
        return findings, is_cause

    def _of_model(self, source: Source, target: Target, cause: Finding | None) -> list[Finding]:
        """As the SDK's helper sends it, unless the error is one that the helper would have prevented."""
        role: Role = "tool" if self.task.tools else "output"
        strict = self.task.tools[0].strict if self.task.tools else self.task.output.strict
        routes = (source, dataclasses.replace(source, uses_helper=False))
        readings = [diagnose(each, target, role=role, strict=strict).findings for each in routes]
        if cause is None:
            return readings[0]
        for findings in readings:
            if same := {(each.rule, each.pointer): each for each in findings}.get((cause.rule, cause.pointer)):
                first = replace(in_source(cause, source), fix=same.fix, lines=same.lines)
                return [first, *(each for each in findings if each is not same)]
        return [in_source(cause, source), *readings[0]]

    def _placed(self, finding: Finding, homes: dict[str, str]) -> Finding | None:
        if (root := next((root for root in homes if pointer.is_within(finding.pointer, root)), None)) is None:
            return None
        place = homes[root] + finding.pointer.removeprefix(root)
        return replace(finding, pointer=place, line=self.document.line(place))


def _stand_ins(document: Document, message: str, target: Target) -> Iterator[_StandIn]:
    """Likeliest first. Only the error tells whether the schema was an output's or a tool's, and whether strict."""
    turns = (Turn.say("user", "Answer in JSON."),)
    for strict in (None, True):
        if tools := tools_in(document, None):
            tools = tuple(replace(tool, strict=True, spelling="other") if strict else tool for tool in tools)
            yield _StandIn(document, Task(turns, tools=tools))
        elif _ABOUT_A_TOOL.search(message):
            written = {"name": tool_named_in(message) or "tool", "parameters": document.value}
            tool = replace(read_tool(written, ""), strict=strict, name_pointer="", schema_pointer="")
            yield _StandIn(document, Task(turns, tools=(replace(tool, spelling="other"),)))
        else:
            yield _StandIn(document, Task(turns, Output("json_schema", document.value, strict=not strict)))


def _causes(said: ProviderError, target: Target) -> list[Finding]:
    if kind := known_kind(said.message, said.status, target):
        return [error_finding(kind, "", 0)]
    endpoints = dict.fromkeys([target.endpoint, *target.facts.endpoints])
    situations = (
        Situation.of(replace(target, endpoint=endpoint), role, strict)
        for endpoint in endpoints
        for role in ("output", "tool")
        for strict in (True, False)
    )
    rules = dict.fromkeys(rule for each in situations for rule in rules_for(each) if rule.kind not in (ERROR, REPLY))
    known = list({found.rule: found for rule in rules if (found := _by_wording(rule, said.message))}.values())
    if len(known) == 1:
        return known
    # Where several rules share a wording, only the request could tell them apart.
    reading = read_alone(said.message, target)
    if reading and (name := re.search(r"(\w+)\W*`$", reading.subject)):
        # A guess that only repeats the error has nothing but its advice to show that it is about the same thing.
        own_words = ((each, f"{each.message} {each.fix}".replace(quoted(said.message), "")) for each in known)
        known = [each for each, words in own_words if name[1].lower() in words.lower()]
    possible = [replace(each, message=f"Possibly: {each.message}") for each in known[:_MOST_GUESSES]]
    return [reading.finding(), *possible] if reading else possible


def _by_wording(rule: Rule, message: str) -> Finding | None:
    """The rule's finding, if the error is in its words and its advice needs nothing from the request."""
    for keyword in rule.keywords or ("",):
        hit = Hit("", keyword=keyword) if keyword else Hit("")
        blanks = set(_BLANK.findall(" ".join((rule.message, rule.fix, *rule.errors)))) - {"limit", *hit.fields}
        hit.fields |= dict.fromkeys(blanks, _UNKNOWN)
        found = finding_for(rule, hit)
        for error in found.errors:
            match = re.search(error.replace(_UNKNOWN, r"[^\s'\"`]{1,80}"), message)
            length = sum(len(word) for word in re.findall(r"\w+", match[0]) if word in error) if match else 0
            if length >= _TELLING_WORDING and _UNKNOWN not in found.fix:
                words = f"The server says: “{quoted(message)}”" if _UNKNOWN in found.message else found.message
                return replace(found, effect="rejected", message=words, evidence=f"{FROM_ERROR}; {found.evidence}")
    return None
