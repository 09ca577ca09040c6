"""One run in full, or two side by side."""

import streamlit as st
from markupsafe import Markup

from components.history.run_table import when
from components.shared import inspector, keep_button, result, state
from components.shared.views.basics import NOTHING, heading, join, notice, quiet, show
from components.shared.views.findings import findings_list
from components.shared.views.source import diff, json_diff
from components.shared.views.thumbnails import thumbnails
from schemalab import limits
from schemalab.history.precedent import changes, is_refusal, precedent_of
from schemalab.history.review import Review
from schemalab.session import actions, diagnosis
from schemalab.session.opening import PAGE_TITLES, page_for
from schemalab.session.runs import Run
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.text.plural import count

_CHANGES_LISTED = 8


def draw(session: Session, run: Run) -> None:
    run_id = run.exchange.id
    _buttons(session, run)
    with st.container():
        keep_button.outcome(session, run)
    left, right = st.columns(2, gap="medium")
    with left:
        result.result(session, "history", run, with_buttons=False)
    with right:
        beside = _beside_precedent if is_refusal(run) else _findings
        show(_files(run), state.memo("history beside", run_id, lambda: beside(session, run)))
        inspector.inspector("history", run)


def _buttons(session: Session, run: Run) -> None:
    """The keys name the run, so the second half of a double click cannot reach a run that takes its place."""
    run_id = run.exchange.id
    title = "Reopen" if run.snapshot else f"Open in {PAGE_TITLES[page_for(run.composed.task)]}"
    with st.container(horizontal=True, vertical_alignment="center"):
        reopen = state.on_click(lambda: state.go_to(actions.reopen(session, run)))
        st.button(title, type="primary", key=f"reopen-{run_id}", on_click=reopen)
        debug = state.on_click(result.open_in_doctor, session, run)
        st.button("Open in the Doctor", key=f"debug-{run_id}", on_click=debug)
        keep_button.button(session, "history", run)
        with st.popover("Delete", key=f"delete-{run_id}"):
            show(quiet("This cannot be undone."))
            confirm = state.on_click(session.visitor.delete_runs, run_id)
            st.button("Delete this run", type="primary", key=f"confirm-delete-{run_id}", on_click=confirm)
        show(quiet(f"{when(run.exchange.started)}, to {run.exchange.connection}"))


def _files(run: Run) -> Markup:
    """The latest of them: two runs may differ in nothing else."""
    sent = [each for turn in run.composed.task.turns for each in turn.all_attachments]
    return join([heading("Files in the request"), thumbnails(sent[-limits.ATTACHMENTS :])]) if sent else NOTHING


def _findings(session: Session, run: Run) -> Markup:
    findings = diagnosis.explain_rejection(run).explanation.findings
    all_clear = "No known rule rejects, ignores or changes this request."
    return join([heading("Findings in the request"), findings_list(findings, all_clear)])


def _beside_precedent(session: Session, refused: Run) -> Markup:
    if not (accepted := precedent_of(session.store, refused)):
        return quiet("History has no earlier request that this server accepted at this endpoint.")
    titles = (f"Accepted, {when(accepted.exchange.started)}", "Refused")
    return join([heading("What changed since the nearest accepted request"), _requests(accepted, refused, titles)])


def compared(older: Run, newer: Run) -> None:
    def view() -> list[Markup]:
        titles = (f"Older: {older.verdict.title}", f"Newer: {newer.verdict.title}")
        is_same = older.answer_text == newer.answer_text
        return [
            heading("Requests"),
            _requests(older, newer, titles),
            heading("Answers"),
            notice("The answers are identical.") if is_same else NOTHING,
            diff(older.answer_text, newer.answer_text, titles),
        ]

    show(*state.memo("history diff", (older.exchange.id, newer.exchange.id), view))


def _requests(older: Review, newer: Review, titles: tuple[str, str]) -> Markup:
    if not (found := changes(older, newer)):
        return notice("The requests are identical.")
    more = [f"and {count(len(found) - _CHANGES_LISTED, 'other change')}"] if len(found) > _CHANGES_LISTED else []
    items = join(Markup("<li>{}</li>").format(change) for change in [*found[:_CHANGES_LISTED], *more])
    is_same_body = jsontext.compact(older.body) == jsontext.compact(newer.body)
    bodies = NOTHING if is_same_body else json_diff(older.body, newer.body, titles)
    return join([Markup("<ul>{}</ul>").format(items), bodies])
