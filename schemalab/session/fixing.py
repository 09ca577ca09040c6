"""Fixes applied to an editor's text: previewing, undoing, and judging answers by the schema as it was."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Role
from schemalab.errors import SchemaLabError
from schemalab.providers import Target
from schemalab.session.drafts import FixStep, SchemaDraft, ToolsDraft
from schemalab.text import document, jsontext
from schemalab.verdict import Verdict, judge_value
from schemalab.wire.tools import read_tools

if TYPE_CHECKING:
    from schemalab.doctor.fix import Fixed

Fixable = SchemaDraft | ToolsDraft


@dataclass(frozen=True)
class Proposal:
    step: FixStep
    fixed: "Fixed"

    @property
    def before(self) -> str:
        """Laid out like the fixed text, so that a diff shows the fix alone."""
        return jsontext.pretty(document.parse(self.step.before).value)


def propose(draft: Fixable, target: Target, only: tuple[str, str] | None = None) -> Proposal:
    """`only` is the rule and pointer of one finding; without it, all are fixed."""
    strict = draft.strict if isinstance(draft, SchemaDraft) else None
    step = FixStep(draft.text, "", target.provider, target.model, target.endpoint, strict, only)
    fixed = _run(step, "output" if isinstance(draft, SchemaDraft) else "tool")
    return Proposal(replace(step, after=jsontext.pretty(fixed.value)), fixed)


def apply(draft: Fixable, step: FixStep) -> None:
    if draft.text != step.before:
        raise SchemaLabError("The text has changed since that fix was previewed, so it was not applied.")
    draft.fixes, draft.text = [*standing(draft), step], step.after


def undo(draft: Fixable) -> None:
    """Back to the text before the last fix, whatever was typed since."""
    if draft.fixes:
        draft.text = draft.fixes.pop().before


def standing(draft: Fixable) -> list[FixStep]:
    """The fixes that lead to the present value. After an edit by hand, it is a schema of its own."""
    if not draft.fixes or draft.text == draft.fixes[-1].after:
        return draft.fixes
    try:
        return draft.fixes if jsontext.pretty(document.parse(draft.text).value) == draft.fixes[-1].after else []
    except SchemaLabError:
        return []


def judge_by_original(steps: list[FixStep], answer: Any, tool: str = "") -> Verdict:
    try:
        for step in reversed(steps):
            answer, problems, _ = _run(step, "tool" if tool else "output").map_back(answer, tool)
            if problems:
                remedy = "No schema can forbid this. Ask for distinct keys in the prompt."
                return Verdict("invalid", problems=problems, value=answer, parsed=True, remedy=remedy)
            tool = tool and _name_before(step, tool)
        original = document.parse(steps[0].before)
        if not tool:
            return judge_value(original.value, answer, original)
        written = next(each for each in read_tools(original) if each.name == tool)
    except SchemaLabError as error:
        return Verdict("unchecked", str(error))
    return judge_value(True if written.parameters is None else written.parameters, answer)


def _name_before(step: FixStep, name: str) -> str:
    """A fix may rename a tool, but keeps its place in the list."""
    before, after = (read_tools(document.parse(text)) for text in (step.before, step.after))
    for old, new in zip(before, after, strict=False):
        if new.name == name:
            return old.name
    raise SchemaLabError(f"The original has no tool {name}.")


def _run(step: FixStep, role: Role) -> "Fixed":
    from schemalab.doctor.fix import fix

    parsed, target = document.parse(step.before), Target(step.provider, step.model, step.endpoint)
    if step.only is None:
        return fix(parsed, target, role=role, strict=step.strict)
    for finding in diagnose(parsed, target, role=role, strict=step.strict).findings:
        if (finding.rule, finding.pointer) == step.only:
            return fix(parsed, target, role=role, strict=step.strict, only=finding)
    raise SchemaLabError("That finding does not follow from the documented rules, so it has no automatic fix.")
