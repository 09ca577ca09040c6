"""Getting a schema or tools into an editor from something else."""

from typing import TYPE_CHECKING, NamedTuple

import streamlit as st

from components.shared import state
from components.shared.views.basics import count, notice, quiet, show
from components.shared.workspace_menu import upload
from schemalab.errors import SchemaLabError
from schemalab.session.drafts import SchemaDraft, ToolsDraft
from schemalab.session.session import Session
from schemalab.text import document

if TYPE_CHECKING:
    from schemalab.importers.schemas import Meant


class _Question(NamedTuple):
    """About a pasted text, or a file's."""

    text: str
    file: str
    why: str


def import_button(session: Session, name: str, draft: SchemaDraft | ToolsDraft) -> None:
    panel = st.popover("Import", key=f"import-{name}", on_change="rerun", size="small")
    if panel.open:
        with panel, st.container(width=520):
            if isinstance(draft, ToolsDraft):
                _tools_form(session, name, draft)
            else:
                _schema_form(session, name, draft)


def _tools_form(session: Session, name: str, draft: ToolsDraft) -> None:
    from schemalab.session.importing import import_tools

    values, source = state.screen().values, f"code-source-{name}"

    def take(text: str, file: str = "") -> None:
        imported = import_tools(session, draft, text, file)
        said = f"Read {count(len(imported.tools), 'tool')} from {imported.kind}."
        state.tell(" ".join([said, *imported.notes]), "good")

    title = "An MCP tools/list result, an OpenAPI document, Python functions, or a Pydantic or Zod model"
    st.text_area(title, key=state.kept(source, ""), height=180)
    st.button("Make tools", on_click=state.on_click(lambda: take(values[source])))
    show(quiet("Python is read, never run."))
    upload("Or open a file", name, lambda data, file: take(_text(data, file), file))


def _schema_form(session: Session, name: str, draft: SchemaDraft) -> None:
    from schemalab.importers.schemas import Unsure
    from schemalab.session.importing import import_schema

    values, source, asking = state.screen().values, f"code-source-{name}", f"import question {name}"

    def take(text: str, file: str = "", meant: "Meant | None" = None) -> None:
        values.pop(asking, None)
        imported = import_schema(session, draft, text, file, meant)
        if isinstance(imported, Unsure):
            values[asking] = _Question(text, file, imported.why)
        else:
            state.tell(imported.reading, "good")

    st.text_area(
        "A schema, Pydantic, Zod or TypeScript source, or example answers: one, or one a line",
        key=state.kept(source, ""),
        height=180,
    )
    st.button("Make a schema", on_click=state.on_click(lambda: take(values[source])))
    if (question := values.get(asking)) and (question.file or question.text == values[source]):
        show(notice(f"Is {question.file or 'this'} a schema or an example answer? {question.why}", "warn"))
        with st.container(horizontal=True):
            st.button("It is a schema", on_click=state.on_click(take, question.text, question.file, "schema"))
            st.button("It is an example", on_click=state.on_click(take, question.text, question.file, "example"))
    upload("Or open a file", name, lambda data, file: take(_text(data, file), file))


def _text(data: bytes, file: str) -> str:
    try:
        return document.decode_text(data)
    except SchemaLabError as error:
        raise SchemaLabError(f"{file}: {error}") from None
