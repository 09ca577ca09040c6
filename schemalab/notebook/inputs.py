"""What a caller hands to the API, as documents."""

import os
from pathlib import Path
from typing import Any

from schemalab import jsontext
from schemalab.document import Document, decode_text, parse
from schemalab.errors import SchemaLabError


def as_document(given: Any) -> Document:
    """A JSON value, text as people paste it, a file's path object, or a Pydantic model."""
    if isinstance(given, os.PathLike):
        try:
            return parse(decode_text(Path(given).read_bytes()), name=str(given))
        except OSError as error:
            raise SchemaLabError(f"Could not read {given}: {error.strerror}.") from None
    if isinstance(given, str | bytes):
        return parse(as_text(given))
    value = given.model_json_schema() if hasattr(given, "model_json_schema") else given
    if not isinstance(value, dict | list | bool):
        raise SchemaLabError(f"A schema is a dict, a boolean, text or a Pydantic model, not {type(given).__name__}.")
    # Through text, so that the limits hold, lines exist and a later change to the caller's dict changes nothing.
    return parse(as_json(value))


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
