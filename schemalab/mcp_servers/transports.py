"""The three ways to a server: a child process, Streamable HTTP, and the older SSE."""

import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp import StdioServerParameters, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from schemalab import limits
from schemalab.client.transport import network_settings
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers.entry import Entry
from schemalab.mcp_servers.output import Output

Streams = tuple[Any, Any]

_KEEPER = Path(__file__).with_name("keeper.py")


@asynccontextmanager
async def over_stdio(entry: Entry, output: Output) -> AsyncIterator[Streams]:
    env = {**entry.inherited, **entry.env}
    _check_command(entry, env.get("PATH"))
    keeper = [] if os.name == "nt" else [sys.executable, "-I", "-S", str(_KEEPER), str(os.getpid())]
    command, *args = *keeper, *entry.command
    parameters = StdioServerParameters(command=command, args=args, env=env, cwd=entry.cwd)
    async with AsyncExitStack() as stack:
        with output.stderr_pipe() as stderr:
            streams = await stack.enter_async_context(stdio_client(parameters, stderr))
        yield streams


def _check_command(entry: Entry, search_path: str | None) -> None:
    program = entry.command[0]
    if entry.cwd and not os.path.isdir(entry.cwd):
        raise SchemaLabError(f"its folder, {entry.cwd}, does not exist")
    if not shutil.which(
        os.path.join(entry.cwd or "", program) if os.path.dirname(program) else program, path=search_path
    ):
        raise SchemaLabError(f"the program {program} was not found, or is not executable")


@asynccontextmanager
async def over_http(entry: Entry, note_status: Callable[[int], None]) -> AsyncIterator[Streams]:
    """The SDK drops the status of a refusal, so `note_status` hears that of each answer to a message."""

    async def note(response: httpx2.Response) -> None:
        if response.request.method == "POST" or entry.is_sse:
            note_status(response.status_code)

    def new_client(*_: object, **__: object) -> httpx2.AsyncClient:
        """Each request has its own time limit, and an idle stream has none."""
        hooks = {"response": [note]}
        return httpx2.AsyncClient(headers=entry.headers, timeout=None, event_hooks=hooks, **network_settings(entry.url))

    most = limits.REPLY_BYTES
    if entry.is_sse:
        async with sse_client(entry.url, httpx_client_factory=new_client, max_sse_event_size=most) as streams:
            yield streams
    else:
        async with (
            new_client() as client,
            streamable_http_client(entry.url, http_client=client, max_sse_event_size=most) as streams,
        ):
            yield streams
