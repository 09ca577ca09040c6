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


def is_running(session: Session, served: ServerCall | None) -> bool:
    return bool(served and served.last_run in session.server_calls)


def controls(session: Session, name: str, draft: ToolsDraft, served: ServerCall, current: Result) -> None:
    """`current` is what the card holds."""
    values, run, server = state.screen().values, served.last_run, served.served.server.entry.name
    attempt = f"{name}-{served.attempts}"  # a click that was meant for an earlier attempt finds no button

    def ask(is_asking: bool) -> None:
        values[f"asking {name}"] = attempt if is_asking else ""

    def start(*, allow: bool = False) -> None:
        if allow:
            session.visitor.mcp.allow(served.name, True)
        running.start(session.visitor, served)

    def put_back(outcome: Outcome) -> None:
        with session.replacing("put the server's result back"):
            draft.edits[served.key] = outcome.result(served.call.id)

    doubt = served.doubt
    is_asking = bool(doubt) and values.get(f"asking {name}") == attempt
    box = st.container(gap="xsmall")  # one place in the card, so that the question moves no box that is being typed in
    if is_asking:
        show(notice(f"{doubt} Run it on {server}?", "warn"), into=box)
    with box.container(horizontal=True, vertical_alignment="center"):
        if run and is_running(session, served):
            # Stop must not stand where the second half of a double click comes down.
            st.button("Run on server", key=f"server-busy-{attempt}", disabled=True, icon=":material/play_arrow:")
            show(quiet(f"Running on {server}…"))
            st.button("Stop", key=f"server-stop-{attempt}", on_click=run.stop, icon=":material/stop:")
        elif is_asking:
            st.button("Cancel", key=f"server-cancel-{attempt}", on_click=state.on_click(ask, False))
            st.button("Run it", key=f"server-confirm-{attempt}", on_click=state.on_click(start), type="primary")
            if not (served.served.tool.is_read_only or served.served.is_allowed):
                hint = "Until you disconnect, its calls run at one click, and Run to the end runs them."
                always = state.on_click(start, allow=True)
                st.button("Run it, and allow this tool", key=f"server-allow-{attempt}", on_click=always, help=hint)
        else:
            st.button(
                "Run on server",
                key=f"server-start-{attempt}",
                on_click=state.on_click(ask, True) if doubt else state.on_click(start),
                disabled=served.arguments is None,
                icon=":material/play_arrow:",
            )
            show(
                quiet(
                    served.fault if served.arguments is None else f"Ran on {server}." if run and run.outcome else server
                )
            )
            if run and run.outcome and run.outcome.text != current.content:
                restore = state.on_click(put_back, run.outcome)
                st.button("Put its result back", key=f"server-back-{attempt}", on_click=restore, type="tertiary")


def remarks(session: Session, served: ServerCall) -> Markup:
    """About what the server gave, whatever has been made of it since."""
    run = served.last_run
    if run is None or is_running(session, served):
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
