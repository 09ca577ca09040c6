"""Fixes applied to an editor's text: previewing, undoing, and judging answers by the schema as it was."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from schemalab.conversation.tools import Tool
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Finding, Role
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import read_schema
from schemalab.providers import Target
from schemalab.schema.validation import Problem
from schemalab.session.drafts import FixStep, SchemaDraft, ToolsDraft
from schemalab.text import document, jsontext
from schemalab.text.document import Document, Source
from schemalab.verdict import Verdict, judge_value
from schemalab.wire.tools import field_among, read_tools

if TYPE_CHECKING:
    from schemalab.doctor.fix import Fix
    from schemalab.doctor.fix.collisions import Collision
    from schemalab.doctor.fix.portable import Portable

Fixable = SchemaDraft | ToolsDraft


@dataclass(frozen=True)
class Proposal:
    step: FixStep
    before: str  # laid out like the fixed text, so that a diff shows the fix alone
    fixes: "list[Fix]"
    left: dict[Target, list[Finding]]
    collisions: "list[Collision]"
    tools: Sequence[Tool] = ()  # as written, if it is a tool list

    def field_of(self, fix: "Fix") -> str:
        """Such as `order.lines[]`, after its tool's name if it has one; "" for the root of a lone schema."""
        return fix.field or field_among(self.tools, fix.pointer)


@dataclass(frozen=True)
class Original:
    """A schema as it was before its fixes, and the mappings that take an answer back to its shape."""

    schema: Any
    mappings: list[dict[str, Any]]


def propose(
    draft: Fixable, target: Target, *others: Target, only: tuple[str, str] | None = None, in_source: bool = False
) -> Proposal:
    """`only` is the rule and pointer of one finding for the first target; without it, all are fixed.

    `in_source` follows the advice for a model's code. Without it, JSON Schema takes the place of that code.
    """
    from schemalab.doctor.advice.following import follow
    from schemalab.doctor.fix.collisions import collisions

    strict = draft.strict if isinstance(draft, SchemaDraft) else None
    role: Role = "output" if isinstance(draft, SchemaDraft) else "tool"
    named = tuple((each.provider, each.model, each.endpoint) for each in others)
    step = FixStep(draft.text, "", target.provider, target.model, target.endpoint, strict, only, named)
    written = read_schema(step.before)
    if in_source and isinstance(written, Source):
        followed = follow(written, [target, *others], role=role, strict=strict, only=only)
        step = replace(step, after=followed.text, in_source=True)
        return Proposal(step, written.text, followed.fixes, followed.findings, [])
    fixed = _run(step, role)
    colliding = collisions(written, fixed.findings, role=role, strict=strict)
    step = replace(step, after=jsontext.pretty(fixed.value))
    tools = read_tools(written) if role == "tool" else ()
    return Proposal(step, jsontext.pretty(written.value), fixed.fixes, fixed.findings, colliding, tools)


def apply(draft: Fixable, step: FixStep) -> None:
    if draft.text != step.before:
        raise SchemaLabError("The text has changed since that fix was previewed, so it was not applied.")
    draft.fixes, draft.text = [*_leading_here(draft), step], step.after


def undo(draft: Fixable) -> None:
    """Back to the text before the last fix, whatever was typed since."""
    if draft.fixes:
        draft.text = draft.fixes.pop().before


def standing(draft: Fixable) -> list[FixStep]:
    """The fixes through which an answer is mapped back."""
    return [step for step in _leading_here(draft) if not step.in_source]


def _leading_here(draft: Fixable) -> list[FixStep]:
    """The fixes that lead to the present value. After an edit by hand, it is a schema of its own."""
    if not draft.fixes or draft.text == draft.fixes[-1].after:
        return draft.fixes
    try:
        return draft.fixes if jsontext.pretty(document.parse(draft.text).value) == draft.fixes[-1].after else []
    except SchemaLabError:
        return []


def map_back(steps: list[FixStep], answer: Any, tool: str = "") -> tuple[Any, str, tuple[Problem, ...]]:
    """The answer and the tool's name as they would have been before the fixes, and what was lost on the way."""
    lost: tuple[Problem, ...] = ()
    for step in reversed(steps):
        answer, problems, _ = _run(step, "tool" if tool else "output").map_back(answer, tool)
        tool, lost = tool and _name_before(step, tool), lost or problems
    return answer, tool, lost


def judge_by_original(steps: list[FixStep], answer: Any, tool: str = "") -> Verdict:
    try:
        answer, tool, problems = map_back(steps, answer, tool)
        if problems:
            remedy = "No schema can forbid this. Ask for distinct keys in the prompt."
            return Verdict("invalid", problems=problems, value=answer, parsed=True, remedy=remedy)
        original = read_schema(steps[0].before)
        return judge_value(_schema_in(original, tool), answer, None if tool else original)
    except SchemaLabError as error:
        return Verdict("unchecked", str(error))


def originals(steps: list[FixStep], tools: Sequence[str]) -> dict[str, Original]:
    """Of the tools with these present names; "" stands for an output schema."""
    names = {tool: tool for tool in tools}
    mappings: dict[str, list[dict[str, Any]]] = {tool: [] for tool in tools}
    for step in reversed(steps):
        fixed = _run(step, "output" if "" in tools else "tool")
        for tool, name in names.items():
            mappings[tool] += fixed.mappings(name)
            names[tool] = name and _name_before(step, name)
    written = read_schema(steps[0].before)
    return {tool: Original(_schema_in(written, name), mappings[tool]) for tool, name in names.items()}


def _schema_in(written: Document, tool: str) -> Any:
    if not tool:
        return written.value
    parameters = next(each.parameters for each in read_tools(written) if each.name == tool)
    return True if parameters is None else parameters


def _name_before(step: FixStep, name: str) -> str:
    """A fix may rename a tool, but keeps its place in the list."""
    before, after = (read_tools(document.parse(text)) for text in (step.before, step.after))
    for old, new in zip(before, after, strict=False):
        if new.name == name:
            return old.name
    raise SchemaLabError(f"The original has no tool {name}.")


@lru_cache(maxsize=16)  # every answer and every export asks again
def _run(step: FixStep, role: Role) -> "Portable":
    from schemalab.doctor.fix import fix
    from schemalab.doctor.fix.portable import Portable, fix_for_all

    parsed, target = read_schema(step.before), Target(step.provider, step.model, step.endpoint)
    if step.only is None:
        return fix_for_all(parsed, [target, *(Target(*each) for each in step.others)], role=role, strict=step.strict)
    for finding in diagnose(parsed, target, role=role, strict=step.strict).findings:
        if (finding.rule, finding.pointer) == step.only:
            fixed = fix(parsed, target, role=role, strict=step.strict, only=finding)
            return Portable(fixed.value, (fixed,), {target: fixed.findings})
    raise SchemaLabError("That finding does not follow from the documented rules, so it has no automatic fix.")
