"""A bug report to paste into a tracker."""

import re
from datetime import date

from schemalab import wire
from schemalab.client.connection import Connection
from schemalab.text import folding, jsontext


def bug_report(
    connection: Connection,
    request: wire.Request,
    status: int | None,
    error: str,
    guilty: tuple[str, ...],
    halt: str,
) -> str:
    """`halt` says why the search ended early, if it did."""
    simulated = " (the sandbox: a simulated server)" if connection.simulated else ""
    url, body, error = connection.keyring.hide((wire.url_of(request, connection.base_url), request.body, error))
    sections = [
        f"## HTTP {status} on {request.endpoint}",
        f"Seen on {date.today().isoformat()}{simulated}.",
        "A smaller request may fail too: the search ended early." if halt else "This is the smallest request found.",
        _fenced(f"POST {url}", "text"),
        _fenced(folding.fold(jsontext.pretty(body)), "json"),
        "The server answers:",
        _fenced(error, "text"),
    ]
    if guilty:
        sections += [
            "What the error depends on, as places in the original request:",
            _fenced("\n".join(guilty), "text"),
        ]
    return "\n\n".join(sections) + "\n"


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
