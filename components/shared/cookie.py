"""The cookie by which a shared app knows a browser again, and the other headers of a page."""

import re
import secrets
import sys
from collections.abc import Mapping

from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "schemalab_visitor"
_LIFETIME_SECONDS = 365 * 24 * 3600
# Should text ever reach Markdown unescaped, its images still cannot call out.
_POLICY = "img-src 'self' data: blob:; media-src 'self' data: blob:"


def browser_name(cookies: Mapping[str, str]) -> str:
    """The random name that this browser was given, or a new one."""
    name = cookies.get(_COOKIE)
    return name if isinstance(name, str) and re.fullmatch("[0-9a-f]{32}", name) else secrets.token_hex(16)


class VisitorMiddleware:
    """Sets the cookie with every page, so that its lifetime runs from the last visit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        MultiPartParser.spool_max_size = sys.maxsize  # an upload must not pass through the host's disk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html") or message["status"] == 304:
                    headers.append("content-security-policy", _POLICY)
                    headers.append("set-cookie", _cookie_for(HTTPConnection(scope)))
            await send(message)

        await self._app(scope, receive, send_with_headers)


def _cookie_for(request: HTTPConnection) -> str:
    cookie = f"{_COOKIE}={browser_name(request.cookies)}; Max-Age={_LIFETIME_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
    is_secure = request.headers.get("x-forwarded-proto", request.scope["scheme"]) == "https"
    return f"{cookie}; Secure" if is_secure else cookie
