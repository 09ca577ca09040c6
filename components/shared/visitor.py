"""Who is on the other end: the owner on their own machine, or a visitor of a shared app."""

import os
import re
import sys
import threading

import streamlit as st

from components.shared import cookie, serving
from schemalab.session import hosting
from schemalab.session.access import Access
from schemalab.session.session import Session

_opening = threading.Lock()


def is_shared() -> bool:
    client = st.context.ip_address
    return hosting.is_shared(_bound_address(), dict(st.context.headers), client if isinstance(client, str) else None)


def open_session() -> Session:
    with _opening:
        if is_shared():
            host = serving.host()
            name = _visitor(host.config.visitor_header)
            return Session(host.visitor(name), Access(host, name))
        return Session(serving.owner(), Access())


def _bound_address() -> str | None:
    """Under `uvicorn app:app`, uvicorn's own flag decides and Streamlit's setting is unused."""
    flag = re.search(r"--host[= ](\S+)", " ".join(sys.argv))
    return (flag[1] if flag else os.environ.get("UVICORN_HOST")) or st.get_option("server.address")


def _visitor(header: str) -> str:
    if header and (name := st.context.headers.get(header)):
        return f"user {name}"
    return f"cookie {cookie.browser_name(st.context.cookies)}"
