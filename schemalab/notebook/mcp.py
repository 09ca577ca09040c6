"""An MCP server as the tools of a conversation."""

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from schemalab.errors import SchemaLabError
from schemalab.mcp_servers import worker
from schemalab.mcp_servers.config import entry_named
from schemalab.mcp_servers.entry import Entry, at_url, checked_timeout, of_command
from schemalab.mcp_servers.server import Server
from schemalab.mcp_servers.tools import ServerTool, free_name
from schemalab.notebook.views import KEYRING
from schemalab.stepper.servers import Served


def mcp_server(
    target: "str | os.PathLike[str] | Sequence[str]",
    *,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> "McpServer":
    """Connect to a server, and list its tools. None is run.

    `target` is a URL, a command as one line or as a list of words, or `FILE.json:NAME` from an `mcpServers` file.
    """
    is_words = not isinstance(target, str | os.PathLike)
    entry = of_command(list(map(str, target))) if is_words else entry_named(str(target))  # type: ignore[arg-type]
    if (env and entry.url) or (headers and entry.command):
        raise SchemaLabError("`env` is for a server that is a command, and `headers` for one at a URL.")
    if headers and entry.url:
        entry = replace(entry, headers=at_url(entry.url, {**entry.headers, **headers}).headers)
    entry = replace(entry, env={**entry.env, **{name: str(value) for name, value in (env or {}).items()}})
    return McpServer(entry if timeout is None else replace(entry, timeout=checked_timeout(timeout)))


class McpServer:
    """A connected server. `mcp_server` makes one. It ends with `close`, with its `with` block, or with Python."""

    def __init__(self, entry: Entry) -> None:
        KEYRING.add(entry.keys_in_use)
        self._server = Server(entry)
        try:
            self._tools = worker.result_of(self._server.list_tools())
        except BaseException:
            self.close()
            raise
        self._allowed = {tool.name for tool in self._tools if tool.is_read_only}

    @property
    def tools(self) -> list[dict[str, Any]]:
        """As the server lists them."""
        return copy.deepcopy([tool.written for tool in self._tools])

    def allow(self, *names: str) -> Self:
        """Let a conversation run these tools, although they are not marked read-only."""
        known = [tool.name for tool in self._tools]
        if unknown := [name for name in names if name not in known]:
            raise SchemaLabError(f"The server has no tool {unknown[0]!r}. It has: {', '.join(known)}.")
        self._allowed.update(names)
        return self

    def close(self) -> None:
        """Returns once its process has ended. A later call would start it again."""
        self._server.close().result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<McpServer {self._server.entry.name}: {', '.join(tool.name for tool in self._tools)}>"


class ServerTools:
    """The tools of several servers, each under a name that no other tool has."""

    def __init__(self, servers: Iterable[McpServer], taken: Iterable[str]) -> None:
        self._by_name: dict[str, tuple[McpServer, ServerTool]] = {}
        names = set(taken)
        for server in servers:
            for tool in server._tools:
                names.add(name := free_name(server._server.entry.name, tool.name, names))
                self._by_name[name] = server, tool

    def definitions(self) -> list[dict[str, Any]]:
        return [tool.definition(name) for name, (_, tool) in self._by_name.items()]

    def served(self) -> dict[str, Served]:
        """With what is allowed at this moment."""
        listed = self._by_name.items()
        return {name: Served(server._server, tool, tool.name in server._allowed) for name, (server, tool) in listed}
