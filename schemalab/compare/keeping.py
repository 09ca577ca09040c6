"""Keep as a case: a past run -> a row of the Compare page's table."""

import contextlib
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from schemalab import wire
from schemalab.client.secrets import MASK
from schemalab.compare import case_drafts, drafting
from schemalab.compare.cases import Case
from schemalab.compare.expectations import literally
from schemalab.compare.plan import INSTRUCTION
from schemalab.compare.question import Question, other_fields
from schemalab.conversation.task import Output, Settings, Task
from schemalab.conversation.turns import Call, Turn
from schemalab.errors import SchemaLabError
from schemalab.session import conversing
from schemalab.session.compose import opening_turns, read_output, read_settings
from schemalab.session.drafts import SchemaDraft
from schemalab.session.opening import PAGE_TITLES, Page, schema_draft, tools_text
from schemalab.session.runs import Run
from schemalab.session.session import Session
from schemalab.session.workspace_file import copy_of
from schemalab.stepper.retry import is_retry, is_retry_message
from schemalab.text import jsontext

_SAMPLING = {
    "temperature": "temperature",
    "max_tokens": "token limit",
    "reasoning": "reasoning",
    "extra": "extra fields",
}


@dataclass(frozen=True)
class Keepable:
    """A run's case, and the rest of what it asked, for which a case has no place."""

    case: Case
    page: Page
    task: Task  # its turns are those before the prompt, and any system message after it
    schema: SchemaDraft
    tools: str
    notes: tuple[str, ...]  # on what the case lacks, and where its expectation came from
    continues: bool  # from turns that the server keeps

    @staticmethod
    def of(run: Run) -> "Keepable":
        task, snapshot = run.composed.task, run.snapshot
        drafted = snapshot and (snapshot.output or snapshot.tools)
        schema = drafted.schema if drafted else (snapshot and snapshot.compared) or schema_draft(task.output)
        if run.composed.answer_is_a_call:
            task = replace(task, output=read_output(schema)[0], tools=(), tool_choice=None)
        is_ours = bool(drafted or (snapshot and snapshot.compared))  # so its page has the turns before the prompt
        if snapshot and is_ours:  # as they were set, and not as one endpoint got them
            with contextlib.suppress(SchemaLabError):
                task = replace(task, settings=read_settings(snapshot.server))
        question = Question.of(task, joins=not is_ours)
        case, note = _expecting(question, run, task)
        notes = (*_losses(question, [] if is_ours else other_fields(run)), note)
        tools = snapshot.tools.text if snapshot and snapshot.tools else tools_text(task.tools)
        page: Page = "tools" if task.tools else "output"
        rest = replace(task, turns=(*question.before, *(turn for turn in question.later if turn.role == "system")))
        continues = bool(run.body.get(wire.FORMATS[run.request.endpoint].earlier_reply_field))
        return Keepable(case, page, rest, copy_of(schema), tools, notes, continues)

    @property
    def system(self) -> str:
        """Without the schema that a comparison added to it."""
        added = f"{INSTRUCTION}\n{jsontext.compact(self.task.output.schema)}"
        texts = (turn.text for turn in self.task.turns if turn.role == "system")
        own = (text.removesuffix(added).removesuffix("\n\n") if text.endswith(added) else text for text in texts)
        return "\n\n".join(filter(None, own))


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
        "system prompt": kept.system
        != "\n\n".join(turn.text for turn in opening_turns(draft) if turn.role == "system"),
    }
    return [part for part, differs in found.items() if differs]


def _other_settings(session: Session, kept: Keepable) -> list[str]:
    """Those in which the run differs from the sidebar, by their names in Settings."""
    ours = Settings()
    with contextlib.suppress(SchemaLabError):
        ours = read_settings(session.workspace.server)
    return [name for name in _SAMPLING if _setting(kept.task.settings, name) != _setting(ours, name)]


def _setting(settings: Settings, name: str) -> object:
    return None if (value := getattr(settings, name)) == "default" else value


def conflict(session: Session, kept: Keepable) -> str:
    """What the user has to choose between, or "" if the run was asked as the cases are."""
    places = {
        f"the {PAGE_TITLES[kept.page]} page": _differences(session, kept),
        "the sidebar": [_SAMPLING[name] for name in _other_settings(session, kept)],
    }
    ours = " and ".join(f"the {_listed(parts)} of {place}" for place, parts in places.items() if parts)
    return ours and (
        f"Compare asks every case with {ours}, and this run was asked otherwise. "
        "Asking every case its way puts the run's in their place, which can be undone."
    )


def lacks_context(session: Session, kept: Keepable) -> bool:
    """Whether the answer followed turns that Compare will not send. Only the user knows if it depends on them."""
    theirs = _spoken(kept.task.turns)
    return kept.continues or bool(theirs and theirs != _spoken(drafting.earlier_turns(session, kept.page)))


