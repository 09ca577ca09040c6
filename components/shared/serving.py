"""What happens once, when the server starts or ends."""

import asyncio
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit import net_util

from schemalab.errors import SchemaLabError
from schemalab.history.store import Store, data_folder, history_file
from schemalab.mcp_servers.config import configured
from schemalab.mcp_servers.server import close_all
from schemalab.session import hosting
from schemalab.session.visitor import Visitor

_owners: dict[Path, Visitor] = {}


def host() -> hosting.Host:
    """The connections file is read once, so a later edit takes a restart."""
    return _host(os.environ.get("SCHEMALAB_CONNECTIONS"), data_folder())


@cache
def _host(*_source: object) -> hosting.Host:
    return hosting.Host(hosting.load_config())


def owner() -> Visitor:
    """The work of whoever started the app, which is kept on disk."""
    path = history_file()
    if path not in _owners:
        try:
            _owners[path] = Visitor(Store.open(path))
        except SchemaLabError as error:
            trouble = f"{error}. The file is left alone, and nothing is saved until it can be opened."
            _owners[path] = Visitor(Store.in_memory(), trouble)
    return _owners[path]


def check_host() -> None:
    """However the app is started, the host hears of a mistake in its set-up, not the first visitor."""
    try:
        for entry in configured().values():
            if entry.fault:
                print(f"The MCP server {entry.name} cannot be used: {entry.fault}", file=sys.stderr)
        host()
    except SchemaLabError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Streamlit's own welcome is off: it asks an outside service for this machine's address, and opens no browser."""
    # It would ask again for a visitor from a foreign origin.
    net_util.get_external_ip = net_util.get_internal_ip = cache(lambda: None)
    address, port = st.get_option("server.address"), st.get_option("server.port")
    is_everywhere = address in (None, "", "0.0.0.0", "::")
    name = "localhost" if is_everywhere else f"[{address}]" if ":" in address else address
    url = f"http://{name}:{port}"
    print(f"Schema Lab is at {url}" + (f" and http://{socket.gethostname()}:{port}" if is_everywhere else ""))
    if hosting.is_shared(address, {}):
        print("Shared mode: visitors get the listed connections only, and their work stays off the disk.")
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    yield
    for visitor in _owners.values():
        await asyncio.to_thread(visitor.stop_everything)
    await asyncio.to_thread(close_all)  # after SIGTERM, Python runs no exit handler
