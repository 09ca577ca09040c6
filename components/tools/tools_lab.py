"""Tools on the left; on the right, one round at a time."""

from functools import partial

import streamlit as st

from components.output import output_lab
from components.shared import attaching, conversation, inspector, request_panel, result, schema_panel, state
from components.shared.transcript import transcript_panel
from components.shared.views.answer import call_view
from components.shared.views.basics import box, notice, quiet, show, stack
from components.tools.call_card import call_card
from schemalab.conversation.composed import Composed
from schemalab.conversation.task import Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Result
from schemalab.session import diagnosis, stepper
from schemalab.session.drafts import ToolsDraft
from schemalab.session.sending import Prepared
from schemalab.session.session import Session
from schemalab.stepper.loop import ACKNOWLEDGEMENT
from schemalab.stepper.rounds import Round
from schemalab.verdict import judge_call, judge_text
from schemalab.wire.tools import read_tools

_CALLS_A_PAGE = 20


def inputs(session: Session, scope: str, draft: ToolsDraft, *, editor_height: int = 300) -> None:
    output_lab.prompt_fields(scope, draft)
    prepared = request_panel.try_prepare(session, draft)
    with st.container(gap="xsmall"):
        checked = schema_panel.check_tools(session, scope, draft)
        tools = read_tools(checked.document) if checked.document else ()
        _choice(scope, draft, tools)
        schema_panel.tools_editor(session, scope, draft, height=editor_height)
        show(schema_panel.checked_view(checked, request_panel.settings_findings(session, prepared)))
        schema_panel.editor_tools(session, scope, draft, checked, doctor=draft is session.workspace.tools)
    _saved_results(scope, draft, tools)
    _output_schema(session, scope, draft)


def _choice(scope: str, draft: ToolsDraft, tools: tuple[Tool, ...]) -> None:
    choices = {"Not sent": None, **{kind: ToolChoice(kind) for kind in ("auto", "required", "none")}}
    named = [tool.name for tool in tools] + ([draft.choice.name] if draft.choice and draft.choice.name else [])
    choices |= {f"call {name}": ToolChoice("named", name) for name in named if name}
    current = next((text for text, choice in choices.items() if choice == draft.choice), "Not sent")
    key = state.tie(f"choice-{scope}", current, lambda text: setattr(draft, "choice", choices.get(text)))
    st.selectbox("Tool choice", list(choices), key=key, width=240)


def _saved_results(scope: str, draft: ToolsDraft, tools: tuple[Tool, ...]) -> None:
    panel = st.expander("Saved results", key=f"saved-{scope}", on_change="rerun")
    names = list(dict.fromkeys(tool.name for tool in tools if tool.name))
    if not panel.open:
        return
    with panel:
        show(quiet("A saved result pre-fills its tool's cards."))
        if name := st.selectbox("Tool", names, key=f"saved-tool-{scope}"):
            saved = stepper.saved_result(draft, name) or Result("", "")
            key = state.tie(
                f"code-saved-{scope}-{name}", saved.content, partial(stepper.type_saved_result, draft, name)
            )
            st.text_area("Saved result", key=key, height=88)
            attach = partial(stepper.attach_to_saved_result, draft, name)
            attaching.picker(f"saved-{scope}-{name}", saved.attachments, attach)
            key = state.tie(
                f"saved-failed-{scope}-{name}", saved.failed, partial(stepper.mark_saved_result, draft, name)
            )
            st.checkbox("It is a failure", key=key)
        key = state.tie_field(f"round-limit-{scope}", draft, "round_limit")
        st.number_input("Round limit of Run to the end", 1, 100, key=key)


def _output_schema(session: Session, scope: str, draft: ToolsDraft) -> None:
    panel = st.expander("Output format with the tools", key=f"with-output-{scope}", on_change="rerun")
    if panel.open:
        with panel:
            schema_panel.mode_controls(scope, draft.schema)
            if draft.schema.mode == "json_schema":
                checked = schema_panel.schema_editor(session, scope, draft.schema, height=200)
                show(schema_panel.checked_view(checked))
                schema_panel.editor_tools(session, scope, draft.schema, checked, doctor=False)
    elif draft.schema.mode != "text":
        show(quiet(f"Set: {schema_panel.MODES[draft.schema.mode]}."))


