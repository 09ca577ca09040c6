"""Rewrites a schema or a tool list so that a target takes it, and maps answers back. The input is never changed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from schemalab.conversation.tools import Tool
from schemalab.doctor.diagnose import diagnose, diagnose_tools
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.fix.draft import Draft, Meaning, Namer, Node, plain
from schemalab.doctor.fix.mapping import mapping_of
from schemalab.doctor.fix.restore import Restored, Restorer
from schemalab.doctor.fix.rounds import Choice, Fix, mend
from schemalab.doctor.subjects import Subject, replaced, subjects, tools_in
from schemalab.doctor.toolset import toolset_hits
from schemalab.errors import SchemaLabError
from schemalab.providers import Target
from schemalab.schema import worktime
from schemalab.schema.recognise import wrapped_schema
from schemalab.schema.walk import walk
from schemalab.text import pointer
from schemalab.text.document import Document
from schemalab.wire.tools import read_tool

__all__ = ["Fix", "Fixed", "Meaning", "can_fix", "fix", "fix_tools"]

_LONGEST_NAME = 58  # leaves room for a number, within the 64 that every provider takes


@dataclass(frozen=True)
class Fixed:
    value: Any  # the whole document
    fixes: list[Fix]
    findings: list[Finding]  # what remains; their lines are those of `jsontext.pretty(value)`
    renamed_tools: dict[str, str] = field(default_factory=dict)  # new name -> old
    _drafts: dict[str, Draft] = field(default_factory=dict, repr=False, compare=False)  # by the name of their tool
    _roots: dict[str, tuple[str, Draft]] = field(default_factory=dict, repr=False, compare=False)  # new place -> old

    def map_back(self, answer: Any, tool: str = "") -> Restored:
        """A parsed answer, or the arguments of a call to `tool`, in the shape of the schema as written."""
        return Restorer(draft).restore(answer) if (draft := self._draft_of(tool)) else Restored(answer)

    def restore(self, answer: Any, tool: str = "") -> Any:
        """The value of `map_back`. Raises SchemaLabError where its fault would not show in the value."""
        restored = self.map_back(answer, tool)
        if restored.is_deceptive:
            raise SchemaLabError(f"The answer cannot be mapped back. {restored.problems[0].message}.")
        return restored.value

    def mapping(self, tool: str = "") -> dict[str, Any] | None:
        """What `map_back` does, as data for exported code. None where answers keep their shape."""
        return mapping_of(draft) if (draft := self._draft_of(tool)) else None

    def _draft_of(self, tool: str) -> Draft | None:
        return self._drafts.get(tool) or self._drafts.get("")

    def origin_of(self, place: str) -> str:
        """The pointer into the input that a pointer into `value` comes from."""
        origins = self._origins
        holder = place
        while holder and holder not in origins:
            holder = pointer.parent(holder)
        return origins.get(holder, "") + place.removeprefix(holder)

    @cached_property
    def _origins(self) -> dict[str, str]:
        return {
            place: old_place + node.origin
            for new_place, (old_place, draft) in self._roots.items()
            for place, node in walk(draft.root, new_place)
            if isinstance(node, Node)
        }


def can_fix(finding: Finding) -> bool:
    return bool(finding.remedy)


@worktime.limited()
def fix(
    document: Document,
    target: Target,
    *,
    role: Role | None = None,
    strict: bool | None = None,
    at: str = "",
    only: Finding | None = None,
    spared: frozenset[tuple[str, str]] = frozenset(),
    barred: str = "",
) -> Fixed:
    """Mend every finding that has a remedy, or the one with the rule and pointer of `only`.

    A finding with a rule and keyword in `spared` is left, unless it is a rejection. So is any of the rule `barred`.
    """
    tools, schemas = tools_in(document, role, at) or (), subjects(document, role, strict, at)
    fixed = _mended(document, tools, schemas, target, strict, _choice(only, spared, barred))
    fixes = fixed.fixes + _dropped_duplicates(document, at) if fixed.fixes or not only else []
    remaining = diagnose(Document.of(fixed.value), target, role=role, strict=strict, at=at).findings
    return replace(fixed, fixes=fixes, findings=remaining)


@worktime.limited()
def fix_tools(
    document: Document,
    tools: Sequence[Tool],
    target: Target,
    *,
    strict: bool | None = None,
    only: Finding | None = None,
) -> Fixed:
    """`fix`, for the tools of a document that holds more than tools."""
    schemas = [Subject.of(tool, strict) for tool in tools if tool.parameters is not None]
    fixed = _mended(document, tools, schemas, target, strict, _choice(only))
    new_tools = [read_tool(pointer.lookup(fixed.value, tool.pointer), tool.pointer) for tool in tools]
    return replace(fixed, findings=diagnose_tools(Document.of(fixed.value), new_tools, target, strict=strict).findings)


def _choice(only: Finding | None, spared: frozenset[tuple[str, str]] = frozenset(), barred: str = "") -> Choice:
    return Choice((only.rule, only.pointer) if only else None, spared, barred)


def _mended(
    document: Document,
    tools: Sequence[Tool],
    schemas: list[Subject],
    target: Target,
    strict: bool | None,
    chosen: Choice,
) -> Fixed:
    changes, fixes = _new_names(tools, target, strict, chosen)
    renamed = {changes[tool.name_pointer]: tool.name for tool in tools if tool.name_pointer in changes}
    new_names = {tool.schema_pointer: changes.get(tool.name_pointer) for tool in tools}
    drafts: dict[str, Draft] = {}
    roots: dict[str, tuple[str, Draft]] = {}
    for subject in (each.read_by(target) for each in schemas):
        schema, own_fixes, draft = _fix_schema(subject, target, chosen)
        roots[subject.pointer + _inside(schema)] = subject.pointer + _inside(subject.schema), draft
        drafts.setdefault(new_names.get(subject.pointer) or subject.tool, draft)
        drafts.setdefault(subject.tool, draft)
        changes |= {subject.pointer: schema} if own_fixes else {}
        fixes += own_fixes
    fixes.sort(key=lambda made: document.line(made.pointer))
    return Fixed(replaced(document.value, changes), fixes, [], renamed, drafts, roots)


def _fix_schema(subject: Subject, target: Target, chosen: Choice) -> tuple[Any, list[Fix], Draft]:
    schema, at, fixes = subject.schema, subject.pointer, []
    situation = subject.situation(target)
    inner = _inside(schema)
    draft = Draft(pointer.lookup(schema, inner), situation)
    if inner and chosen.takes("wrapper", at):
        fixes.append(Fix("wrapper", at, "Took the schema out of the response format around it.", "keeps"))
    is_unwrapped = bool(fixes)
    fixes += mend(draft, at + inner, chosen)
    return plain(draft.root) if is_unwrapped else replaced(schema, {inner: plain(draft.root)}), fixes, draft


def _inside(value: Any) -> str:
    """The pointer of the schema, within any response formats around it."""
    inner = ""
    while (step := wrapped_schema(pointer.lookup(value, inner))) is not None:
        inner += step
    return inner


def _new_names(
    tools: Sequence[Tool], target: Target, strict: bool | None, chosen: Choice
) -> tuple[dict[str, Any], list[Fix]]:
    names = {tool.name_pointer: tool.name for tool in tools}
    namer = Namer(names.values())
    changes: dict[str, Any] = {}
    fixes = []
    for rule, hit in toolset_hits(tools, target, strict):
        if rule.remedy == "rename_tool" and hit.pointer not in changes and chosen.takes(rule.id, hit.pointer):
            old = names[hit.pointer]
            allowed = re.sub(r"^(?=[0-9-])", "_", re.sub(r"[^a-zA-Z0-9_-]", "_", old))[:_LONGEST_NAME]
            changes[hit.pointer] = new = namer.unused(allowed)
            fixes.append(Fix(rule.id, hit.pointer, f"Renamed the tool `{old}` to `{new}`.", "keeps"))
    return changes, fixes


def _dropped_duplicates(document: Document, at: str) -> list[Fix]:
    return [
        Fix("duplicate-key", place, f"Kept this value of the key, and dropped the one on line {line}.", "keeps")
        for place, line in document.duplicates.items()
        if pointer.is_within(place, at)
    ]
