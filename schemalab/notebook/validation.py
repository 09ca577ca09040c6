"""Judges a text that the caller already has."""

from typing import Any

from schemalab.notebook.inputs import as_document, as_text
from schemalab.verdict import Verdict as Verdict
from schemalab.verdict import judge_text


def validate(schema: Any, text: str | bytes) -> Verdict:
    """Judge a model's answer against a schema. An invalid answer is a verdict, not an exception."""
    document = as_document(schema)
    return judge_text(document.value, as_text(text), document)
