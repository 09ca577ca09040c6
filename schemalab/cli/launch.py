"""Starts the app."""

import os
from pathlib import Path

from schemalab.cli.console import say
from schemalab.cli.loading import loading


def launch(
    *,
    port: int | None,
    host: str | None,
    shared: bool,
    connections: str | None,
    mcp_config: str | None,
    lessons: str | None,
    no_browser: bool,
) -> None:
    if shared:
        os.environ["SCHEMALAB_SHARED"] = "1"
    if connections:
        os.environ["SCHEMALAB_CONNECTIONS"] = str(Path(connections).resolve())
    if mcp_config:
        os.environ["SCHEMALAB_MCP_CONFIG"] = str(Path(mcp_config).expanduser().absolute())
    if lessons:
        os.environ["SCHEMALAB_LESSONS"] = str(Path(lessons).resolve())
        from schemalab.lessons.library import load_library

        for fault in load_library().faults:
            say(fault, err=True, fg="red")

    package = Path(__file__).resolve().parents[1]
    app = package / "_app" / "app.py"
    if not app.exists():  # a checkout
        app = package.parent / "app.py"
    options = {"server.port": port, "server.address": host, "server.headless": "true" if no_browser else None}

    with loading():
        from streamlit.web import cli

    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    cli.main(["run", str(app), *flags], prog_name="streamlit")
