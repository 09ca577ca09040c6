"""A schema or tools, pasted where a request would be."""

from schemalab import wire
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file.read import read_request_file
from schemalab.importers.sources import read_schema
from schemalab.schema.recognise import is_evidently_schema
from schemalab.text.document import Document, DocumentError, Source
from schemalab.wire.tools import find_tools


def schema_instead(text: str, name: str = "") -> Document | None:
    """None for a request, and for whatever else is not evidently a schema or tools."""
    try:
        document = read_schema(text, name)
    except SchemaLabError:
        return None
    if isinstance(document, Source):
        return None if _is_request(text, name) else document
    value = document.value
    if isinstance(value, dict) and any(each.layout.turns_key in value for each in wire.FORMATS.values()):
        return None
    is_bare_tools = not (isinstance(value, dict) and "model" in value) and find_tools(value)
    return document if is_bare_tools or (isinstance(value, dict) and is_evidently_schema(value)) else None


def _is_request(text: str, name: str) -> bool:
    try:
        read_request_file(text, name=name)
    except DocumentError:
        return False
    return True
