"""A suite's `schema` and `tools`: written out in it, or in a file that it names."""

import re

from schemalab import limits
from schemalab.compare.suite.entry import Entry
from schemalab.compare.suite.files import Files, Imported
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import read_schema
from schemalab.schema.recognise import is_surely_schema, why_no_schema
from schemalab.schema.validation import SchemaError, Validator
from schemalab.text import jsontext, pointer
from schemalab.text.document import Document, DocumentError, Source, decode_text, parse
from schemalab.wire.tools import read_tools

_NAMED = re.compile(r"(.+):([\w$]+(?:\.\w+)*)")


def read_schema_entry(entry: Entry, files: Files) -> Imported:
    file = _file_in(entry)
    with entry.blamed(file):
        if named := _NAMED.fullmatch(file):
            document, checks = files.model(*named.groups())
        else:
            document, checks = read_schema(_text_of(entry, files), file), {}
        if reason := why_no_schema(document.value):
            raise reason
        if file and not isinstance(document, Source) and not is_surely_schema(document.value):
            raise SchemaLabError('this does not look like a schema, so it is not sent. If it is one, give it a "type".')
    _compile(entry, document, "")
    return document, checks


def read_tools_entry(entry: Entry, files: Files) -> Document:
    file = _file_in(entry)
    with entry.blamed(file):
        document = parse(_text_of(entry, files), name=file)
    try:
        tools = read_tools(document)
    except DocumentError as error:
        raise _located(entry, error.cause, "", error.line) from None
    if not tools:
        raise entry.error("The list of tools is empty.")
    are_evident = any(tool.is_evident for tool in tools)
    for tool in tools:
        if tool.is_data or not (tool.name or tool.built_in) or (file and not are_evident):
            cause = "This is no tool. A tool has a `name`, a `description` and `parameters`."
            raise _located(entry, cause, tool.pointer, document.line(tool.pointer))
        if tool.parameters is not None and tool.dialect == "json-schema":
            _compile(entry, document, tool.schema_pointer)
    return document


def _file_in(entry: Entry) -> str:
    """Empty for a value, and for text that is the schema itself."""
    is_path = isinstance(entry.value, str) and "\n" not in entry.value and not entry.value.startswith(("{", "["))
    if entry.value in (None, ""):
        raise entry.must_be("a file's path, or written out")
    return entry.value if is_path else ""


def _text_of(entry: Entry, files: Files) -> str:
    if file := _file_in(entry):
        return decode_text(files.read(file, limits.SCHEMA_BYTES, is_schema=True))
    return entry.value if isinstance(entry.value, str) else jsontext.pretty(entry.value)


def _compile(entry: Entry, document: Document, place: str) -> None:
    try:
        Validator(pointer.lookup(document.value, place))
    except SchemaError as error:
        raise _located(entry, str(error), place + error.pointer, document.line(place + error.pointer)) from None


def _located(entry: Entry, cause: str, place: str, line: int) -> DocumentError:
    """By `place` in what is written out, and by `line` in a file."""
    file = _file_in(entry)
    return entry.error(f"{file}, line {line}: {cause}") if file else entry.error(cause, place)
