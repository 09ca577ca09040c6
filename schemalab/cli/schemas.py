"""What `check` and `fix` are pointed at: a file, or a class or type in one, such as `models.py:Invoice`."""

import os
import re
from dataclasses import replace
from pathlib import Path

from schemalab.cli.console import read_text
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import read_models, read_schema
from schemalab.importers.sources.uses import Use, distinct
from schemalab.text.document import Document, Source

_NAMED = re.compile(r"(.+):([\w$]+(?:\.\w+)*)")
_MODULE = re.compile(r"\w+(?:\.\w+)*(?<!\.ts)(?<!\.js)(?<!\.json)")


def read_named(argument: str, *, helper: bool = True) -> Document:
    document = _read(argument)
    return replace(document, uses_helper=False) if isinstance(document, Source) and not helper else document


def models_of(argument: str, document: Document) -> list[tuple[Document, Use]]:
    """All that an argument stands for, given what `read_named` made of it, once for each way in which it is sent."""
    if not isinstance(document, Source):
        return [(document, Use())]
    if _split(argument)[1]:
        return [(document, use) for use in _uses_of(document)]
    models = read_models(document.text, argument, Path(document.file) if document.file else None)
    found = [(replace(each, file=document.file, uses_helper=document.uses_helper), use) for each, use in models]
    return [*found] or [(document, Use())]


def _uses_of(named: Source) -> list[Use]:
    try:
        return distinct(use for each, use in read_models(named.text, named.file) if each.root == named.root)
    except SchemaLabError:  # the rest of the file was not asked about
        return [Use()]


def file_parsed(argument: str) -> str:
    """The file whose text an argument is read from. Standard input has none, and nor has an imported value."""
    file, name = _split(argument)
    return "" if file == "-" or _is_imported(file, name) else file


def _is_imported(file: str, name: str) -> bool:
    return bool(name and (file.endswith(".py") or (_MODULE.fullmatch(file) and not Path(file).is_file())))


def _split(argument: str) -> tuple[str, str]:
    named = None if os.path.exists(argument) else _NAMED.fullmatch(argument)
    return (named[1], named[2]) if named else (argument, "")


def _read(argument: str) -> Document:
    """Python that is named with its class is imported, since the owner asks for it. All else is only parsed."""
    if argument != "-" and Path(argument).is_dir():
        raise SchemaLabError("this folder holds no schema, tool list, Pydantic model or Zod schema")
    file, name = _split(argument)
    if _is_imported(file, name):
        return _imported(file, name)
    document = read_schema(read_text(file), file, name)
    return replace(document, file=file) if isinstance(document, Source) and file != "-" else document


def _imported(target: str, name: str) -> Document:
    from schemalab.importers.sources.python.importing import imported
    from schemalab.importers.sources.python.live import is_type, source_of_type
    from schemalab.notebook.inputs import as_document

    with imported(target, name) as found:
        return source_of_type(found, name) if is_type(found) else as_document(found)
