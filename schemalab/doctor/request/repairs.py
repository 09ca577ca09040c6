"""Mends a whole request: its fields and history first, then its settings, then its schemas."""

import copy
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from schemalab import wire
from schemalab.doctor.body import asked_findings, output_subjects, request_hits, schema_findings
from schemalab.doctor.facts import FAULT, Rule
from schemalab.doctor.finding import Finding
from schemalab.doctor.fix import Fix, fix, fix_tools
from schemalab.doctor.request.asking import mend_setting
from schemalab.doctor.request.computed import Doubts
from schemalab.doctor.request.error_text import read_error_text
from schemalab.doctor.request.explanation import Explanation, explain, syntax_hit
from schemalab.doctor.request.places import places_in
from schemalab.doctor.request.reading import read_against
from schemalab.doctor.request.target import upstream_of
from schemalab.doctor.scan import Hit
from schemalab.doctor.subjects import Subject
from schemalab.doctor.wording import change_for, finding_for
from schemalab.importers.request_file import RequestFile
from schemalab.importers.sdk_code.script import Script
from schemalab.providers import Target
from schemalab.text import pointer
from schemalab.text.document import Document
from schemalab.wire import Layout

_ROUNDS_PER_RULE = 3  # one mend can bring a fault into view that another has already been through


@dataclass(frozen=True)
class Repaired:
    body: dict[str, Any]
    changes: list[str]  # plain sentences, in the order in which they were made
    findings: list[Finding]  # what remains; their lines are those of `jsontext.pretty(body)`


def repair(request: RequestFile, target: Target, error: str = "") -> Repaired:
    """Mends what would be refused, ignored or changed, and whatever `error` blames. `request` is left as it is."""
    explanation = explain(request, target, error)
    work = _Repair(copy.deepcopy(request.body), explanation, request.script)
    if syntax := syntax_hit(request, work.layout):
        work.note(syntax[0].id, change_for(*syntax))
    work.leave_dialect()
    work.mend_as_told(error)
    work.mend_faults()
    work.mend_settings()
    work.leave_dialect()  # of a schema that has only now come into its place
    for judge in filter(None, (target, upstream_of(target, explanation.error_message))):
        work.mend_schemas(judge)
    work.give_up_strictness()
    repaired = RequestFile.of(wire.Request(target.endpoint, work.body, request.url_model, request.url_stream))
    repaired = replace(repaired, script=request.script)
    remaining = explain(repaired, target, error).findings if work.cause else []
    # The error says something of the new request only if nothing has answered it.
    if not (remaining and work.is_cause(remaining[0]) and remaining[0].rule not in work.mended):
        remaining = explain(repaired, target).findings
    return Repaired(work.body, list(dict.fromkeys(work.changes)), remaining)


