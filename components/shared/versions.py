"""Undo, Redo, and the list of earlier versions."""

from collections.abc import Callable

import streamlit as st
from markupsafe import Markup

from components.shared import state
from components.shared.views.basics import clip, fold, label, notice, quiet, show
from components.shared.views.code import code
from components.shared.views.source import diff
from schemalab import limits
from schemalab.history.draft_tables import Version
from schemalab.session.saving import fields, texts
from schemalab.session.saving.working_copy import Replacement
from schemalab.session.session import Session

_OPEN = "versions open"
_MOST_PREVIEWED = 20


def undo_buttons(session: Session) -> None:
    drafts = session.drafts
    for verb, stack, take_back in (("Undo", drafts.undoable, drafts.undo), ("Redo", drafts.redoable, drafts.redo)):
        if stack:
            click = state.on_click(_take_back, take_back, stack[-1], verb)
            text, icon = f"{verb}: {label(stack[-1].action)}", f":material/{verb.lower()}:"
            st.button(text, key=f"{verb}-{id(stack[-1])}", icon=icon, on_click=click, size="small")


def _take_back(take_back: Callable[[], None], done: Replacement, verb: str) -> None:
    """It may change a page that is not in view, so it says where."""
    take_back()
    places = ", ".join(sorted({texts.place_of(path) for path in done.earlier}))
    state.tell(f"{verb}ne: {done.action} ({places}). Text that this replaced is under Earlier versions.")


def draw(session: Session) -> None:
    values = state.screen().values
    opening = state.on_click(values.__setitem__, _OPEN, True)
    st.button("Earlier versions", icon=":material/history:", on_click=opening, size="small", type="tertiary")
    if values.pop(_OPEN, False):
        _dialog(session)


@st.dialog("Earlier versions", width="large")
def _dialog(session: Session) -> None:
    """A fragment: its widgets rerun it alone, so it reads their values itself."""
    versions = session.visitor.drafts.versions()
    if not versions:
        show(notice("Nothing has been replaced yet. Whatever replaces your text leaves a version here."))
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        words = st.text_input("Search the versions", placeholder="Search", label_visibility="collapsed")
        found = {version.made: version for version in versions if _mentions(version, words)}
        with st.container(height=400, border=False, key="version-list"):
            made = st.radio(
                "Version",
                list(found),
                format_func=lambda made: label(f"{state.local_time(made):%d %b %H:%M:%S} · {found[made].why}"),
                captions=[label(_summary(version)) for version in found.values()],
                label_visibility="collapsed",
                width="stretch",
            )
        _footer(session)
    with right:
        if made is None:
            show(quiet("No version holds those words."))
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Restore", type="primary", key="restore-version"):
                state.on_click(_restore, session, found[made])()
                st.rerun()
            show(quiet("Only what is listed here changes, and what it replaces becomes a version too."))
        show(*_preview(session, found[made]))


def _footer(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show(quiet(f"Kept: the last {limits.VERSIONS} from actions, and as many from typing."))
        with st.popover("Delete all", size="small"):
            show(quiet("This deletes every earlier version, and cannot be undone."))
            if st.button("Delete every version", type="primary"):
                state.on_click(session.visitor.drafts.delete_versions)()
                st.rerun()


def _restore(session: Session, version: Version) -> None:
    session.restore(version)
    state.tell(f"Restored. {texts.describe(_work(version))}.", "good")


def _work(version: Version) -> dict[str, str]:
    return {path: text for path, value in version.fields.items() if (text := texts.work_in(path, value))}


def _mentions(version: Version, words: str) -> bool:
    work = _work(version) if words.strip() else {}
    searched = "\n".join([version.why, texts.describe(work), *work.values()]).casefold()
    return all(word in searched for word in words.casefold().split())


def _summary(version: Version) -> str:
    work = _work(version)
    telling = min(work, key=lambda path: not path.endswith("/prompt"), default="")
    start = " ".join(work.get(telling, "")[:400].split())
    return f"{clip(texts.describe(work), 160)} · “{start[:70]}{'…' * (len(start) > 70)}”"


def _preview(session: Session, version: Version) -> list[Markup]:
    now, work = fields.split(session.workspace), _work(version)
    parts = []
    for path, text in list(work.items())[:_MOST_PREVIEWED]:
        present = texts.work_in(path, now.get(path))
        parts += [Markup("<b>{}</b>").format(texts.describe([path])), code(text, "text")]
        if present == text:
            parts.append(quiet("The same as now."))
        elif present:
            parts.append(fold("Compare with now", diff(present, text, ("Now", "This version"))))
    if settings := [path for path in version.fields if path not in work and now.get(path) != version.fields[path]]:
        parts.append(quiet(f"Also set back. {texts.describe(settings)}."))
    return parts
