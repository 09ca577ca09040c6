"""Importing cases, and opening and downloading a suite."""

from collections.abc import Callable

import streamlit as st

from components.shared import state
from components.shared.views.basics import notice, quiet, show
from components.shared.views.code import code
from schemalab.errors import SchemaLabError
from schemalab.session.session import Session

_IMPORTS, _REFUSAL = "case imports", "case import refusal"


def import_button(session: Session) -> None:
    values = state.screen().values
    key = f"compare-import-{values.setdefault(_IMPORTS, 0)}"  # a new key closes the popover
    panel = st.popover("Import or open", key=key, on_change="rerun", size="small")
    if panel.open:
        with panel, st.container(width=520):
            _import_form(session)
    else:
        values.pop(_REFUSAL, None)


def _import_form(session: Session) -> None:
    from schemalab.compare import suite_drafts

    values, draft = state.screen().values, session.workspace.compare
    key = f"compare-files-{values.setdefault('case uploads', 0)}"  # a new key empties the picker

    def receive() -> None:
        if files := {file.name: file.getvalue() for file in st.session_state.get(key) or ()}:
            values["case uploads"] += 1
            state.on_click(_attempt, lambda: suite_drafts.take_files(session, files))()

    with st.container():
        if refusal := values.get(_REFUSAL):
            show(notice(refusal, "bad"))
    title = "A table (CSV or JSON Lines) or a suite (YAML), together with any files that it names"
    st.file_uploader(title, key=key, accept_multiple_files=True, on_change=receive)
    show(quiet("A table needs a column named prompt. Name the others after fields, such as age or address.city."))
    pasted = state.tie_field("compare-pasted", draft, "pasted")
    st.text_area("Or paste cells with their header, or a prompt on each line", key=pasted, height=110)
    st.button("Add these cases", on_click=state.on_click(_attempt, lambda: suite_drafts.take_pasted(session)))


def _attempt(take: Callable[[], list[str]]) -> None:
    """A refusal shows in the popover, which stays open for the next try."""
    values = state.screen().values
    try:
        done, *notes = take()
    except SchemaLabError as error:
        values[_REFUSAL] = str(error)
    else:
        values[_IMPORTS] += 1
        values.pop(_REFUSAL, None)
        state.tell(f"{done} Undo is in the sidebar.", "good")
        state.tell(" ".join(notes), "warn")


def download_button(session: Session) -> None:
    panel = st.popover("Save as a suite", key="compare-suite", on_change="rerun", size="small")
    if panel.open:
        with panel, st.container(width=520):
            _download_form(session)


def _download_form(session: Session) -> None:
    from schemalab.compare import suite_drafts

    try:
        suite = suite_drafts.suite_of(session)
        text = suite_drafts.suite_text(session, suite)
        warnings = [*suite_drafts.masked_in(text), *suite_drafts.lost_in_suite(session, suite)]
    except SchemaLabError as error:
        show(notice(str(error), "bad"))
        return
    show(
        quiet("One file with the cases, their attachments, the task and the models. It holds no key. Run it with:"),
        code("schemalab test suite.yaml", "text"),
        *(notice(sentence, "warn") for sentence in warnings),
    )
    st.download_button("Download suite.yaml", text, "suite.yaml", "application/yaml", on_click="ignore", type="primary")
