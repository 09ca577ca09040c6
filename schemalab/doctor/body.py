"""The one diagnosis of a request body: before it is sent, after it is refused, and when it is pasted."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from schemalab import wire
from schemalab.conversation.task import Output, Task
from schemalab.doctor.diagnose import diagnose_output, diagnose_tools, worst_first
from schemalab.doctor.facts import FAULT, Rule, Situation
from schemalab.doctor.fields import FIELD_KINDS, UNLISTED, conditions_hold, field_hits
from schemalab.doctor.finding import Finding, Measurement
from schemalab.doctor.rulebook import common_rules, rules_for
from schemalab.doctor.scan import Hit
from schemalab.doctor.settings import Ask, Places, setting_findings
from schemalab.doctor.subjects import Subject
from schemalab.doctor.toolset import TOOL_KINDS
from schemalab.doctor.wording import finding_for
from schemalab.providers import Target
from schemalab.text import pointer
from schemalab.text.document import Document
from schemalab.wire import Layout
from schemalab.wire.body.translation import foreign_outputs


def diagnose_body(document: Document, target: Target, *, measured: Iterable[Measurement] = ()) -> list[Finding]:
    """Every finding, worst first, on its line of the document."""
    layout, measured = wire.layout_of(document.value, target), tuple(measured)
    findings = located(request_findings(layout, measured), document) + schema_findings(document, layout, measured)
    return worst_first(findings)


def request_findings(layout: Layout, measured: Iterable[Measurement] = ()) -> list[Finding]:
    """The part of the diagnosis that is not about a schema. Its lines are 0."""
    found = [finding_for(rule, hit) for rule, hit in request_hits(layout) if not rule.quiet]
    return found + asked_findings(layout, measured)


def suspects(layout: Layout) -> list[Finding]:
    """What is not known to be wrong, and so counts only where the server's error names it."""
    found = [finding_for(rule, hit) for rule, hit in request_hits(layout) if rule.quiet]
    return found + setting_findings(_ask(layout), [rule for rule in _setting_rules(layout) if rule.quiet])


def diagnose_settings(task: Task, target: Target, *, measured: Iterable[Measurement] = ()) -> list[Finding]:
    """Worst first, what holds of a task's body whatever its turns and schemas are."""
    layout = wire.layout_of(wire.encode(task, target).body, target)
    found = [finding_for(rule, hit) for rule, hit in _field_hits(layout) if not rule.quiet]
    return worst_first(asked_findings(layout, measured) + found)


def asked_findings(layout: Layout, measured: Iterable[Measurement] = ()) -> list[Finding]:
    return setting_findings(_ask(layout), [rule for rule in _setting_rules(layout) if not rule.quiet], measured)


def request_hits(layout: Layout) -> Iterator[tuple[Rule, Hit]]:
    """Outermost first, which is the order in which servers check and in which repairs are safe."""
    hits = [*_field_hits(layout), *_fault_hits(layout)]
    # That a field is unknown is the least to say of it, so any other finding there stands in its place.
    known = {hit.pointer for rule, hit in hits if rule.kind != UNLISTED and not rule.quiet}
    return (
        (rule, hit)
        for rule, hit in hits
        if rule.kind != UNLISTED or known.isdisjoint((hit.pointer, pointer.parent(hit.pointer) or hit.pointer))
    )


def _fault_hits(layout: Layout) -> Iterator[tuple[Rule, Hit]]:
    by_id = {rule.id: rule for rule in request_rules(layout) if rule.kind == FAULT and conditions_hold(layout, rule)}
    for fault in wire.FORMATS[layout.target.endpoint].faults(layout):
        if rule := by_id.get(f"request.{fault.name}"):
            hit = Hit(fault.pointer)
            hit.fields, hit.mend = {**fault.fields}, fault.mend
            yield rule, _about(layout.target, hit)


def request_rules(layout: Layout) -> tuple[Rule, ...]:
    strict = layout.outputs[0].output.strict if layout.outputs else None
    return rules_for(Situation.of(layout.target, "output", strict))


def output_subjects(layout: Layout) -> list[Subject]:
    """The output schemas, also those that stand where another format has them."""
    subjects = []
    for reader, found in [*((layout, found) for found in layout.outputs), *foreign_outputs(layout)]:
        if (output := found.output).schema is not None:
            at, dialect = output.schema_pointer, found.dialect
            subjects.append(Subject(reader.schema_at(at), at, "output", output.strict, "", dialect, output.schema))
    return subjects


def schema_findings(document: Document, layout: Layout, measured: Iterable[Measurement] = ()) -> list[Finding]:
    target, measured = layout.target, tuple(measured)
    findings = [
        found for each in output_subjects(layout) for found in diagnose_output(document, each, target, measured)
    ]
    if layout.tools:
        about_tools = diagnose_tools(document, layout.tools, target, measured=measured).findings
        findings += _with_doubt(about_tools, layout) if target.facts.may_pass_tools else about_tools
    return findings


def _with_doubt(findings: list[Finding], layout: Layout) -> list[Finding]:
    """An invalid schema is a fault anywhere, but a server that only shows it to the model does not refuse it."""
    common = {rule.id for rule in common_rules(Situation.of(layout.target, "tool")) if rule.kind not in TOOL_KINDS}
    strict = tuple(f"{tool.pointer}/" for tool in layout.tools if tool.strict)
    return [
        replace(found, effect="note", message=f"{found.message} This server may take it all the same.")
        if found.effect == "rejected" and found.rule in common and not found.pointer.startswith(strict)
        else found
        for found in findings
    ]


def located(findings: Iterable[Finding], document: Document) -> list[Finding]:
    return [replace(finding, line=document.line(finding.pointer)) for finding in findings]


def _field_hits(layout: Layout) -> Iterator[tuple[Rule, Hit]]:
    for rule in request_rules(layout):
        if rule.kind in FIELD_KINDS:
            yield from ((rule, _about(layout.target, hit)) for hit in field_hits(layout, rule))


def _about(target: Target, hit: Hit) -> Hit:
    hit.fields |= {"endpoint": target.endpoint, "model": target.model}
    return hit


def _setting_rules(layout: Layout) -> list[Rule]:
    others = (rule for rule in request_rules(layout) if rule.kind != FAULT and rule.kind not in FIELD_KINDS)
    return [rule for rule in others if conditions_hold(layout, rule)]


def _ask(layout: Layout) -> Ask:
    """Only an output format that stands where the server reads it counts as asked for."""
    target, first = layout.target, next(iter(layout.outputs), None)
    found = None if target.endpoint in target.facts.wire.schema_as_tool else first
    places = Places(
        model="/model" if "model" in layout.body else "",
        output=found.pointer if found else "",
        details=found.details_pointer if found and found.details else "",
        tools=layout.tools_place,
        choice=layout.spelt(layout.choice_place),
    )
    return Ask(target, found.output if found else Output(), layout.tools, layout.choice, places)