class _Repair:
    def __init__(self, body: dict[str, Any], explanation: Explanation, script: Script | None) -> None:
        self.script = script
        self.body = body
        self.target = explanation.target
        self.message = explanation.error_message
        first = explanation.findings[0] if self.message and explanation.findings else None
        self.cause = first if first and first.effect == "rejected" else None
        self.changes: list[str] = []
        self.mended: set[str] = set()  # rules

    @property
    def layout(self) -> Layout:
        return wire.layout_of(self.body, self.target)

    @property
    def doubts(self) -> Doubts:
        """What a script computes is not there to be mended."""
        return Doubts(self.script, self.layout)

    def leave_dialect(self) -> None:
        """What a format's older dialect refuses, its field for JSON Schema takes, with nothing lost."""
        layout = self.layout
        subjects = output_subjects(layout) + [Subject.of(tool, None) for tool in layout.tools]
        subjects = [each for each in subjects if each.dialect != "json-schema" and each.dialect in layout.dialects]
        refusals = [*self._refusals(), *filter(None, [self.cause])] if subjects else []
        for subject in subjects:
            if refusal := next((each for each in refusals if pointer.is_within(each.pointer, subject.pointer)), None):
                layout.put_schema(subject.pointer, subject.schema)
                owner = f"the schema of `{subject.tool}`" if subject.tool else "the output schema"
                field = pointer.last(subject.pointer)
                self.note(refusal.rule, f"Moved {owner} from `{field}` to the field that takes JSON Schema.")
                if self.cause and pointer.is_within(self.cause.pointer, subject.pointer):
                    self.cause = None

    def mend_as_told(self, error: str) -> None:
        """The repair that follows from the error's own words, unless a rule knows a better one."""
        if not (cause := self.cause):
            return
        layout, said = self.layout, read_error_text(error)
        reading = read_against(said.message, places_in(said, layout), layout)
        if not reading or not reading.remedy:
            return
        is_there = pointer.is_within(cause.pointer, reading.pointer) or pointer.parent(reading.pointer) == cause.pointer
        if cause.rule == reading.rule.id or (is_there and not cause.remedy):
            change = reading.remedy.apply()
            self.note(cause.rule, reading.remedy.change or str(change))

    def mend_faults(self) -> None:
        """One rule a round, since a mend changes what the later checks see."""
        if cause := self.cause:
            # A suspect among the turns may be the only guilty one; a refused field is refused wherever it stands.
            named = [(rule, hit) for rule, hit in request_hits(self.layout) if rule.id == cause.rule]
            self._apply([(rule, hit) for rule, hit in named if hit.pointer == cause.pointer or rule.kind != FAULT])
        rounds: Counter[str] = Counter()
        while due := [(rule, hit) for rule, hit in self._mendable() if rounds[rule.id] < _ROUNDS_PER_RULE]:
            first = due[0][0].id
            rounds[first] += 1
            self._apply([(rule, hit) for rule, hit in due if rule.id == first])

    def _mendable(self) -> list[tuple[Rule, Hit]]:
        doubts, hits = self.doubts, ((rule, hit) for rule, hit in request_hits(self.layout) if hit.mend)
        return [
            (rule, hit) for rule, hit in hits if self._matters(rule, hit) and not doubts.cover(rule.id, hit.pointer)
        ]

    def _matters(self, rule: Rule, hit: Hit) -> bool:
        """A note counts if the error fits it too. A quiet fault is only a suspect, unless it is the cause itself."""
        if rule.quiet or rule.effect != "note":
            return not rule.quiet
        return any(re.search(error, self.message) for error in finding_for(rule, hit).errors)

    def _apply(self, hits: list[tuple[Rule, Hit]]) -> None:
        for rule, hit in hits:
            if hit.mend:
                hit.mend()
                self.note(rule.id, change_for(rule, hit))

    def mend_settings(self) -> None:
        for finding in asked_findings(self.layout):
            is_due = finding.effect == "rejected" or self.is_cause(finding)
            is_due = is_due and not self.doubts.cover(finding.rule, finding.pointer)
            if is_due and (change := mend_setting(self.layout, finding.pointer)):
                self.note(finding.rule, change)

    def mend_schemas(self, target: Target) -> None:
        """A schema with nothing but notes stays as it is."""
        layout, document = wire.layout_of(self.body, target), Document.of(self.body)
        loud, doubts = self._loud(schema_findings(document, layout)), self.doubts
        troubled = [finding.pointer for finding in loud if not doubts.cover(finding.rule, finding.pointer)]

        def is_troubled(holder: str) -> bool:
            return any(pointer.is_within(place, holder) for place in troubled) and not doubts.shape(holder)

        for subject in output_subjects(layout):
            if is_troubled(subject.pointer):
                fixed = fix(Document.of(subject.schema), target, role="output", strict=subject.strict)
                if fixed.fixes:
                    layout.put_schema(subject.pointer, fixed.value)
                    self._note_fixes(fixed.fixes, "", "the output schema")
        if tools := [tool for tool in layout.tools if is_troubled(tool.pointer) or layout.tools_place in troubled]:
            fixed = fix_tools(document, layout.tools, target)
            for tool in tools:
                if own := [each for each in fixed.fixes if pointer.is_within(each.pointer, tool.pointer)]:
                    tool.written.update(pointer.lookup(fixed.value, tool.pointer))
                    self._note_fixes(own, tool.schema_pointer, f"`{tool.name}`")
            _follow_renames(self.layout, fixed.renamed_tools)

    def give_up_strictness(self) -> None:
        """The last resort, for limits that no rewrite meets. It is kept only if it helps."""
        if not (refusals := self._refusals()):
            return
        layout, doubts = self.layout, self.doubts
        holders = {found.pointer: (found.details, "the output schema") for found in layout.outputs}
        holders |= {tool.pointer: (layout.details_of(tool), f"`{tool.name}`") for tool in layout.tools}
        places = [finding.pointer for finding in refusals]
        relaxed = [
            (fields, name)
            for at, (fields, name) in holders.items()
            if fields.get("strict") is True
            and not doubts.shape(at)
            and any(pointer.is_within(place, at) or pointer.is_within(at, place) for place in places)
        ]
        for fields, _ in relaxed:
            fields["strict"] = False
        lifted = {finding.rule for finding in refusals} - {finding.rule for finding in self._refusals()}
        for fields, _ in relaxed:
            fields["strict"] = not lifted
        names = ", ".join(name for _, name in relaxed)
        for rule in lifted:
            self.note(rule, f"Turned `strict` off for {names}: strict mode cannot take it, so it now only advises.")

    def _refusals(self) -> list[Finding]:
        findings = schema_findings(Document.of(self.body), self.layout)
        doubts = self.doubts
        return [each for each in findings if each.effect == "rejected" and not doubts.cover(each.rule, each.pointer)]

    def is_cause(self, finding: Finding) -> bool:
        return self.cause is not None and finding.rule == self.cause.rule

    def _loud(self, findings: list[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding.effect != "note" or self.is_cause(finding)]

    def note(self, rule: str, change: str) -> None:
        self.mended.add(rule)
        self.changes.append(change)

    def _note_fixes(self, fixes: list[Fix], root: str, owner: str) -> None:
        for each in fixes:
            is_inside = pointer.is_within(each.pointer, root)
            where = f" (in {owner}, at {each.pointer.removeprefix(root) or 'the root'})" if is_inside else ""
            self.note(each.rule, f"{each.summary.removesuffix('.')}{where}.")


def _follow_renames(layout: Layout, old_names: dict[str, str]) -> None:
    """The choice and earlier turns name a tool too. A name that another tool has kept is left alone."""
    kept = {tool.name for tool in layout.tools}
    new_names = {old: new for new, old in old_names.items() if new in kept and old not in kept}
    for old, new in new_names.items():
        layout.rename_choice(old, new)
    for place, turn in layout.members(layout.body, layout.turns_key):
        for half in layout.halves(turn, place):
            key = half.id_key if layout.pairs_by_order else "name"
            if isinstance(name := half.named.get(key), str) and name in new_names:
                half.named[key] = new_names[name]
