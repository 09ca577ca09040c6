"""Shrinking a rejected request against the live server."""

import streamlit as st
from markupsafe import Markup

from components.doctor import command_server
from components.shared import state
from components.shared.progress import batch_progress
from components.shared.staleness import stale_label
from components.shared.views.basics import NOTHING, heading, label, notice, quiet, show
from components.shared.views.code import code
from components.shared.views.source import marked_lines
from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile
from schemalab.session.session import Session
from schemalab.shrink import Shrunk, drafting, shrink_budget, shrink_estimate
from schemalab.text import jsontext
from schemalab.text.plural import count


def draw(session: Session, request: RequestFile, provider: str) -> None:
    latest = drafting.latest(session)
    staleness = latest.basis.staleness(drafting.basis_now(session, request), "the shrinking below") if latest else ""
    if latest and not latest.done:
        stale_label(staleness)
        batch_progress("shrink", latest, lambda: _size(latest.smallest))
        return
    server = session.workspace.server
    try:
        connection = session.catalogue.connection(server)
    except SchemaLabError as error:
        show(notice(str(error), "warn"))
        return
    command_server.offer(session, request, provider)
    show(quiet("Cuts the request by halves to the smallest that fails with the same error, with a tiny token limit."))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        suggested = state.memo(
            "shrink budget", (request.document.text, request.endpoint), lambda: shrink_budget(request.request)
        )
        budget = st.number_input("Budget, in requests", 1, limits.BATCH_REQUESTS, suggested, width=170)
        st.button(
            f"Shrink: at most {count(budget, 'request')} to {label(connection.name)}",
            key="primary-shrink",
            type="primary",
            on_click=state.on_click(drafting.start, session, request, budget),
        )
    inputs = (request.document.text, request.endpoint, request.model, connection.origin, budget, connection.prices)
    if cost := state.memo("shrink cost", inputs, lambda: shrink_estimate(connection, request.request, budget)):
        show(quiet(cost))
    if latest:
        stale_label(staleness)
        _outcome(latest)


def _size(best: Shrunk | None) -> Markup:
    return quiet(f"Smallest so far: {count(len(jsontext.compact(best.request)), 'character')}.") if best else NOTHING


def _outcome(ended: drafting.Shrinking) -> None:
    shrunk = ended.outcome
    if shrunk is None:
        show(notice(ended.error, "bad"))
        return
    show(notice(f"{shrunk.reason} Sent {count(shrunk.sent, 'request')}.", "good" if shrunk.complete else "warn"))
    if shrunk.status is None:
        return
    document = ended.request.document
    show(notice(f"HTTP {shrunk.status}: {shrunk.error}", "bad"))
    if shrunk.guilty:
        guilty = {document.line(place) for place in shrunk.guilty}
        show(heading("The guilty lines of your request"), marked_lines(document.source_lines, guilty))
    smallest, report = st.tabs(["Smallest request", "Bug report"])
    with smallest:
        show(code(jsontext.pretty(shrunk.request)))
    with report:
        show(code(shrunk.report, "text"))
