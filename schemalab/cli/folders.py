"""The files that a folder stands for, when `check` or `fix` is given one. None of them is run."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from schemalab import limits
from schemalab.cli.console import read_text
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import NoSchema, is_source_file, read_models, read_schema
from schemalab.schema.recognise import is_evidently_schema, wrapped_schema
from schemalab.text.document import Document, Source
from schemalab.wire.tools import find_tools, read_tools

_DATA_SUFFIXES = (".json", ".yaml", ".yml")
_INSTALLED = ("node_modules", "site-packages", "__pycache__")
# Any program has dataclasses and interfaces, and few of them are meant for a model.
_SCHEMA_LIBRARY = re.compile(r"\b(?:pydantic|BaseModel|zod)\b|\b(?:response_(?:format|schema)|output_type)=[A-Z]")
_SUBCLASS = re.compile(r"\bclass \w+[(\[]")
_SCHEMA_KEY = re.compile(rb"(?<![\w./-])(?:properties|\$defs|inputSchema|input_schema)[\"']?\s*:")


def with_folders_opened(arguments: Iterable[str], *, only_schemas: bool = False) -> list[str]:
    """A folder with nothing to take stays, to be reported: a gate that points at the wrong one must not pass."""
    files = []
    for argument in arguments:
        if only_schemas and Path(argument).is_file() and not _is_wanted(argument):
            continue
        found = [] if argument == "-" else list(filter(_is_wanted, _files_below(argument)))
        files += found or [argument]
    return files


def _files_below(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _INSTALLED)
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (str(path) for path in paths if path.is_file())


def _is_wanted(file: str) -> bool:
    is_code = is_source_file(file)
    if not (is_code or file.lower().endswith(_DATA_SUFFIXES)):
        return False
    try:
        text = read_text(file)
        if is_code:
            return bool((_SCHEMA_LIBRARY.search(text) or _inherits(text, file)) and read_models(text, file, Path(file)))
        document = read_schema(text, file)
        if isinstance(document, Source) or is_evidently_schema(document.value) or wrapped_schema(document.value):
            return True
        return _holds_tools(document, text)
    except NoSchema:
        return False
    except SchemaLabError:
        return _may_be_schema(file)


def _inherits(text: str, file: str) -> bool:
    """A file need not mention Pydantic, if its classes inherit the project's own base."""
    if not (file.endswith(".py") and _SUBCLASS.search(text)):
        return False
    from schemalab.importers.sources.python import has_pydantic_class

    return has_pydantic_class(text, Path(file))


def _holds_tools(document: Document, text: str) -> bool:
    try:
        return find_tools(document.value) is not None and not all(tool.is_data for tool in read_tools(document))
    except SchemaLabError:  # a list of other things, such as numbers, or of tools with a stray item among them
        return bool(_SCHEMA_KEY.search(text.encode(errors="replace")))


def _may_be_schema(file: str) -> bool:
    """Of the files that cannot be read, these are reported. Lock files and YAML templates are in many a repository."""
    try:
        with open(file, "rb") as stream:
            start = stream.read(limits.SCHEMA_BYTES + 1)
    except OSError:
        return True
    is_broken = len(start) <= limits.SCHEMA_BYTES and not file.lower().endswith((".yaml", ".yml"))
    return is_broken or bool(_SCHEMA_KEY.search(start))
