"""Run on server: the part of a call's card that a connected MCP server adds."""

import streamlit as st
from markupsafe import Markup

from components.shared import state
from components.shared.views.basics import NOTHING, join, notice, quiet, show
from schemalab.conversation.turns import Result
from schemalab.mcp_servers.results import Outcome
from schemalab.session.drafts import ToolsDraft
from schemalab.session.mcp import running
from schemalab.session.mcp.running import ServerCall
from schemalab.session.session import Session

_RUN = ":material/play_arrow:"


def is_running(session: Session, call: ServerCall | None) -> bool:
    return bool(call and call.last_run in session.server_calls)


def controls(session: Session, card: str, draft: ToolsDraft, call: ServerCall, current: Result) -> None:
    """`current` is what the card holds."""
    key = f"{card}-{call.attempts}"  # a click that was meant for an earlier attempt finds no button
    is_asking = bool(state.screen().values.get(f"asking {key}") and call.doubt)
    box = st.container(gap="xsmall")  # one place in the card, so that the question moves no box that is being typed in
    if is_asking:
        show(notice(f"{call.doubt} Run it on {call.server_name}?", "warn"), into=box)
    with box.container(horizontal=True, vertical_alignment="center"):
        if call.last_run and is_running(session, call):
            # Stop must not stand where the second half of a double click comes down.
            st.button("Run on server", key=f"server-busy-{key}", disabled=True, icon=_RUN)
            show(quiet(f"Running on {call.server_name}…"))
            st.button("Stop", key=f"server-stop-{key}", on_click=call.last_run.stop, icon=":material/stop:")
        elif is_asking:
            _answers(session, key, call)
        else:
            _offer(session, key, call)
            if call.outcome and not _is_on_the_card(call.outcome, current):
                restore = state.on_click(_put_back, session, draft, call, call.outcome)
                st.button("Put its result back", key=f"server-back-{key}", on_click=restore, type="tertiary")


def _is_on_the_card(outcome: Outcome, current: Result) -> bool:
    """The card's files are folded, so they are told by their sizes."""
    given, held = ([each.size for each in files] for files in (outcome.attachments, current.attachments))
    return (outcome.text, outcome.failed, given) == (current.content, current.failed, held)


def _offer(session: Session, key: str, call: ServerCall) -> None:
    click = state.on_click(_ask, key, True) if call.doubt else state.on_click(running.start, session.visitor, call)
    st.button("Run on server", key=f"server-start-{key}", on_click=click, disabled=call.arguments is None, icon=_RUN)
    if call.arguments is None:
        show(quiet(call.fault))
    else:
        show(quiet(f"Ran on {call.server_name}." if call.outcome else call.server_name))


def _answers(session: Session, key: str, call: ServerCall) -> None:
    def allow_and_start() -> None:
        session.visitor.mcp.allow(call.name, True)
        running.start(session.visitor, call)

    start = state.on_click(running.start, session.visitor, call)
    st.button("Cancel", key=f"server-cancel-{key}", on_click=state.on_click(_ask, key, False))
    st.button("Run it", key=f"server-confirm-{key}", on_click=start, type="primary")
    if call.needs_consent:
        hint = "Until you disconnect, its calls run at one click, and Run to the end runs them."
        st.button(
            "Run it, and allow this tool",
            key=f"server-allow-{key}",
            on_click=state.on_click(allow_and_start),
            help=hint,
        )


def _ask(key: str, is_asking: bool) -> None:
    state.screen().values[f"asking {key}"] = is_asking


def _put_back(session: Session, draft: ToolsDraft, call: ServerCall, outcome: Outcome) -> None:
    with session.replacing("put the server's result back"):
        draft.edits[call.key] = outcome.result(call.call.id)


def remarks(session: Session, call: ServerCall) -> Markup:
    """About what the server gave, whatever has been made of it since."""
    run = call.last_run
    if run is None or is_running(session, call):
        return NOTHING
    if not (outcome := run.outcome):
        return notice(run.fault, "bad")
    obeyed = f"✓ The server's result obeys the tool's outputSchema. {outcome.check.detail}" if outcome.check else ""
    return join(
        [
            notice(outcome.mismatch, "warn") if outcome.mismatch else quiet(obeyed),
            *(notice(note, "warn") for note in outcome.notes),
        ]
    )
