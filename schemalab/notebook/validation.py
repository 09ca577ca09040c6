"""Judges a text that the caller already has."""

from typing import Any

from schemalab import verdict
from schemalab.notebook.checks import checks_of
from schemalab.notebook.inputs import as_document, as_text
from schemalab.notebook.views import render


class Verdict(verdict.Verdict):
    """Whether an answer is `valid`, and if not, its `kind` of failure, `detail`, `problems` and `advice`."""

    def _repr_html_(self) -> str:
        return render("verdict", judged=self)


def validate(schema: Any, text: str | bytes) -> Verdict:
    """Judge a model's answer against a schema. An invalid answer is a verdict, not an exception."""
    document = as_document(schema)
    judged = verdict.judge_text(document.value, as_text(text), document)
    return Verdict(**vars(verdict.checked(judged, checks_of(schema).get(""))))
