"""Past exchanges: finding them, choosing one or two, and seeing new ones arrive."""

import contextlib

import streamlit as st

from components.history import run_table, run_view, watch_panel
from components.history.run_table import VERDICTS, Choice
from components.shared import state
from components.shared.views.basics import notice, quiet, show
from schemalab import providers
from schemalab.errors import SchemaLabError
from schemalab.history.store import Entry, Filter
from schemalab.session.session import Session
from schemalab.text.plural import count
from schemalab.watch import in_app

_PAGE_SIZE = 50


def draw(session: Session) -> None:
    revision = session.store.revision()
    if in_app.is_offered(session):
        _redraw_on_news(session, (revision, watch_panel.status(session)))
        watch_panel.draw(session)
    if not revision[0]:
        show(notice("Nothing has been sent yet. Every exchange will be kept here, failed and stopped ones too."))
        return
    wanted = _filters(session, revision)
    page = state.screen().values.get(_page_key(wanted), 1)
    entries, total = state.memo(
        "history", (revision, wanted, page), lambda: session.store.find(wanted, _PAGE_SIZE, (page - 1) * _PAGE_SIZE)
    )
    if page > 1 and not entries:  # its runs have been deleted
        state.screen().values[_page_key(wanted)] = max(1, -(-total // _PAGE_SIZE))
        st.rerun()
    choice = run_table.choice()
    listed = _with_chosen(session, entries, choice, (wanted, page))
    run_table.draw(listed, choice)
    _footer(session, wanted, total, choice)
    with st.container():
        ticked = list(filter(None, map(session.review, choice.ticked)))
        if len(ticked) == 2:
            run_view.compared(*sorted(ticked, key=lambda run: run.exchange.started))
        elif opened := session.review(choice.opened):
            run_view.draw(session, opened)


@st.fragment(run_every=1)
def _redraw_on_news(session: Session, drawn: object) -> None:
    """A watcher writes from another thread, or from another process."""
    with contextlib.suppress(SchemaLabError):
        if (session.store.revision(), watch_panel.status(session)) != drawn:
            st.rerun()


def _with_chosen(session: Session, entries: list[Entry], choice: Choice, view: object) -> list[Entry]:
    """What is chosen is always listed, even once new runs have pushed it off the page.

    Another search or page closes the open run unless it has it. Ticks stay, so that any two runs can be compared.
    """
    values, ids = state.screen().values, {entry.id for entry in entries}
    if values.get("history view") != view and choice.opened not in ids:
        choice.opened = ""
    values["history view"] = view
    missing = list({choice.opened, *choice.ticked} - ids - {""})
    others = session.store.find(Filter(id=missing))[0] if missing else []
    ids.update(entry.id for entry in others)
    choice.ticked = [run_id for run_id in choice.ticked if run_id in ids]
    choice.opened = choice.opened if choice.opened in ids else ""
    return [*entries, *others]


def _page_key(wanted: Filter) -> str:
    return f"history-page-{hash(repr(wanted))}"


def _filters(session: Session, revision: tuple[int, int]) -> Filter:
    known_models = state.memo("history models", revision, session.store.models)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input(
            "Search", key=state.kept("history-text", ""), placeholder="Prompt, answer, schema or error"
        )
        key = state.kept("history-verdicts", [])
        verdicts = st.multiselect(
            "Verdict", list(VERDICTS), format_func=VERDICTS.__getitem__, key=key, placeholder="Any"
        )
        models = st.multiselect("Model", known_models, key="history-models", placeholder="Any")
        endpoints = st.multiselect(
            "Endpoint", providers.ENDPOINTS, key=state.kept("history-endpoints", []), placeholder="Any"
        )
    return Filter(text, verdicts, models, endpoints)


def _footer(session: Session, wanted: Filter, total: int, choice: Choice) -> None:
    hints = ("Click one to open it, or tick two to compare them.", "Tick one more to compare them.", "Two are ticked.")
    with st.container(horizontal=True, vertical_alignment="center"):
        show(quiet(f"{count(total, 'run')}. {hints[min(len(choice.ticked), 2)]}"))
        if choice.ticked:
            st.button("Clear ticks", size="small", on_click=state.on_click(run_table.clear_ticks))
        if total > _PAGE_SIZE:
            st.pagination(-(-total // _PAGE_SIZE), key=state.kept(_page_key(wanted), 1))
        panel = st.popover("Delete all", key="delete-all", on_change="rerun", size="small")
        if panel.open:
            with panel:
                show(quiet("This deletes every run, not only those listed, and cannot be undone."))
                st.button(
                    "Delete every run", type="primary", on_click=state.on_click(session.visitor.delete_runs, None)
                )
