"""What a caller hands to the API, as documents."""

import inspect
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from schemalab.errors import SchemaLabError
from schemalab.importers.sources import read_schema
from schemalab.importers.sources.python.live import is_type, source_of_type
from schemalab.text import jsontext
from schemalab.text.document import Document, Source, decode_text, parse

if TYPE_CHECKING:
    from schemalab.session.drafts import SchemaDraft


def as_document(given: Any, *, helper: bool = True) -> Document:
    document = _read(given)
    return replace(document, uses_helper=False) if isinstance(document, Source) and not helper else document


def _read(given: Any) -> Document:
    """A JSON value, text as people paste it, a file's path object, a class or a type hint, or functions as tools."""
    if isinstance(given, os.PathLike):
        return read_schema(read_file(given), str(given))
    if isinstance(given, str | bytes):
        return read_schema(as_text(given))
    if is_type(given):
        return source_of_type(given)
    if isinstance(given, list | tuple):
        value = [_as_tool(entry) for entry in given]
    else:
        value = given.model_json_schema() if hasattr(given, "model_json_schema") else _as_tool(given)
    if not isinstance(value, dict | list | bool):
        raise SchemaLabError(
            f"A schema is a dict, a boolean, text, a class or a type hint, not {type(given).__name__}."
        )
    # Through text, so that the limits hold, lines exist and a later change to the caller's dict changes nothing.
    return parse(as_json(value))


def read_file(path: "os.PathLike[str]") -> str:
    try:
        return decode_text(Path(path).read_bytes())
    except OSError as error:
        raise SchemaLabError(f"Could not read {path}: {error.strerror}.") from None


def _as_tool(entry: Any) -> Any:
    if not (inspect.isroutine(entry) or hasattr(entry, "model_json_schema")):
        return entry
    from schemalab.stepper.functions import describe

    return describe(entry)


def as_json(value: Any) -> str:
    try:
        return jsontext.pretty(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise SchemaLabError(f"That is not JSON data: {error}.") from None


def as_text(given: Any) -> str:
    if isinstance(given, bytes):
        return decode_text(given)
    if not isinstance(given, str):
        raise SchemaLabError(f"Expected text, not {type(given).__name__}; json.dumps turns a value into text.")
    return given


def as_schema_draft(schema: Any, strict: bool) -> "SchemaDraft":
    from schemalab.session.drafts import SchemaDraft

    return SchemaDraft() if schema is None else SchemaDraft("json_schema", strict=strict, text=as_editor_text(schema))


def as_editor_text(given: Any) -> str:
    """Text stays as written, so that lines are the caller's. A class is not text, and only a file's name tells YAML."""
    document = as_document(given)
    return as_json(document.value) if document.syntax == "YAML" or is_type(given) else document.text
