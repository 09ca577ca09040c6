"""A bug report to paste into a tracker."""

import re
from datetime import date

from schemalab import limits, wire
from schemalab.client.connection import Connection
from schemalab.importers.request_file import remove_keys
from schemalab.text import jsontext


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
    sections = [
        f"## HTTP {status} on {request.endpoint}",
        f"Seen on {date.today().isoformat()}{simulated}.",
        "A smaller request may fail too: the search ended early." if halt else "This is the smallest request found.",
        _fenced(f"POST {wire.url_of(request, connection.base_url)}", "text"),
        _fenced(jsontext.pretty(request.body), "json"),
        "The server answers:",
        _fenced(error, "text"),
    ]
    if guilty:
        sections += [
            "What the error depends on, as places in the original request:",
            _fenced("\n".join(guilty), "text"),
        ]
    report = remove_keys("\n\n".join(sections) + "\n")
    return report.replace(connection.key, "REMOVED") if len(connection.key) >= limits.SHORTEST_SECRET else report


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
