"""Puts what was imported into an editor, as a change that can be undone."""

from schemalab.importers.imported import Imported
from schemalab.importers.recognise import tools_from
from schemalab.importers.schemas import ImportedSchema, Meant, Unsure, schema_from
from schemalab.session import conversing
from schemalab.session.drafts import SchemaDraft, ToolsDraft
from schemalab.session.session import Session
from schemalab.text import jsontext


def import_schema(
    session: Session, draft: SchemaDraft, text: str, file: str = "", meant: Meant | None = None
) -> ImportedSchema | Unsure:
    """Where it is unsure what the text is, nothing changes."""
    imported = schema_from(text, file, meant, strict=draft.strict)
    if isinstance(imported, ImportedSchema):
        with session.replacing("import a schema"):
            draft.text, draft.mode, draft.fixes = imported.text, "json_schema", []
            draft.name = imported.name or draft.name
            draft.strict = draft.strict if imported.strict is None else imported.strict
    return imported


def import_tools(session: Session, draft: ToolsDraft, text: str, file: str = "") -> Imported:
    imported = tools_from(text, file)
    with session.replacing("import tools"):
        draft.text, draft.fixes = jsontext.pretty(imported.tools), []
        conversing.take_new_tools(draft)
    return imported
