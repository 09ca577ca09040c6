"""Mends a whole request: its fields and history first, then its settings, then its schemas."""

import copy
import difflib
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from schemalab import wire
from schemalab.conversation.task import Output, ToolChoice
from schemalab.doctor.finding import Finding
from schemalab.doctor.fix import Fix, fix, fix_tools
from schemalab.doctor.request import edits
from schemalab.doctor.request.checks import request_faults, schema_findings, setting_findings
from schemalab.doctor.request.explanation import Explanation, explain
from schemalab.doctor.request.faults import Fault, effect_of, finding_of, summary_of
from schemalab.doctor.request.layout import Format, Layout
from schemalab.doctor.request.pairs import halves_of, members
from schemalab.doctor.request.target import upstream_of
from schemalab.importers.request_file import RequestFile
from schemalab.providers import Target
from schemalab.schema.vocabulary import KNOWN
from schemalab.schema.walk import walk
from schemalab.text import jsontext, pointer
from schemalab.text.document import Document
from schemalab.wire.shapes import as_object
from schemalab.wire.spelling import read_choice

_ROUNDS_PER_RULE = 3  # one mend can bring a fault into view that another has already been through
_STRUCTURE = frozenset({"type", "properties", "items", "required", "$ref", "$defs", "definitions", "anyOf"})


@dataclass(frozen=True)
class Repaired:
    body: dict[str, Any]
    changes: list[str]  # plain sentences, in the order in which they were made
    findings: list[Finding]  # what remains; their lines are those of `jsontext.pretty(body)`


def repair(request: RequestFile, target: Target, error: str = "") -> Repaired:
    """Mends what would be refused, ignored or changed, and whatever `error` blames. `request` is left as it is."""
    explanation = explain(request, target, error)
    work = _Repair(copy.deepcopy(request.body), explanation)
    if request.is_curl and request.document.syntax != "JSON":
        work.note("request.not-json", summary_of(Fault("not-json", ""), target))
    work.mend_refused_keyword()
    work.mend_faults()
    work.mend_settings()
    for judge in filter(None, (target, upstream_of(target, explanation.error_message))):
        work.mend_schemas(judge)
    work.give_up_strictness()
    repaired = RequestFile.of(wire.Request(target.endpoint, work.body, request.url_model, request.url_stream))
    remaining = explain(repaired, target, error).findings if work.cause else []
    # The error says something of the new request only if nothing has answered it.
    if not (remaining and work.is_cause(remaining[0]) and remaining[0].rule not in work.mended):
        remaining = explain(repaired, target).findings
    return Repaired(work.body, list(dict.fromkeys(work.changes)), remaining)


