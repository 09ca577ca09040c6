"""A repaired request, in the form in which it was pasted."""

import shlex
from typing import Any

from schemalab import wire
from schemalab.importers.request_file import RequestFile
from schemalab.text import jsontext


def with_body(request: RequestFile, body: dict[str, Any]) -> str:
    """The text of a pasted request with another body. A curl command keeps its address and its headers."""
    if not request.base_url:
        return jsontext.pretty(body)
    headers = [("content-type", "application/json"), *request.headers]
    lines = [
        f"curl {shlex.quote(wire.url_of(request.request, request.base_url))}",
        *(f"-H {shlex.quote(f'{name}: {value}')}" for name, value in headers),
        f"-d {shlex.quote(jsontext.pretty(body))}",
    ]
    return " \\\n  ".join(lines)
