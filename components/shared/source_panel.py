"""What goes with an editor that holds Pydantic, Zod or TypeScript: its root, its JSON Schema, and its unknowns."""

import streamlit as st
from markupsafe import Markup

from components.shared import state
from components.shared.editor import Mark
from components.shared.views.basics import NOTHING, fold, quiet, sentence, show, stack
from components.shared.views.code import code
from schemalab.importers.sources import with_root
from schemalab.session.drafts import SchemaDraft
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.text.document import Source
from schemalab.text.plural import count

_MOST_LISTED = 50


def controls(session: Session, name: str, draft: SchemaDraft, source: Source) -> None:
    if st.button("JSON Schema", key=f"json-schema-{name}", size="small"):
        _schema_dialog(source)
    if len(source.roots) > 1:
        options = list(dict.fromkeys([*source.roots, source.root]))
        key = state.tie(f"root-{name}", source.root, lambda root: _pick(session, draft, root))
        st.selectbox("Root", options, key=key, format_func="Root: {}".format, label_visibility="collapsed", width=170)


@st.dialog("The JSON Schema of your source", width="medium")
def _schema_dialog(source: Source) -> None:
    show(code(jsontext.pretty(source.value)))


def _pick(session: Session, draft: SchemaDraft, root: str) -> None:
    with session.replacing("pick the root"):
        draft.text = with_root(draft.text, root)


def marks(source: Source) -> list[Mark]:
    return [Mark(unknown.line, "info", f"Not read: {unknown.what}") for unknown in source.unknowns]


def reading_view(source: Source) -> Markup:
    said = quiet(f"Read {source.root} as {source.syntax}, without running it; it is sent as JSON Schema.")
    lines = [
        Markup("<div><b>Line {}:</b> {}</div>").format(each.line, sentence(f"`{each.field}`: {each.what}"))
        for each in source.unknowns[:_MOST_LISTED]
    ]
    title = f"{count(len(source.unknowns), 'thing')} that the schema leaves out"
    return said + (fold(title, stack(lines)) if lines else NOTHING)
