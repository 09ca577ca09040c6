"""The doctor, for a request, its error, or both. Nothing is sent."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from schemalab.doctor import request as doctor
from schemalab.doctor.finding import Finding
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile, schema_instead
from schemalab.notebook.inputs import as_json, as_text, read_file
from schemalab.notebook.views import render
from schemalab.providers import Target, target


@dataclass(frozen=True)
class Explanation:
    """What `explain` found: `findings`, likeliest first, whether the error was `recognised`, and the repair."""

    findings: list[Finding]
    recognised: bool
    _request: RequestFile | None = field(repr=False, compare=False)
    _target: Target = field(repr=False, compare=False)
    _error: str = field(repr=False, compare=False)

    @cached_property
    def _repair(self) -> doctor.Repaired:
        if self._request is None:
            raise SchemaLabError("A repair needs the whole request. For a schema, use `schemalab.fix`.")
        return doctor.repair(self._request, self._target, self._error)

    @property
    def repaired(self) -> dict[str, Any]:
        """A new body, with what can be mended mended."""
        return self._repair.body

    @property
    def changes(self) -> list[str]:
        return self._repair.changes

    @property
    def script(self) -> str:
        """For SDK code, which call was read and what it computes at run time. Otherwise it is empty."""
        return self._request.script.summary if self._request and self._request.script else ""

    def _repr_html_(self) -> str:
        return render("findings", found=self.findings, target=self._target)


def explain(
    request: Any = None,
    error: object = "",
    provider: str | None = None,
    model: str | None = None,
    endpoint: str | None = None,
    call: int = 0,
) -> Explanation:
    """Find what is wrong with a request: a body, its text, a curl command or SDK code.

    `error` may be an exception. With one, `request` may be just a schema or tools, or be left out.
    `call` picks one of a script's calls, counted from 1.
    """
    said = as_json(error) if isinstance(error, dict | list) else str(error or "")
    text = "" if request is None else _as_paste(request)
    schema = schema_instead(text) if text and said else None
    if schema or request is None:
        if not said.strip():
            raise SchemaLabError("Give a request, an error, or both.")
        alone = doctor.explain_error(said, schema, provider, model, endpoint)
        return Explanation(alone.findings, alone.recognised, None, alone.target, said)
    named = target(endpoint=endpoint).endpoint if endpoint else None
    pasted = doctor.read_pasted(text, endpoint=named, error=said, call=call)
    said = pasted.keyring.hide(said)
    judge = doctor.target_for(pasted, said, provider, model, endpoint)
    found = pasted.keyring.hide_known(doctor.explain(pasted, judge, said))
    return Explanation(found.findings, found.recognised, pasted, judge, said)


def _as_paste(request: Any) -> str:
    if isinstance(request, os.PathLike):
        return read_file(request)
    return as_text(request) if isinstance(request, str | bytes) else as_json(request)