class _Repair:
    def __init__(self, body: dict[str, Any], explanation: Explanation) -> None:
        self.body = body
        self.target = explanation.target
        self.message = explanation.error_message
        first = explanation.findings[0] if self.message and explanation.findings else None
        self.cause = first if first and first.effect == "rejected" else None
        self.changes: list[str] = []
        self.mended: set[str] = set()  # rules

    @property
    def layout(self) -> Layout:
        return Layout(self.body, self.target)

    def mend_refused_keyword(self) -> None:
        """The server names a keyword for which we know no better spelling, so it goes wherever it stands."""
        if not self.cause or self.cause.remedy or not self.cause.pointer:
            return
        keyword, message = pointer.last(self.cause.pointer), self.message
        is_refused = re.search(r"not (permitted|supported)|Unknown name|Unimplemented|(?i:unsupported)", message)
        if keyword not in KNOWN - _STRUCTURE or keyword not in message or not is_refused:
            return
        schemas = (pointer.lookup(self.body, root) for root in self.layout.schema_pointers)
        nodes = [node for schema in schemas for _, node in walk(schema) if keyword in as_object(node)]
        for node in nodes:
            del node[keyword]
        if nodes:
            self.note(self.cause.rule, f"Removed `{keyword}`, which the server refuses; it no longer applies.")

    def mend_faults(self) -> None:
        """One rule a round, since a mend changes what the later checks see."""
        if self.cause:
            place = self.cause.rule, self.cause.pointer
            self._apply([f for f in request_faults(self.layout) if (f"request.{f.rule}", f.pointer) == place][:1])
        rounds: Counter[str] = Counter()
        while due := [
            fault
            for fault in request_faults(self.layout)
            if fault.mend and rounds[fault.rule] < _ROUNDS_PER_RULE and self._matters(fault)
        ]:
            rounds[due[0].rule] += 1
            self._apply([fault for fault in due if fault.rule == due[0].rule])

    def _matters(self, fault: Fault) -> bool:
        """A note counts if the error fits it too. A quiet fault is only a suspect, unless it is the cause itself."""
        if (effect := effect_of(fault, self.target)) == "note":
            return any(re.search(error, self.message) for error in finding_of(fault, self.target).errors)
        return effect != "quiet"

    def _apply(self, faults: list[Fault]) -> None:
        for fault in faults:
            if fault.mend:
                fault.mend()
                self.note(f"request.{fault.rule}", summary_of(fault, self.target))

    def mend_settings(self) -> None:
        for finding in self._loud(setting_findings(self.layout)):
            layout = self.layout
            found = layout.formats[0] if layout.formats else None
            if finding.effect != "rejected" and not self.is_cause(finding):
                continue
            if finding.pointer == "/tool_choice" and (choice := read_choice(self.body.get("tool_choice"))):
                self.note(finding.rule, _mend_choice(layout, choice))
            elif found and finding.pointer == f"{found.fields_pointer}/name":
                found.fields["name"] = name = re.sub(r"[^a-zA-Z0-9_-]", "_", str(found.fields["name"]))[:64]
                self.note(finding.rule, f"Renamed the output format to `{name}`.")
            elif found and finding.pointer == found.pointer:
                self.note(finding.rule, _ask_in_words(layout, found))

    def mend_schemas(self, target: Target) -> None:
        """A schema with nothing but notes stays as it is."""
        layout, document = Layout(self.body, target), Document.of(self.body)
        troubled = [finding.pointer for finding in self._loud(schema_findings(document, layout))]

        def is_troubled(holder: str) -> bool:
            return any(pointer.is_within(place, holder) for place in troubled)

        for found in layout.formats:
            if (at := found.schema_pointer) and is_troubled(at):
                fixed = fix(document, target, role="output", strict=found.output(target).strict, at=at)
                found.fields["schema"] = pointer.lookup(fixed.value, at)
                self._note_fixes(fixed.fixes, at, "the output schema")
        if tools := [tool for tool in layout.tools if is_troubled(tool.pointer) or "/tools" in troubled]:
            fixed = fix_tools(document, layout.tools, target)
            for tool in tools:
                self.body["tools"][int(pointer.split(tool.pointer)[1])] = pointer.lookup(fixed.value, tool.pointer)
                own = [each for each in fixed.fixes if pointer.is_within(each.pointer, tool.pointer)]
                self._note_fixes(own, tool.schema_pointer, f"`{tool.name}`")
            _follow_renames(self.layout, fixed.renamed_tools)

    def give_up_strictness(self) -> None:
        """The last resort, for limits that no rewrite meets. It is kept only if it helps."""
        if not (refusals := self._refusals()):
            return
        layout = self.layout
        holders = {found.pointer: (found.fields, "the output schema") for found in layout.formats}
        holders |= {t.pointer: (as_object(t.written.get("function", t.written)), f"`{t.name}`") for t in layout.tools}
        places = [finding.pointer for finding in refusals]
        relaxed = [
            (fields, name)
            for at, (fields, name) in holders.items()
            if fields.get("strict") is True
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
        return [finding for finding in findings if finding.effect == "rejected"]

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


def _mend_choice(layout: Layout, choice: ToolChoice) -> str:
    names = [tool.name for tool in layout.tools]
    if choice.kind == "named" and choice.name not in names:
        if near := difflib.get_close_matches(choice.name, names, 1):
            _named_choice(layout.body)["name"] = near[0]
            return f"Made `tool_choice` name `{near[0]}`, the tool nearest to `{choice.name}`."
        del layout.body["tool_choice"]
        return "Removed `tool_choice`, which named no tool, so the model decides."
    del layout.body["tool_choice"]
    edits.add_instruction(layout, f"Answer by calling {f'the tool {choice.name}' if choice.name else 'a tool'}.")
    return "Removed `tool_choice` and asked for the call in the system prompt; the model may now answer in text."


def _ask_in_words(layout: Layout, found: Format) -> str:
    """For a model that lacks the mode."""
    schema = found.fields.get("schema")
    edits.remove_format(layout, found)
    has_json_mode = schema is not None and layout.target.supports("json_object")
    if has_json_mode:
        edits.write_output(layout, Output("json_object"))
    fits = f" that fits this JSON Schema: {jsontext.compact(schema)}" if schema is not None else "."
    edits.add_instruction(layout, f"Reply with only a JSON object{fits}")
    change = "Changed the mode to `json_object`" if has_json_mode else "Removed the output format"
    return f"{change} and asked for the answer's shape in the system prompt; nothing enforces it now."


def _follow_renames(layout: Layout, old_names: dict[str, str]) -> None:
    """`tool_choice` and earlier calls name a tool too. A name that another tool has kept is left alone."""
    kept = {tool.name for tool in layout.tools}
    new_names = {old: new for new, old in old_names.items() if new in kept and old not in kept}
    items = (item for _, item in members(layout.body, layout.history_field))
    calls = [half.value for item in items for half in halves_of(item, "") if half.is_call]
    for holder in (_named_choice(layout.body), *(as_object(call.get("function", call)) for call in calls)):
        if isinstance(name := holder.get("name"), str) and name in new_names:
            holder["name"] = new_names[name]


def _named_choice(body: dict[str, Any]) -> dict[str, Any]:
    choice = as_object(body.get("tool_choice"))
    return as_object(choice.get("function", choice))
