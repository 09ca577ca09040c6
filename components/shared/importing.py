"""Getting a schema or tools into an editor from something else."""

import streamlit as st

from components.shared import state
from components.shared.views.basics import count, quiet, show
from components.shared.workspace_menu import upload
from schemalab.errors import SchemaLabError
from schemalab.session.drafts import SchemaDraft, ToolsDraft
from schemalab.session.session import Session
from schemalab.text import document, jsontext


def import_button(session: Session, name: str, draft: SchemaDraft | ToolsDraft) -> None:
    panel = st.popover("Import", key=f"import-{name}", on_change="rerun", size="small")
    if not panel.open:
        return
    values, source = state.screen().values, f"code-source-{name}"
    with panel, st.container(width=520):
        if isinstance(draft, ToolsDraft):
            title = "An MCP tools/list result, an OpenAPI document, or Python functions"
            st.text_area(title, key=state.kept(source, ""), height=180)
            st.button("Make tools", on_click=state.on_click(lambda: _take_tools(session, draft, values[source], "")))
            show(quiet("Python is read, never run."))
            upload("Or open a file", name, lambda data, file: _take_tools(session, draft, _text(data, file), file))
        else:
            st.text_area("Example JSON: one answer, or one a line", key=state.kept(source, ""), height=180)
            st.button("Make a schema", on_click=state.on_click(lambda: _take_examples(session, draft, values[source])))
            upload(
                "Or open a schema file", name, lambda data, file: _take_schema(session, draft, _text(data, file), file)
            )


def _text(data: bytes, file: str) -> str:
    try:
        return document.decode_text(data)
    except SchemaLabError as error:
        raise SchemaLabError(f"{file}: {error}") from None


def _take_tools(session: Session, draft: ToolsDraft, text: str, file: str) -> None:
    from schemalab.importers.recognise import tools_from

    imported = tools_from(text, file)
    with session.replacing("import tools"):
        draft.text, draft.fixes = jsontext.pretty(imported.tools), []
    state.tell(" ".join([f"Read {count(len(imported.tools), 'tool')} from {imported.kind}.", *imported.notes]), "good")


def _take_examples(session: Session, draft: SchemaDraft, text: str) -> None:
    from schemalab.importers.examples import schema_from_examples

    _replace_schema(session, draft, jsontext.pretty(schema_from_examples(text)))


def _take_schema(session: Session, draft: SchemaDraft, text: str, file: str) -> None:
    parsed = document.parse(text, name=file)
    # The editor has no file name to tell it that a text is YAML.
    _replace_schema(session, draft, jsontext.pretty(parsed.value) if parsed.syntax == "YAML" else parsed.text)


def _replace_schema(session: Session, draft: SchemaDraft, text: str) -> None:
    with session.replacing("import a schema"):
        draft.text, draft.mode, draft.fixes = text, "json_schema", []
