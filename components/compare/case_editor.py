"""The table of cases.

Its cells are ordinary tied fields, which survive a reload and a second tab. `st.data_editor` knows a row only by its
position, and keeps an edit from the server until its cell is left.
"""

from functools import cache, partial
from pathlib import Path

import msgspec
import streamlit as st
from markupsafe import Markup

from components.compare import case_files, matching_help
from components.shared import attaching, keep_button, state
from components.shared.views.basics import clip, join, quiet, sentence, show
from schemalab.compare import case_drafts, drafting
from schemalab.compare.case_drafts import Fault
from schemalab.conversation.task import Task
from schemalab.session.drafts import CaseDraft
from schemalab.session.opening import PAGE_TITLES
from schemalab.session.session import Session
from schemalab.text.plural import count

_PAGE_SIZE = 10
_PAGE = "compare-case-page"
_NAMES = "compare case names"
_TITLES = {"name": "Name", "prompt": "Prompt", "expect": "Expected fields", "calls": "Expected calls"}
_FAULT = Markup('<div class="notice warn case-fault"><b>{}:</b> {} {}</div>')


def draw(session: Session) -> dict[str, Fault]:
    """Returns what is flagged, on any page of the table."""
    draft = session.workspace.compare
    ids, task = case_drafts.ids_of(draft.table), drafting.readable_task(session, draft.page)
    pages, values = -(-len(ids) // _PAGE_SIZE), state.screen().values
    turn_to(session, values.pop(keep_button.SHOWN_CASE, ""))
    page = values[_PAGE] = min(values.get(_PAGE, 1), pages)
    rows = msgspec.json.encode(draft.table)
    faults = state.memo("case faults", (rows, task), lambda: case_drafts.faults_in(draft.table, task))
    values[_NAMES] = values.get(_NAMES) or any(row.name for row in draft.table.values())
    hints = _hints(session, task, is_alone=len(ids) == 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        key, name = state.tie_field("compare-page", draft, "page"), PAGE_TITLES.__getitem__
        st.segmented_control(
            "Cases for",
            list(PAGE_TITLES),
            format_func=name,
            required=True,
            key=key,
            label_visibility="collapsed",
            size="small",
        )
        borrowed = "schema" if draft.page == "output" else "tools"
        show(quiet(f"These cases are asked with the {borrowed} and the system prompt of that page."), _style())
    with st.container(gap="xxsmall"):
        titles = (Markup('<b class="{}">{}</b>').format(name, _TITLES[name]) for name in hints)
        show(Markup('<div class="case-titles quiet">{}</div>').format(join(titles)))
        for number, case_id in list(enumerate(ids, 1))[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]:
            _row(session, case_id, number, hints, faults.get(case_id))
    _footer(session, pages)
    return faults


def turn_to(session: Session, case_id: str) -> None:
    """Show the page of the table that has this row."""
    if case_id in session.workspace.compare.table:
        number = case_drafts.number_of(session.workspace.compare.table, case_id)
        state.screen().values[_PAGE] = (number - 1) // _PAGE_SIZE + 1


def is_in_view(session: Session, case_id: str) -> bool:
    number = case_drafts.number_of(session.workspace.compare.table, case_id)
    return bool(state.screen().values.get(_PAGE, 1) == (number - 1) // _PAGE_SIZE + 1)


def _hints(session: Session, task: Task | None, *, is_alone: bool) -> dict[str, str]:
    """The columns that are shown, each with its placeholder. One that holds any text is never hidden."""
    draft = session.workspace.compare
    has_schema = draft.page == "output" or session.workspace.tools.schema.mode == "json_schema"
    wanted = {
        "name": state.screen().values[_NAMES],
        "prompt": True,
        "expect": has_schema,
        "calls": draft.page == "tools",
    }
    hints = {
        "prompt": clip(getattr(session.workspace, draft.page).prompt, 300) if is_alone else "",
        "expect": f"Optional, such as {matching_help.field_example(task)}",
        "calls": f"Optional, such as {matching_help.call_example(task)}",
    }
    shown = (name for name in _TITLES if wanted.get(name) or any(getattr(row, name) for row in draft.table.values()))
    return {name: hints.get(name, "") for name in shown}


def _row(session: Session, case_id: str, number: int, hints: dict[str, str], fault: Fault | None) -> None:
    draft = session.workspace.compare
    row, edit = draft.table.get(case_id, CaseDraft()), partial(case_drafts.edit, draft.table, case_id)
    place = f"{draft.page}-{case_id}"
    with st.container(horizontal=True, gap="xsmall", key=f"case-row-{place}"):
        show(quiet(str(number)))
        for name, hint in hints.items():
            key = state.tie(f"case-{name}-{place}", getattr(row, name), partial(edit, name))
            title = f"{_TITLES[name]} {number}"
            st.text_area(title, key=key, placeholder=hint, height="content", label_visibility="collapsed")
        st.button(
            f"Remove case {number}",
            icon=":material/delete:",
            type="tertiary",
            key=f"case-remove-{place}",
            on_click=state.on_click(_remove, session, draft.table, [case_id]),
            disabled=not draft.table,
        )
        attaching.picker(f"case-{place}", row.attachments, partial(edit, "attachments"))
        # With its row, so that a flag which comes or goes moves no field to another place in the page's tree.
        if fault:
            show(_FAULT.format(_TITLES[fault.field], sentence(fault.cause), fault.consequence))


def _footer(session: Session, pages: int) -> None:
    draft = session.workspace.compare
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="case-tools"):
        st.button("Add a case", icon=":material/add:", on_click=state.on_click(_add, session), size="small")
        case_files.import_button(session)
        case_files.download_button(session)
        matching_help.button(draft.page)
        if draft.table and not (values := state.screen().values)[_NAMES]:
            name = state.on_click(values.update, {_NAMES: True})
            st.button("Name the cases", on_click=name, size="small")
        if len(draft.table) > 1:
            remove = state.on_click(_remove, session, draft.table, list(draft.table))
            st.button(f"Remove all {count(len(draft.table), 'case')}", on_click=remove, size="small", type="tertiary")
        if pages > 1:
            st.pagination(pages, key=state.kept(_PAGE, 1), max_visible_pages=5)


def _add(session: Session) -> None:
    draft = session.workspace.compare
    case_drafts.add_blank(draft.table)
    turn_to(session, case_drafts.ids_of(draft.table)[-1])


def _remove(session: Session, table: case_drafts.Table, ids: list[str]) -> None:
    with session.replacing("remove a case" if len(ids) == 1 else "remove all cases"):
        for case_id in ids:
            table.pop(case_id, None)


@cache
def _style() -> Markup:
    """For the whole page."""
    return Markup(f"<style>{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>")
