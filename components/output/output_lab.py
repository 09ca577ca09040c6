"""Prompt and schema on the left; the live answer and its verdict on the right."""

from functools import partial

import streamlit as st

from components.shared import attaching, inspector, request_panel, result, schema_panel, state
from components.shared.editor import Mark
from components.shared.staleness import stale_label
from components.shared.views.basics import count, notice, quiet, show
from components.shared.views.transcript import transcript
from schemalab.session import freshness
from schemalab.session.drafts import OutputDraft, ToolsDraft
from schemalab.session.runs import Run
from schemalab.session.session import Session


def prompt_fields(scope: str, draft: OutputDraft | ToolsDraft) -> None:
    system, prompt = st.columns([2, 3])
    system.text_area("System prompt", key=state.tie_field(f"system-{scope}", draft, "system"), height=88)
    prompt.text_area("User prompt", key=state.tie_field(f"prompt-{scope}", draft, "prompt"), height=88)
    attaching.picker(scope, draft.attachments, partial(setattr, draft, "attachments"))


def inputs(session: Session, scope: str, draft: OutputDraft, *, editor_height: int = 300) -> None:
    prompt_fields(scope, draft)
    schema_panel.mode_controls(scope, draft.schema)
    about_settings = request_panel.settings_findings(session, request_panel.try_prepare(session, draft))
    with st.container(gap="xsmall"):
        if draft.schema.mode == "json_schema":
            marks = _violations(session.review(draft.last_run), draft)
            checked = schema_panel.schema_editor(session, scope, draft.schema, height=editor_height, extra_marks=marks)
            show(schema_panel.checked_view(checked, about_settings))
            schema_panel.editor_tools(session, scope, draft.schema, checked, doctor=draft is session.workspace.output)
        else:
            hint = "JSON object fixes no shape: name the keys in the prompt, and use the word JSON."
            show(
                quiet(hint if draft.schema.mode == "json_object" else "No format is asked for. Your schema is kept."),
                schema_panel.checked_view(schema_panel.Checked(), about_settings),
            )
        turns = draft.conversation.turns
        if sum(turn.role != "system" for turn in turns) > 1:
            show(transcript(turns, f"Imported conversation ({count(len(turns), 'turn')})"))


def outputs(session: Session, scope: str, draft: OutputDraft) -> None:
    prepared = request_panel.try_prepare(session, draft)
    with st.container(horizontal=True, vertical_alignment="center"):
        request_panel.send_buttons(session, scope, "Send", state.on_send(session.send, scope, draft))
    request_panel.request_remarks(session, scope, prepared)
    flight, review = session.flights.get(scope), session.review(draft.last_run)
    if flight:
        result.live_result(scope, flight)
    elif review:
        with st.container():
            stale_label(freshness.answer_staleness(session, review, draft))
            result.result(session, scope, review)
        inspector.inspector(scope, review)
    else:
        show(notice("Press Send. The answer streams in here, and is then checked against your schema."))
    request_panel.next_request(session, scope, draft, prepared, is_open=not (flight or review))


def _is_as_sent(review: Run, draft: OutputDraft) -> bool:
    sent = review.snapshot.output if review.snapshot else None
    return sent is not None and sent.schema.text == draft.schema.text


def _violations(review: Run | None, draft: OutputDraft) -> list[Mark]:
    problems = review.verdict.problems if review and _is_as_sent(review, draft) else ()
    return [Mark(each.line, "error", f"The last answer broke this: {each.message}") for each in problems if each.line]
