"""A real MCP server on the official SDK, for tests to serve over loopback HTTP."""

import socket
import threading
from contextlib import contextmanager

import uvicorn
from mcp.server.mcpserver import Image, MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel
from starlette.responses import PlainTextResponse

from tests.mcp_servers.support import PNG


class Forecast(BaseModel):
    city: str
    celsius: int


def weather_server():
    server, reads = MCPServer("weather", log_level="CRITICAL"), ToolAnnotations(read_only_hint=True)

    @server.tool(annotations=reads)
    def get_forecast(city: str) -> Forecast:
        """The weather forecast for a city."""
        return Forecast(city=city, celsius=21)

    @server.tool(annotations=reads)
    def radar_picture() -> list:
        """A radar picture."""
        return ["Rain to the west.", Image(data=PNG, format="png")]

    return server


@contextmanager
def serve_weather(*, sse=False, token=""):
    """Gives its URL."""
    inner = weather_server().sse_app() if sse else weather_server().streamable_http_app()

    async def app(scope, receive, send):
        is_known = not token or dict(scope.get("headers", ())).get(b"authorization") == f"Bearer {token}".encode()
        await (inner if is_known or scope["type"] != "http" else PlainTextResponse("no", 401))(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listening:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listening.getsockname()[1]}/{'sse' if sse else 'mcp'}"
        finally:
            server.should_exit = True
            thread.join()
