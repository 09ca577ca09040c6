"""Getting a schema or tools into an editor from something else."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st
from markupsafe import Markup

from components.shared import dialog, state
from components.shared.views.basics import join, notice, quiet, sentence, show
from components.shared.workspace_menu import upload
from schemalab.errors import SchemaLabError
from schemalab.session.drafts import SchemaDraft, ToolsDraft
from schemalab.session.session import Session
from schemalab.text import document
from schemalab.text.plural import count

if TYPE_CHECKING:
    from schemalab.importers.schemas import Meant

_QUESTION = "import question"


class _Question(NamedTuple):
    """About a pasted text, or a file's."""

    text: str
    file: str
    why: str


def import_button(session: Session, name: str, draft: SchemaDraft | ToolsDraft) -> None:
    st.button("Import", key=f"import-{name}", on_click=state.on_click(_open, session, draft), size="small")


def _open(session: Session, draft: SchemaDraft | ToolsDraft) -> None:
    state.screen().values.pop(_QUESTION, None)
    if isinstance(draft, ToolsDraft):
        dialog.open_with("Import tools", partial(_tools_form, session, draft), "medium")
    else:
        dialog.open_with("Import a schema", partial(_schema_form, session, draft), "medium")


def _tools_form(session: Session, draft: ToolsDraft) -> None:
    from schemalab.session.importing import import_tools

    def take(text: str, file: str = "") -> None:
        imported = import_tools(session, draft, text, file)
        _succeed(f"Read {count(len(imported.tools), 'tool')} from {imported.kind}.", "Notes", imported.notes)

    pasted = session.workspace.importing
    title = "An MCP tools/list result, an OpenAPI document, Python functions, or a Pydantic or Zod model"
    st.text_area(title, key=state.tie_field("code-source-tools", pasted, "for_tools"), height=240)
    make = state.on_click(lambda: take(pasted.for_tools))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Make tools", key="confirm-import", type="primary", on_click=make)
        show(quiet("Python is read, never run."))
    upload("Or open a file", "import-file", lambda data, file: take(_text(data, file), file))


def _schema_form(session: Session, draft: SchemaDraft) -> None:
    from schemalab.importers.schemas import Unsure
    from schemalab.session.importing import import_schema

    values, pasted = state.screen().values, session.workspace.importing

    def take(text: str, file: str = "", meant: "Meant | None" = None) -> None:
        values.pop(_QUESTION, None)
        imported = import_schema(session, draft, text, file, meant)
        if isinstance(imported, Unsure):
            values[_QUESTION] = _Question(text, file, imported.why)
        else:
            _succeed(imported.reading, "Check these guesses", imported.guesses)

    with st.container():
        if (question := values.get(_QUESTION)) and (question.file or question.text == pasted.for_schema):
            show(notice(f"Is {question.file or 'this'} a schema or an example answer? {question.why}", "warn"))
            with st.container(horizontal=True):
                st.button("It is a schema", on_click=state.on_click(take, question.text, question.file, "schema"))
                st.button("It is an example", on_click=state.on_click(take, question.text, question.file, "example"))
    title = "A schema, Pydantic, Zod or TypeScript source, or example answers: one, or one a line"
    st.text_area(title, key=state.tie_field("code-source-schema", pasted, "for_schema"), height=240)
    make = state.on_click(lambda: take(pasted.for_schema))
    st.button("Make a schema", key="confirm-import", type="primary", on_click=make)
    upload("Or open a file", "import-file", lambda data, file: take(_text(data, file), file))


def _succeed(said: str, heading: str, remarks: Sequence[str]) -> None:
    """The editor behind the dialog is what the user wants to see, unless there is something to read first."""
    dialog.close()
    state.tell(said, "good")
    if remarks:
        dialog.open_with("Imported", partial(_remarks, heading, remarks), "medium")


def _remarks(heading: str, remarks: Sequence[str]) -> None:
    items = join(Markup("<li>{}</li>").format(sentence(remark)) for remark in remarks)
    show(Markup("<b>{}</b><ul>{}</ul>").format(heading, items))
    st.button("Done", key="confirm-done", type="primary", on_click=state.on_click(dialog.close))


def _text(data: bytes, file: str) -> str:
    try:
        return document.decode_text(data)
    except SchemaLabError as error:
        raise SchemaLabError(f"{file}: {error}") from None
