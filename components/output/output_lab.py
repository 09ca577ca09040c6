"""Prompt and schema on the left; the live answer and its verdict on the right."""

from functools import partial

import streamlit as st

from components.shared import attaching, conversation, inspector, request_panel, result, schema_panel, state
from components.shared.editor import Mark
from components.shared.staleness import stale_label
from components.shared.transcript import transcript_panel
from components.shared.views.basics import notice, quiet, show
from schemalab.session import freshness, stepper
from schemalab.session.drafts import OutputDraft, ToolsDraft
from schemalab.session.runs import Run
from schemalab.session.session import Session
from schemalab.stepper.rounds import Round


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


def outputs(session: Session, scope: str, draft: OutputDraft) -> None:
    prepared = request_panel.try_prepare(session, draft)
    flight, round_, review = session.flights.get(scope), stepper.round_in_view(draft), session.review(draft.last_run)
    with st.container(horizontal=True, vertical_alignment="center"):
        text = "Send follow-up" if stepper.round_to_follow(draft) else "Send"
        request_panel.send_buttons(session, scope, text, state.on_send(session.send, scope, draft))
    request_panel.request_remarks(session, scope, prepared)
    _conversation(session, scope, draft, round_)
    if flight:
        result.live_result(scope, flight)
    elif round_:
        with st.container():
            conversation.failed_attempt(session, scope, draft)
            _answer(session, scope, draft, round_)
        review = conversation.review_of(session, round_)
    elif review:
        with st.container():
            stale_label(freshness.answer_staleness(session, review, draft))
            result.result(session, scope, review)
    else:
        show(notice("Press Send. The answer streams in here, and is then checked against your schema."))
    if review and not flight:
        inspector.inspector(scope, review)
    request_panel.next_request(session, scope, draft, prepared, is_open=not (flight or round_ or review))


def _conversation(session: Session, scope: str, draft: OutputDraft, round_: Round | None) -> None:
    """Left out while the prompt boxes and the answer show all that there is."""
    spoken = sum(turn.role != "system" for turn in draft.conversation.turns)
    with st.container():  # always there, so that what follows keeps its place and its state
        if spoken > (2 if round_ else 1) or len(draft.conversation.branches) > 1:
            if scope not in session.flights:
                conversation.navigation(session, scope, draft, with_rounds=False)
            transcript_panel(session, scope, draft, is_open=True)


def _answer(session: Session, scope: str, draft: OutputDraft, round_: Round) -> None:
    def send_follow_up() -> None:
        if stepper.round_to_follow(draft):
            session.send(scope, draft)
        else:
            state.tell("Not sent. A follow-up needs a message, and the prompt that was answered.", "bad")

    conversation.reply(session, scope, draft, round_, with_calls=True)
    if not (round_.waiting or stepper.has_new_prompt(draft)):
        conversation.follow_up(scope, draft, round_, "Follow up")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Send follow-up", key=f"follow-{scope}", on_click=state.on_send(send_follow_up))
            if stepper.round_to_follow(draft) or round_.number > 1:
                again = state.on_send(session.send, scope, draft, from_start=True)
                hint = "Send the prompt alone, on a new branch."
                st.button("Start again", key=f"again-{scope}", on_click=again, help=hint, type="tertiary")


def _is_as_sent(review: Run, draft: OutputDraft) -> bool:
    sent = review.snapshot.output if review.snapshot else None
    return sent is not None and sent.schema.text == draft.schema.text


def _violations(review: Run | None, draft: OutputDraft) -> list[Mark]:
    problems = review.verdict.problems if review and _is_as_sent(review, draft) else ()
    return [Mark(each.line, "error", f"The last answer broke this: {each.message}") for each in problems if each.line]
