"""Past exchanges: finding them, opening one, comparing two, deleting."""

from typing import get_args

import streamlit as st
from markupsafe import Markup

from components.shared import inspector, result, state
from components.shared.views.basics import count, heading, notice, quiet, show
from components.shared.views.source import diff
from schemalab import providers
from schemalab.errors import SchemaLabError
from schemalab.history.store import Entry, Filter
from schemalab.session import actions
from schemalab.session.runs import Run
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.verdict import Kind, title_of

_PAGE_SIZE = 50
_VERDICTS = {kind: title_of(kind) for kind in get_args(Kind)}


def draw(session: Session) -> None:
    try:
        revision = session.store.revision()
        if not revision[0]:
            show(notice("Nothing has been sent yet. Every exchange will be kept here, failed and stopped ones too."))
            return
        wanted = _filters(session, revision)
        page = state.screen().values.get(f"history-page-{hash(repr(wanted))}", 1)
        entries, total = state.memo(
            "history", (revision, wanted, page), lambda: session.store.find(wanted, _PAGE_SIZE, (page - 1) * _PAGE_SIZE)
        )
    except SchemaLabError as error:
        show(notice(str(error), "bad"))
        return
    chosen = _table(entries)
    _footer(session, wanted, total)
    reviews = [review for entry in chosen[:2] if (review := session.review(entry.id))]
    with st.container():
        if len(reviews) == 2:
            _difference(reviews[1], reviews[0])
        elif reviews:
            _one(session, reviews[0])


def _filters(session: Session, revision: tuple[int, int]) -> Filter:
    known_models = state.memo("history models", revision, session.store.models)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input(
            "Search", key=state.kept("history-text", ""), placeholder="Prompt, answer, schema or error"
        )
        key = state.kept("history-verdicts", [])
        verdicts = st.multiselect(
            "Verdict", list(_VERDICTS), format_func=_VERDICTS.__getitem__, key=key, placeholder="Any"
        )
        models = st.multiselect("Model", known_models, key="history-models", placeholder="Any")
        endpoints = st.multiselect(
            "Endpoint", providers.ENDPOINTS, key=state.kept("history-endpoints", []), placeholder="Any"
        )
    return Filter(text, verdicts, models, endpoints)


def _table(entries: list[Entry]) -> list[Entry]:
    columns = {
        "When": [state.local_time(entry.started).strftime("%Y-%m-%d %H:%M:%S") for entry in entries],
        "Verdict": [_VERDICTS.get(entry.verdict, entry.verdict) for entry in entries],
        "Prompt": [entry.prompt for entry in entries],
        "Model": [entry.model for entry in entries],
        "Endpoint": [entry.endpoint for entry in entries],
        "Connection": [entry.connection + (" (simulated)" if entry.simulated else "") for entry in entries],
        "From": [entry.source for entry in entries],
        "Seconds": [round(entry.seconds, 2) for entry in entries],
    }
    selection = st.dataframe(
        columns,
        key=f"history-{hash(tuple(entry.id for entry in entries))}",
        hide_index=True,
        on_select="rerun",
        selection_mode="multi-row",
        selection_default={"selection": {"rows": [0] if entries else []}},
        row_height=28,
        height=min(234, 38 + 28 * max(len(entries), 2)),
    )
    return [entries[row] for row in sorted(selection["selection"]["rows"]) if row < len(entries)]


def _footer(session: Session, wanted: Filter, total: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show(quiet(f"{count(total, 'run')}. Tick one to open it, or two to see their difference."))
        if total > _PAGE_SIZE:
            pages, key = -(-total // _PAGE_SIZE), f"history-page-{hash(repr(wanted))}"
            values = state.screen().values
            values[key] = min(values.get(key, 1), pages)
            st.pagination(pages, key=state.kept(key, 1))
        panel = st.popover("Delete all", key="delete-all", on_change="rerun", size="small")
        if panel.open:
            with panel:
                show(quiet("This deletes every run, not only those listed, and cannot be undone."))
                st.button(
                    "Delete every run", type="primary", on_click=state.on_click(session.visitor.delete_runs, None)
                )


def _one(session: Session, review: Run) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True):
            st.button(
                "Reopen", type="primary", on_click=state.on_click(lambda: state.go_to(actions.reopen(session, review)))
            )
            _delete(session, review.exchange.id)
        result.result(session, "history", review)
    with right:
        inspector.inspector("history", review)


def _delete(session: Session, run_id: str) -> None:
    """The keys name the run, so the second half of a double click cannot reach the run that takes its place."""
    with st.popover("Delete", key=f"delete-{run_id}"):
        show(quiet("This cannot be undone."))
        confirm = state.on_click(session.visitor.delete_runs, run_id)
        st.button("Delete this run", type="primary", key=f"confirm-delete-{run_id}", on_click=confirm)


def _difference(older: Run, newer: Run) -> None:
    def view() -> list[Markup]:
        titles = (f"Older: {older.verdict.title}", f"Newer: {newer.verdict.title}")
        return [
            heading("Requests"),
            diff(jsontext.pretty(older.body), jsontext.pretty(newer.body), titles),
            heading("Answers"),
            diff(older.answer_text, newer.answer_text, titles),
        ]

    show(*state.memo("history diff", (older.exchange.id, newer.exchange.id), view))