def outputs(session: Session, scope: str, draft: ToolsDraft) -> None:
    flight, round_ = session.flights.get(scope), stepper.round_in_view(draft)
    prepared = request_panel.try_prepare(session, draft)
    _buttons(session, scope, draft, round_)
    request_panel.request_remarks(session, scope, prepared)
    with st.container():  # always there, so that what follows keeps its place and its state
        if draft.conversation.turns:
            if not flight:
                conversation.navigation(session, scope, draft, with_rounds=True)
            is_all_on_cards = stepper.round_count(draft) == len(draft.conversation.branches) == 1
            transcript_panel(session, scope, draft, is_open=not is_all_on_cards)
    if flight:
        result.live_result(scope, flight)
    else:
        with st.container():
            conversation.failed_attempt(session, scope, draft)
            if round_:
                _round(session, scope, draft, round_, prepared)
            elif not draft.last_run or draft.conversation.turns:
                show(notice("Press Send. Each call of the model becomes a card here, and you play the tool."))
        if round_ and (review := session.review(round_.reply.exchange_id)):
            inspector.inspector(scope, review, f"Inspect round {round_.number}: request and raw reply")
    request_panel.next_request(session, scope, draft, prepared, is_open=not (flight or round_ or draft.last_run))


def _buttons(session: Session, scope: str, draft: ToolsDraft, round_: Round | None) -> None:
    is_busy, followed = scope in session.flights, stepper.round_to_follow(draft)
    with st.container(horizontal=True, vertical_alignment="center"):
        text = f"Send round {followed.number + 1}" if followed else "Send the new prompt" if round_ else "Send"
        request_panel.send_buttons(session, scope, text, state.on_send(session.send, scope, draft))
        run = state.on_send(session.send, scope, draft, rounds_run=1)
        st.button(
            "Run to the end",
            key=f"run-{scope}",
            on_click=run,
            disabled=is_busy,
            help="Go on with saved results, and with the MCP tools that you have allowed.",
        )
        if followed:
            again = state.on_send(session.send, scope, draft, from_start=True)
            hint = "Send round 1 again, on a new branch."
            st.button("Start again", key=f"again-{scope}", on_click=again, disabled=is_busy, help=hint)


def _round(session: Session, scope: str, draft: ToolsDraft, round_: Round, prepared: Prepared | str) -> None:
    reply, review = round_.reply, conversation.review_of(session, round_)
    conversation.reply(session, scope, draft, round_, with_calls=False)
    checks = {check.call.id: check.verdict for check in review.verdict.calls} if review else {}
    predictions = diagnosis.predictions(review) if review else {}
    composed = prepared.composed if isinstance(prepared, Prepared) else Composed(Task(()))
    first, round_key = 0, stepper.round_key(draft, round_)
    if len(reply.calls) > _CALLS_A_PAGE:
        pages = range(0, len(reply.calls), _CALLS_A_PAGE)
        first = st.selectbox("Calls", pages, format_func=lambda start: f"from {start + 1}", key=f"calls-{round_key}")
    for position, call in enumerate(reply.calls[first : first + _CALLS_A_PAGE], first):
        if review and call.id not in checks:
            verdict = review.verdict  # the call that carries the answer
        elif round_.carries_answer(call):
            verdict = judge_text(composed.task.output.schema or {}, call.arguments, composed.schema)
        else:
            verdict = checks.get(call.id) or judge_call(call, composed.task.tools, composed.tools)
        view = call_view(call, verdict, predictions)
        if round_.carries_answer(call):
            note = f"This call is the answer. A follow-up gives it the result “{ACKNOWLEDGEMENT}”"
            show(box(stack([view, quiet(note)])))
        else:
            call_card(session, f"{scope}-{round_key}-{position}", draft, round_, call, view)
    conversation.follow_up(scope, draft, round_, "Add a message" + (" (optional)" if round_.waiting else ""))
