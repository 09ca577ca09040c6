"""What the JSDoc before a declaration says, as keywords of JSON Schema."""

import contextlib
import re
from typing import Any

from tree_sitter import Node

from schemalab.importers.sources.reading import Schema
from schemalab.importers.sources.script.module import ScriptModule
from schemalab.text.document import DocumentError, parse

_TEXTS = ("description", "title", "format", "pattern")
_NUMBERS: tuple[str, ...] = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_NUMBERS += ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
_FLAGS = ("deprecated", "uniqueItems", "readOnly", "writeOnly", "additionalProperties")
_TAG = re.compile(r"(?:^|(?<=\s))@([\w-]+)(?=\s|$)")


def documented(module: ScriptModule, node: Node) -> Schema:
    """A plain comment is the programmer's own note, and says nothing to the model."""
    exported = node.parent if node.type.endswith("declaration") else None
    comment = (exported if exported and exported.type == "export_statement" else node).prev_named_sibling
    if comment is None or not (code := module.code(comment) if comment.type == "comment" else "").startswith("/**"):
        return {}
    text, *tagged = _TAG.split(re.sub(r"(?m)^[ \t]*\*? ?", "", code[3:-2]))
    keywords: Schema = {"description": text.strip()} if text.strip() else {}
    for tag, words in zip(tagged[::2], map(str.strip, tagged[1::2]), strict=True):
        if tag in _TEXTS:
            keywords[tag] = words
        elif tag in _FLAGS:
            keywords[tag] = words != "false"
        elif tag in _NUMBERS and type(number := _value(words)) in (int, float):
            keywords[tag] = number
        elif tag in ("default", "defaultValue"):
            keywords["default"] = _value(words)
        elif tag == "example":
            keywords.setdefault("examples", []).append(_value(words))
        elif tag == "integer" or (tag in ("asType", "TJS-type") and words == "integer"):
            keywords["type"] = "integer"
    return keywords


def _value(words: str) -> Any:
    with contextlib.suppress(DocumentError):
        if (document := parse(words.strip("`"))).syntax != "YAML":
            return document.value
    return words
