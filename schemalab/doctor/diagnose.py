"""A schema or a tool list, and a target -> findings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from schemalab.conversation.task import Output
from schemalab.conversation.tools import Tool
from schemalab.doctor.facts import Situation
from schemalab.doctor.finding import EFFECTS, Effect, Finding, Measurement, Role
from schemalab.doctor.rulebook import common_rules, rules_for
from schemalab.doctor.scan import Hit
from schemalab.doctor.schemas import schema_findings, without_echoes
from schemalab.doctor.settings import Ask, Places, setting_findings
from schemalab.doctor.subjects import Subject, subjects, tools_in
from schemalab.doctor.toolset import toolset_hits
from schemalab.doctor.wording import finding_for
from schemalab.providers import Target
from schemalab.text import pointer
from schemalab.text.document import Document, Source

__all__ = ["Diagnosis", "Group", "diagnose", "diagnose_output", "diagnose_tools", "group"]

_APART = Places("/model", "/output", "/output", "/tools", "/choice")  # tells findings apart where there is no body


class Diagnosis(Struct, frozen=True):
    findings: list[Finding]  # worst first
    target: Target

    @property
    def worst(self) -> Effect | None:
        return self.findings[0].effect if self.findings else None


class Group(Struct, frozen=True):
    """The repeats of one rule."""

    rule: str
    effect: Effect
    findings: list[Finding]


def diagnose(
    document: Document,
    target: Target,
    *,
    role: Role | None = None,
    strict: bool | None = None,
    at: str = "",
    measured: Iterable[Measurement] = (),
) -> Diagnosis:
    """Check the schema at `at`, or the document's tools.

    A document that is checked whole also gets, at its root, what the rules say of sending it at all.
    """
    measured = tuple(measured)
    if (tools := tools_in(document, role, at)) is not None:
        role, findings = "tool", diagnose_tools(document, tools, target, strict=strict, measured=measured).findings
    elif isinstance(document, Source) and not at:
        role = role or "output"
        findings = _source_findings(document, target, role, strict, measured)
    else:
        (subject,) = subjects(document, role, strict, at)
        role, findings = subject.role, diagnose_output(document, subject, target, measured)
    if not at:
        about_sending = sending_findings(target, role, strict, measured)
        findings = [replace(found, line=document.line("")) for found in about_sending] + findings
    if isinstance(document, Source):
        from schemalab.doctor.advice import advised

        findings = advised(document, [in_source(finding, document) for finding in findings])
    return Diagnosis(worst_first(findings), target)


def in_source(finding: Finding, document: Document) -> Finding:
    """In code, a finding names the field that it is about."""
    if not isinstance(document, Source) or not (origin := document.origin(finding.pointer)):
        return finding
    if unknown := document.blank_at(finding.pointer):  # no fault of the real schema, which we cannot see
        message = f"A blank stands in for {unknown.what}, which this source does not show. {finding.message}"
        finding = replace(
            finding, effect="note", message=message, fix="Put its definition into the same text.", remedy=""
        )
    return replace(finding, field=origin.field, file=origin.file or document.file)


def diagnose_output(
    document: Document, subject: Subject, target: Target, measured: Iterable[Measurement] = ()
) -> list[Finding]:
    """For one schema that is no part of a list of tools."""
    findings = _subject_findings(document, subject, target, _probed(measured, target, subject.role))
    return findings + _duplicate_keys(document, Situation.of(target, subject.role), [subject.pointer])


def diagnose_tools(
    document: Document,
    tools: Sequence[Tool],
    target: Target,
    *,
    strict: bool | None = None,
    measured: Iterable[Measurement] = (),
) -> Diagnosis:
    """`strict` holds for the tools that do not say."""
    probed = _probed(measured, target, "tool")
    hits = toolset_hits(tools, target, strict)
    findings = without_echoes([finding_for(rule, hit, line=document.line(hit.pointer)) for rule, hit in hits])
    for tool in tools:
        if tool.parameters is not None:
            findings += _subject_findings(document, Subject.of(tool, strict), target, probed)
    duplicates = _duplicate_keys(document, Situation.of(target, "tool"), [tool.pointer for tool in tools])
    return Diagnosis(worst_first(findings + duplicates), target)


def group(findings: Iterable[Finding]) -> list[Group]:
    repeats: dict[tuple[str, Effect], list[Finding]] = defaultdict(list)
    for finding in findings:
        repeats[finding.rule, finding.effect].append(finding)
    return sorted((Group(*key, found) for key, found in repeats.items()), key=lambda each: EFFECTS.index(each.effect))


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: EFFECTS.index(finding.effect))


def target_name(target: Target, among: Iterable[Target]) -> str:
    """The provider as it was typed, with the model and endpoint where it stands for more than one target."""
    is_shared = any(other.provider == target.provider and other != target for other in among)
    return f"{target.provider} {target.model} {target.endpoint}" if is_shared else target.provider


def attributed(finding: Finding, target: Target, among: Collection[Target]) -> Finding:
    """Of several targets, each finding names its own."""
    return replace(finding, target=target_name(target, among)) if len(among) > 1 else finding


@lru_cache(maxsize=256)
def sending_findings(
    target: Target, role: Role, strict: bool | None, measured: tuple[Measurement, ...] = (), *, forcing: bool = False
) -> tuple[Finding, ...]:
    """What holds of any schema sent to the target in this role. `forcing` adds what depends on `tool_choice`."""
    output = Output("json_schema", {}, strict=strict is not False) if role == "output" else Output()
    ask = Ask(target, output, () if role == "output" else (Tool("tool"),), None, _APART)
    rules = [
        rule for rule in rules_for(Situation.of(target, "output", output.strict)) if not rule.given and not rule.quiet
    ]
    return tuple(
        replace(finding, pointer="", lost=("",) if finding.lost else ())
        for finding in worst_first(setting_findings(ask, rules, measured))
        if forcing or finding.pointer != _APART.choice
    )


def _subject_findings(
    document: Document, subject: Subject, target: Target, probed: tuple[Measurement, ...]
) -> list[Finding]:
    subject = subject.read_by(target)
    findings = schema_findings(subject.schema, subject.situation(target), subject.pointer, document.line, probed)
    return [_as_written(finding, subject, document) for finding in without_echoes(findings)]


def _source_findings(
    source: Source, target: Target, role: Role, strict: bool | None, measured: tuple[Measurement, ...]
) -> list[Finding]:
    """Of what the SDK's helper sends for it, if it has one."""
    from schemalab.doctor.helpers import sent_for

    if sent := sent_for(source, target, role, strict):
        situation = Situation.of(target, role, sent.helper.makes_strict or strict, sent.dialect)
        found = schema_findings(sent.schema, situation, measured=_probed(measured, target, role))
        return without_echoes(sent.with_findings(found))
    return diagnose_output(source, Subject(source.value, "", role, strict), target, measured)


def _as_written(finding: Finding, subject: Subject, document: Document) -> Finding:
    if (place := subject.written_pointer(finding.pointer)) == finding.pointer:
        return finding
    inside = f" It is at {finding.pointer.removeprefix(place)} in the schema's text." * isinstance(subject.written, str)
    return replace(finding, pointer=place, line=document.line(place), message=finding.message + inside)


def _probed(measured: Iterable[Measurement], target: Target, role: Role) -> tuple[Measurement, ...]:
    """Keywords are probed in output schemas, which says nothing of tools unless outputs travel as tools."""
    return tuple(measured) if role == "output" or target.endpoint in target.facts.wire.schema_as_tool else ()


def _duplicate_keys(document: Document, situation: Situation, places: list[str]) -> list[Finding]:
    if not document.duplicates:
        return []
    rule = next(rule for rule in common_rules(situation) if rule.kind == "duplicate_key")
    roots, findings = set(places), []
    for place, earlier in document.duplicates.items():
        holder = place
        while holder and holder not in roots:
            holder = pointer.parent(holder)
        if holder in roots:
            hit = Hit(place, name=pointer.last(place), earlier=earlier)
            findings.append(finding_for(rule, hit, line=document.line(place)))
    return findings
