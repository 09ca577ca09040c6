"""`check --mcp`: the tools of a live server, as a document."""

from collections.abc import Callable, Iterable, Sequence

from schemalab.cli.console import ErrorPrinter, worst_status
from schemalab.client.secrets import Keyring
from schemalab.conversation.tools import Tool
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers import worker
from schemalab.mcp_servers.config import entry_named
from schemalab.mcp_servers.server import Server
from schemalab.text import jsontext
from schemalab.text.document import Document, parse
from schemalab.wire.tools import read_tools

Check = Callable[[str, Document, Sequence[Tool]], int]


def check_servers(targets: Iterable[str], check: Check, report: ErrorPrinter) -> int:
    """Gives the worst exit status."""

    def check_one(target: str) -> int:
        return worst_status([_title(target)], lambda title: check(title, *_read_server(target)), report)

    return max(map(check_one, targets))


def _title(target: str) -> str:
    """The command or URL as it was typed, less its keys."""
    try:
        keyring = entry_named(target).keyring
    except SchemaLabError:
        keyring = Keyring()
    return keyring.hide(target)


def _read_server(target: str) -> tuple[Document, Sequence[Tool]]:
    """It lists the tools, runs none, and ends the server."""
    server = Server(entry_named(target))
    try:
        tools = worker.result_of(server.list_tools())
    finally:
        server.close().result()
    if not tools:
        raise SchemaLabError("The MCP server lists no tools.")
    document = parse(jsontext.pretty({"tools": [tool.written for tool in tools]}))
    return document, read_tools(document)
