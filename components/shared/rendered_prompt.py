"""The prompt as the model sees it, rendered by the sidebar's server on a click."""

import streamlit as st

from components.shared import state
from components.shared.staleness import stale_label
from components.shared.views.basics import label, notice, quiet, show
from components.shared.views.code import code
from components.shared.views.findings import findings_list
from schemalab import wire
from schemalab.errors import SchemaLabError
from schemalab.render import carried_by, drafting, why_not_rendered
from schemalab.session.session import Session

_MOST_IN_VIEW = 8  # more losses are folded, so that the prompt stays in sight


def draw(session: Session, scope: str, request: wire.Request) -> None:
    try:
        connection = session.access.connection(session.workspace.server)
    except SchemaLabError as error:
        show(notice(str(error), "warn"))
        return
    if reason := why_not_rendered(connection, request):
        show(notice(reason))
        return
    latest = drafting.latest(session, scope)
    with st.container(horizontal=True, vertical_alignment="center"):
        if latest and not latest.done:
            st.button("Stop", key=f"stop-render-{scope}", on_click=latest.stop, icon=":material/stop:")
            show(quiet("Rendering. The server may have to load the model first."))
            state.watch(latest, lambda: None)
            return
        start = state.on_click(drafting.start, session, scope, request)
        st.button(f"Render on {label(connection.name)}", key=f"render-{scope}", on_click=start)
        show(quiet("The server applies its chat template, and runs no model."))
    if latest:
        stale_label(latest.basis.staleness(drafting.basis_now(session, request), "this render"))
        _outcome(latest)


def _outcome(ended: drafting.Render) -> None:
    if (prompt := ended.outcome) is None:
        show(notice(ended.error, "warn"))
        return
    carried = state.memo("carried", ended, lambda: carried_by(prompt, wire.read_request(ended.request)))
    show(
        quiet(carried.summary),
        findings_list(carried.losses, is_open=len(carried.losses) <= _MOST_IN_VIEW),
        code(prompt, "text"),
    )
