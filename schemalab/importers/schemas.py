"""What is pasted or opened under a schema's Import: a schema or its source, what holds one, or example answers."""

from dataclasses import dataclass
from typing import Literal

from schemalab.importers.examples import read_examples
from schemalab.importers.inference import schema_from_examples
from schemalab.importers.sources import language_of, read_schema
from schemalab.schema.recognise import (
    is_evidently_schema,
    is_list_of_fields,
    is_surely_schema,
    stray_keys,
    why_no_schema,
    wrapped_schema,
)
from schemalab.text import jsontext, pointer
from schemalab.text.document import Document, DocumentError, Source
from schemalab.wire.tools import find_tools, read_tools

Meant = Literal["schema", "example"]


@dataclass(frozen=True)
class ImportedSchema:
    text: str
    reading: str  # what the input was taken for, as a sentence
    name: str | None = None  # these two come with a response format or a tool
    strict: bool | None = None
    guesses: tuple[str, ...] = ()  # those that examples left to us


@dataclass(frozen=True)
class Unsure:
    why: str


def schema_from(
    text: str, name: str = "", meant: Meant | None = None, *, strict: bool = False
) -> ImportedSchema | Unsure:
    """`name` is the file's. `meant` is the user's answer, where we were unsure. Raises DocumentError.

    `strict` concerns only a schema that we make from examples.
    """
    if language_of(text, name) and isinstance(code := read_schema(text, name), Source):
        kept = code.text if language_of(code.text) else jsontext.pretty(code.value)  # an editor has no file name
        return ImportedSchema(kept, f"Read {code.root} as {code.syntax}, without running it.")
    documents = read_examples(text, name)
    first = documents[0]
    if len(documents) == 1 and meant != "example":
        if held := _held_schema(first):
            return held
        if meant is None and (doubt := _doubt(first)):
            return Unsure(doubt)
        if meant == "schema" or is_evidently_schema(first.value):
            return _as_schema(first)
    elif meant is None and all(is_surely_schema(document.value) for document in documents):
        raise DocumentError(f"these are {len(documents)} schemas; import one of them")
    schema, guesses = schema_from_examples([document.value for document in documents], strict=strict)
    source = "one example answer" if len(documents) == 1 else f"{len(documents):,} example answers"
    return ImportedSchema(jsontext.pretty(schema), f"Made a schema from {source}.", guesses=guesses)


def _held_schema(document: Document) -> ImportedSchema | None:
    value = document.value
    if (place := wrapped_schema(value)) is not None and not why_no_schema(inner := pointer.lookup(value, place)):
        wrapper = pointer.lookup(value, pointer.parent(place))
        name, strict = wrapper.get("name"), wrapper.get("strict")
        return ImportedSchema(
            jsontext.pretty(inner),
            "Took the schema out of the response format around it.",
            name if isinstance(name, str) else None,
            strict if isinstance(strict, bool) else None,
        )
    try:
        tools = read_tools(document) if find_tools(value) and not is_evidently_schema(value) else ()
    except DocumentError:  # a list of something else
        return None
    if not (usable := [tool for tool in tools if is_evidently_schema(tool.parameters)]):
        return None
    if len(tools) > 1:
        raise DocumentError(f"these are {len(tools)} tools; import them on the Tools page, or paste one of them")
    (tool,) = usable
    reading = f"Took the schema of the tool {jsontext.excerpt(tool.name)}."
    return ImportedSchema(jsontext.pretty(tool.parameters), reading, tool.name or None, tool.strict)


def _doubt(document: Document) -> str:
    value = document.value
    if not isinstance(value, dict) or is_surely_schema(value):
        return ""
    if is_evidently_schema(value):
        return f"It reads like a schema, but {jsontext.excerpt(stray_keys(value)[0], 30)} is not a keyword."
    if is_list_of_fields(value):
        return "It reads like the fields of a schema, with no object around them."
    if not stray_keys(value):
        return "All of its keys are keywords of JSON Schema, but it names no JSON type."
    if document.syntax == "YAML" and len(document.text.strip().splitlines()) == 1:
        return "It is one line of text that happens to read as YAML, as the message of a failed download does."
    return ""


def _as_schema(document: Document) -> ImportedSchema:
    if why_no_schema(document.value) and is_list_of_fields(document.value):
        schema = {"type": "object", "properties": document.value}
        return ImportedSchema(jsontext.pretty(schema), "Read it as the fields of an object.")
    # The editor has no file name to tell it that a text is YAML.
    text = jsontext.pretty(document.value) if document.syntax == "YAML" else document.text
    return ImportedSchema(text, "Read it as a schema.")
