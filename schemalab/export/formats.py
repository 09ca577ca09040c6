"""The formats, and the templates that write them."""

import json
import re
import shlex
from collections.abc import Container, Mapping
from functools import cache, partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from schemalab import wire
from schemalab.client.connection import Connection
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.export import javascript, sdk
from schemalab.export.access import access_to
from schemalab.export.literals import literal, spelt, subscripts
from schemalab.export.program import program_for
from schemalab.export.stops import stop_table
from schemalab.session.fixing import Original
from schemalab.text.plural import count
from schemalab.wire.exporting import TEMPLATES

if TYPE_CHECKING:
    import jinja2


class Format(NamedTuple):
    label: str
    language: str
    file_name: str
    can_loop: bool = True


FORMATS = {
    "curl": Format("curl", "bash", "request.sh", can_loop=False),
    "httpx": Format("Python (httpx)", "python", "request.py"),
    "sdk": Format("Python (official SDK)", "python", "request_sdk.py"),
    "typescript": Format("TypeScript", "typescript", "request.ts"),
    "notebook": Format("Notebook", "json", "request.ipynb"),
}
_TEMPLATES = {"curl": "curl.sh", "typescript": "main.ts"}


def formats_for(endpoint: Endpoint) -> list[str]:
    """Every wire format has curl and Python."""
    has = {
        "sdk": wire.FORMATS[endpoint].exporting.sdk is not None,
        "typescript": (TEMPLATES / endpoint / "export.ts.jinja").exists(),
    }
    return [key for key in FORMATS if has.get(key, True)]


def export(
    format_key: str,
    *,
    connection: Connection,
    request: wire.Request,
    loop: bool = False,
    results: Mapping[str, str] = MappingProxyType({}),
    failing: Container[str] = (),
    files_left_out: Mapping[str, int] = MappingProxyType({}),
    max_rounds: int = 8,
    answer_tool: str = "",
    originals: Mapping[str, Original] = MappingProxyType({}),
) -> str:
    """`results` maps a tool's name to its stub's result, which is a failure for those in `failing`.

    `files_left_out` counts the files of those results, since a stub returns text only.
    `answer_tool` names a tool whose input is the answer.
    `originals` are the schemas that were rewritten to be sent, by the name of their tool, or "" for the answer's.
    """
    if format_key not in FORMATS:
        raise SchemaLabError(f"Unknown export format {format_key!r}; choose from {', '.join(FORMATS)}.")
    if not isinstance(request.body, dict) or max_rounds < 1:
        raise SchemaLabError("An export needs a request that is a JSON object, and at least one round.")
    if format_key not in (offered := formats_for(request.endpoint)):
        label, others = FORMATS[format_key].label, ", ".join(FORMATS[key].label for key in offered)
        raise SchemaLabError(f"There is no {label} export for {request.endpoint}. Choose from {others}.")
    request = request.with_body(connection.keyring.hide(request.body))
    results, originals = connection.keyring.hide(dict(results), ("content",)), connection.keyring.hide(dict(originals))
    program = program_for(request, loop, results, failing, answer_tool, originals)
    access, exporting = access_to(connection, request), wire.FORMATS[request.endpoint].exporting
    client = exporting.sdk if format_key == "sdk" else None
    template = _environment().get_template(f"{_TEMPLATES.get(format_key, 'main.py')}.jinja")
    code = template.render(
        vars(program),
        access=access,
        left_out={name: count(files, "file") for name, files in files_left_out.items() if files},
        max_rounds=int(max_rounds),
        cells=format_key == "notebook",
        exporting=exporting,
        stops=stop_table(),
        sdk=client,
        call=client and sdk.call_for(client, request, access),
        js=javascript.needs_of(program) if format_key == "typescript" else None,
    )
    return _notebook(code) if format_key == "notebook" else code


@cache
def _environment() -> "jinja2.Environment":
    """Templates pass every value that came from a user through one of these filters."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).parent / "templates", TEMPLATES]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {name: partial(literal, language=name) for name in ("python", "js", "json")}
    environment.filters |= {"shell": shlex.quote, "spelt": spelt, "subscripts": subscripts}
    return environment


def _notebook(code: str) -> str:
    """Cuts at the template's `# %%` lines. No literal spans lines, so no user's text can make one."""
    about, *sources = re.split(r"^# %%\n", code, flags=re.MULTILINE)
    cells: list[dict[str, Any]] = [{"cell_type": "markdown", "source": about.strip().strip('"').strip()}]
    cells += [{"cell_type": "code", "execution_count": None, "outputs": [], "source": text.strip()} for text in sources]
    notebook = {
        "cells": [{"id": f"cell-{number}", "metadata": {}, **cell} for number, cell in enumerate(cells)],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