def caveats(session: Session, kept: Keepable, *, stands_alone: bool = False) -> list[str]:
    """How the case will be asked otherwise than the run was, whatever is adopted."""
    theirs, ours = _spoken(kept.task.turns), _spoken(drafting.earlier_turns(session, kept.page))
    found = list(kept.notes)
    if lacks_context(session, kept):
        found.append("A case is one prompt, so it has the last message from the user without the turns before it.")
        if kept.case.has_expectations and not stands_alone:
            found.append("The answer may depend on those, so the case expects nothing yet.")
    if theirs != ours and ours:
        found.append(f"Compare sends the imported turns of the {PAGE_TITLES[kept.page]} page before it.")
    if kept.page == "output" and kept.task.output.mode != "json_schema":
        found.append("It was asked with no schema, and Compare holds it to that of the Structured output page.")
    return list(filter(None, found))


def keep(session: Session, kept: Keepable, *, adopt: bool, stands_alone: bool = False) -> tuple[str, str]:
    """Returns the row's id, and what to say. With `adopt`, every case is from now on asked as this run was.

    `stands_alone` is the user's word that the answer does not depend on the turns before the prompt.
    """
    is_doubtful = lacks_context(session, kept) and not stands_alone
    case = replace(kept.case, expect=None, calls=None) if is_doubtful else kept.case
    with session.replacing("keep a case"):
        draft, parts = session.workspace.compare, _differences(session, kept) if adopt else []
        draft.page, source = kept.page, getattr(session.workspace, kept.page)
        merged = case_drafts.merge(draft.table, [case], overwrite=False)
        drafting.take_settings(session, kept.task.settings, _other_settings(session, kept) if adopt else ())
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
    done = f"Kept as case {number}." + " Correct what it expects, if the answer was wrong." * case.has_expectations
    return merged.ids[0], " ".join([done, *caveats(session, kept, stands_alone=stands_alone)])


def _losses(question: Question, fields: list[str]) -> list[str]:
    left_out = [*question.lost_options, *fields]
    found = {
        "Its messages in a row are joined into one prompt.": len(question.messages) > 1,
        "The text of its documents stands in the prompt.": question.has_documents,
        f"A URL's signature is not saved, and {MASK} stands in its place. Attach the file itself to the case.": any(
            MASK in each.url for each in question.case.attachments
        ),
        f"A case has no place for {_listed([f'`{name}`' for name in left_out])}.": left_out,
    }
    return [sentence for sentence, applies in found.items() if applies]


def _expecting(question: Question, run: Run, task: Task) -> tuple[Case, str]:
    """Compare sends one request a case, so of a tool loop only the first reply can be expected."""
    case, later = question.case, question.later
    if question.lost:
        return case, f"A case cannot hold this message's {_listed(question.lost)}, so it expects nothing yet."
    results = [result for turn in later for result in turn.results]
    retried = {result.call_id for result in results if is_retry_message(result.content.removeprefix("Error: "))}
    if first := next((turn for turn in later if {call.id for call in turn.calls} - retried), None):
        if not task.tools:
            return case, "The answer came from tools' results, and Compare runs no tools, so it expects nothing yet."
        note = "Compare runs no tools, so it expects the first calls after that prompt, not this round's reply."
        return replace(case, calls=list(map(_expected_call, first.calls))), note
    verdict = run.choices[0][1]
    if not run.gave_a_turn or verdict.kind == "cut_off":
        return case, "No whole answer came, so it expects nothing yet."
    calls = [_expected_call(check.call) for check in verdict.calls] if task.tools else None
    expect = literally(verdict.value) if verdict.parsed and (task.output.mode != "text" or not task.tools) else None
    note = "The answer is not JSON, so it expects nothing yet." if expect is None and calls is None else ""
    if not note and any(map(is_retry, later)):
        note = "The retries are left out, so it expects this answer at the first try."
    return replace(case, expect=expect, calls=calls), note


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _expected_call(call: Call) -> dict[str, Any]:
    arguments = call.parsed_arguments()
    return {"name": call.name} | ({"arguments": literally(arguments)} if arguments else {})


def _format_of(output: Output) -> object:
    return output.mode, output.schema, output.strict


def _tools_of(task: Task) -> object:
    forced = task.tool_choice if task.tool_choice and task.tool_choice.kind != "auto" else None
    return [(tool.name, tool.description or "", tool.parameters) for tool in task.tools], forced


def _spoken(turns: tuple[Turn, ...]) -> list[object]:
    return [(turn.role, turn.parts) for turn in turns if turn.role != "system"]
