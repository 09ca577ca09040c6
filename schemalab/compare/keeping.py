"""Keep as a case: a past run -> a row of the Compare page's table."""

import contextlib
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from schemalab.compare import case_drafts, drafting
from schemalab.compare.cases import Case
from schemalab.compare.expectations import literally
from schemalab.compare.plan import INSTRUCTION
from schemalab.conversation.task import Output, Task
from schemalab.conversation.turns import Call, Turn
from schemalab.errors import SchemaLabError
from schemalab.session import conversing
from schemalab.session.compose import opening_of, prompts_of, read_output
from schemalab.session.drafts import SchemaDraft
from schemalab.session.opening import PAGE_TITLES, Page, schema_draft, tools_text
from schemalab.session.runs import Run
from schemalab.session.session import Session
from schemalab.session.workspace_file import copy_of
from schemalab.text import jsontext


@dataclass(frozen=True)
class Keepable:
    """A run's case, and the rest of what it asked, for which a case has no place."""

    case: Case
    page: Page
    task: Task  # its turns end before the prompt
    schema: SchemaDraft
    tools: str
    note: str  # on where the expectation came from, if that needs saying

    @staticmethod
    def of(run: Run) -> "Keepable":
        task, snapshot = run.composed.task, run.snapshot
        drafted = snapshot and (snapshot.output or snapshot.tools)
        schema = drafted.schema if drafted else (snapshot and snapshot.compared) or schema_draft(task.output)
        if run.composed.answer_is_a_call:
            task = replace(task, output=read_output(schema)[0], tools=(), tool_choice=None)
        # Follow-ups on Structured output mend the answer to its prompt, so that prompt is the case's.
        turns = opening_of(snapshot.output, task.turns) if snapshot and snapshot.output else task.turns
        asked = [index for index, turn in enumerate(turns) if turn.role == "user" and not turn.results]
        if not asked:
            raise SchemaLabError("This request has no message from the user, so there is no prompt to keep.")
        before, (prompt, *later) = task.turns[: asked[-1]], task.turns[asked[-1] :]
        case, note = _expecting(Case(prompt.text, attachments=prompt.attachments), run, task, later)
        tools = snapshot.tools.text if snapshot and snapshot.tools else tools_text(task.tools)
        page: Page = "tools" if task.tools else "output"
        return Keepable(case, page, replace(task, turns=before), copy_of(schema), tools, note)

    @property
    def system(self) -> str:
        """Without the schema that a comparison added to it."""
        system = prompts_of(self.task.turns, last=True)[0]
        added = f"{INSTRUCTION}\n{jsontext.compact(self.task.output.schema)}"
        return system.removesuffix(added).removesuffix("\n\n") if system.endswith(added) else system


def _differences(session: Session, kept: Keepable) -> list[str]:
    """The parts of the run that Compare would send otherwise, and that `keep` can adopt."""
    theirs, draft = kept.task, getattr(session.workspace, kept.page)
    ours = Task(())
    with contextlib.suppress(SchemaLabError):
        ours = drafting.composed_of(session, kept.page).task
    has_schema = theirs.output.mode == "json_schema" or kept.page == "tools"
    found = {
        "schema": has_schema and _format_of(theirs.output) != _format_of(ours.output),
        "tools": _tools_of(theirs) != _tools_of(ours),
        "system prompt": kept.system != draft.system,
    }
    return [part for part, differs in found.items() if differs]


def conflict(session: Session, kept: Keepable) -> str:
    """What the user has to choose between, or "" if the run was asked as the cases are."""
    *others, last = _differences(session, kept) or [""]
    parts, title = f"{', '.join(others)} and {last}" if others else last, PAGE_TITLES[kept.page]
    if not parts:
        return ""
    return (
        f"Compare asks every case with the {parts} of the {title} page, and this run was asked otherwise. "
        f"Asking every case its way replaces the {parts} there, which can be undone."
    )


def caveats(session: Session, kept: Keepable) -> list[str]:
    """How the case will be asked otherwise than the run was, whatever is adopted."""
    theirs, ours = _spoken(kept.task.turns), _spoken(drafting.earlier_turns(session, kept.page))
    found = [kept.note]
    if theirs != ours and theirs:
        found.append("A case is one prompt, so the turns before it in this request are left out.")
    if theirs != ours and ours:
        found.append(f"Compare sends the imported turns of the {PAGE_TITLES[kept.page]} page before it.")
    if kept.page == "output" and kept.task.output.mode != "json_schema":
        found.append("It was asked with no schema, and Compare holds it to that of the Structured output page.")
    return list(filter(None, found))


def keep(session: Session, kept: Keepable, *, adopt: bool) -> tuple[str, str]:
    """Returns the row's id, and what to say. With `adopt`, every case is from now on asked as this run was."""
    with session.replacing("keep a case"):
        draft, parts = session.workspace.compare, _differences(session, kept) if adopt else []
        draft.page, source = kept.page, getattr(session.workspace, kept.page)
        merged = case_drafts.merge(draft.table, [kept.case], overwrite=False)
        if "system prompt" in parts:
            source.system = kept.system
        if "schema" in parts:
            source.schema = copy_of(kept.schema)
        if "tools" in parts:
            source.text, source.choice, source.fixes = kept.tools, kept.task.tool_choice, []
            conversing.take_new_tools(source)
    number = case_drafts.number_of(draft.table, merged.ids[0])
    if not (merged.added or merged.updated):
        return merged.ids[0], f"This prompt is already case {number}. What that expects is left as it is."
    done = f"Kept as case {number}." + " Correct what it expects, if the answer was wrong." * kept.case.has_expectations
    return merged.ids[0], " ".join([done, *caveats(session, kept)])


def _expecting(case: Case, run: Run, task: Task, later: list[Turn]) -> tuple[Case, str]:
    """Compare sends one request a case, so of a tool loop only the first reply can be expected."""
    if task.tools and (first := next((turn for turn in later if turn.calls), None)):
        note = "Compare runs no tools, so it expects the first calls after that prompt, not this round's reply."
        return replace(case, calls=list(map(_expected_call, first.calls))), note
    verdict = run.choices[0][1]
    if not run.gave_a_turn or verdict.kind == "cut_off":
        return case, "No whole answer came, so it expects nothing yet."
    calls = [_expected_call(check.call) for check in verdict.calls] if task.tools else None
    expect = literally(verdict.value) if verdict.parsed and (task.output.mode != "text" or not task.tools) else None
    note = "The answer is not JSON, so it expects nothing yet." if expect is None and calls is None else ""
    if not note and any(turn.role == "user" for turn in later):
        note = "The follow-ups are left out, so it expects this answer from the first prompt alone."
    return replace(case, expect=expect, calls=calls), note


def _expected_call(call: Call) -> dict[str, Any]:
    arguments = call.parsed_arguments()
    return {"name": call.name} | ({"arguments": literally(arguments)} if arguments else {})


def _format_of(output: Output) -> object:
    return output.mode, output.schema


def _tools_of(task: Task) -> object:
    forced = task.tool_choice if task.tool_choice and task.tool_choice.kind != "auto" else None
    return [(tool.name, tool.description or "", tool.parameters) for tool in task.tools], forced


def _spoken(turns: tuple[Turn, ...]) -> list[object]:
    return [(turn.role, turn.parts) for turn in turns if turn.role != "system"]
