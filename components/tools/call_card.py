"""One call of the model, and the result that the user gives it."""

import streamlit as st
from markupsafe import Markup

from components.shared import attaching, state
from components.shared.conversation import unsent_notice
from components.shared.views.basics import label, show
from components.tools import server_run
from schemalab.conversation.turns import Call
from schemalab.session import stepper
from schemalab.session.drafts import ToolsDraft
from schemalab.session.mcp import running
from schemalab.session.session import Session
from schemalab.stepper.rounds import Round


def call_card(session: Session, name: str, draft: ToolsDraft, round_: Round, call: Call, view: Markup) -> None:
    """`view` is the call with its verdict. `name` tells this card's widgets from all others."""

    def edit(**changes: object) -> None:
        stepper.edit_result(draft, round_, call, **changes)

    def mark_empty(is_on: bool) -> None:
        if is_on:
            edit(content="")
        else:
            draft.edits.pop(stepper.call_key(draft, round_, call), None)

    current, sent = stepper.result_for(draft, round_, call), round_.sent_result(call)
    is_given = stepper.given_result(draft, round_, call) is not None
    served = running.server_call(session.visitor, draft, round_, call) if draft is session.workspace.tools else None
    with st.container(border=True, gap="xsmall"):
        show(view)
        if served:
            server_run.controls(session, name, draft, served, current)
        key = state.tie(f"code-result-{name}", current.content, lambda text: edit(content=text))
        st.text_area(
            f"Result of {label(call.name)}",
            key=key,
            height=68,
            placeholder="What the tool returns, as text",
            disabled=server_run.is_running(session, served),
        )
        if current.attachments:
            attaching.picker(f"result-{name}", current.attachments, lambda files: edit(attachments=files))
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.checkbox("The tool failed", key=state.tie(f"failed-{name}", current.failed, lambda on: edit(failed=on)))
            if not (current.content or current.attachments):
                st.checkbox("It returned nothing", key=state.tie(f"empty-{name}", is_given, mark_empty))
            is_saved = stepper.saved_result(draft, call.name, call.id) == current
            st.button(
                "Saved for this tool" if is_saved else "Save for this tool",
                key=f"save-{name}",
                on_click=state.on_click(stepper.save_result, draft, round_, call),
                disabled=is_saved,
                type="tertiary",
            )
        if served and (remarks := server_run.remarks(session, served)):
            show(remarks)
        is_answered = round_.number < stepper.round_count(draft)
        if sent and sent != current and is_answered:  # last, so that it moves no control of this card
            show(unsent_notice(sent.content))
