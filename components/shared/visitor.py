"""Who is on the other end: the owner on their own machine, or a visitor of a shared app."""

import os
import re
import secrets
import sys
import threading
from functools import cache
from pathlib import Path

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from schemalab.errors import SchemaLabError
from schemalab.history.store import Store, data_folder
from schemalab.session import hosting
from schemalab.session.access import Access
from schemalab.session.session import Session

_COOKIE = "schemalab_visitor"
# Should text ever reach Markdown unescaped, its images still cannot call out.
_POLICY = "img-src 'self' data: blob:; media-src 'self' data: blob:"

_opening = threading.Lock()


class VisitorMiddleware:
    """Gives each browser a random name, by which a shared app finds its drafts again after a reload."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        MultiPartParser.spool_max_size = sys.maxsize  # an upload must not pass through the host's disk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html") or message["status"] == 304:
                    headers.append("content-security-policy", _POLICY)
                    if f"{_COOKIE}=" not in Headers(scope=scope).get("cookie", ""):
                        name = secrets.token_hex(16)
                        headers.append("set-cookie", f"{_COOKIE}={name}; Path=/; HttpOnly; SameSite=Lax")
            await send(message)

        await self._app(scope, receive, send_with_headers)


def is_shared() -> bool:
    client = st.context.ip_address
    return hosting.is_shared(_bound_address(), dict(st.context.headers), client if isinstance(client, str) else None)


def open_session() -> Session:
    with _opening:
        if is_shared():
            host, trouble = _host(os.environ.get("SCHEMALAB_CONNECTIONS"), data_folder())
            visitor = _visitor(host.config.visitor_header)
            session = Session(host.store(visitor), Access(host, visitor))
        else:
            store, trouble = _local_store(data_folder() / "history.sqlite3")
            session = Session(store, Access())
    session.store_trouble = trouble or session.store_trouble
    return session


def _bound_address() -> str | None:
    """Under `uvicorn app:app`, uvicorn's own flag decides and Streamlit's setting is unused."""
    flag = re.search(r"--host[= ](\S+)", " ".join(sys.argv))
    return (flag[1] if flag else os.environ.get("UVICORN_HOST")) or st.get_option("server.address")


def _visitor(header: str) -> str:
    if header and (name := st.context.headers.get(header)):
        return f"user {name}"
    cookie = st.context.cookies.get(_COOKIE)
    is_ours = isinstance(cookie, str) and re.fullmatch("[0-9a-f]{32}", cookie)
    return f"cookie {cookie if is_ours else secrets.token_hex(16)}"


@cache
def _host(*_source: object) -> tuple[hosting.Host, str]:
    try:
        return hosting.Host(hosting.load_config()), ""
    except SchemaLabError as error:
        print(error, file=sys.stderr)
        return hosting.Host(
            hosting.HostConfig()
        ), "The host's list of connections has a mistake, so only the sandbox is offered."


@cache
def _local_store(path: Path) -> tuple[Store, str]:
    try:
        return Store.open(path), ""
    except SchemaLabError as error:
        return Store.in_memory(), f"{error}. The file is left alone, and nothing is saved until it can be opened."
