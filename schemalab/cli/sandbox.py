import contextlib
import os

import click

from schemalab import sandbox
from schemalab.cli.console import say
from schemalab.errors import SchemaLabError


@click.command("sandbox")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
def command(port: int) -> None:
    """Serve the sandbox alone at /v1, on loopback."""
    try:
        listener = sandbox.listen(port)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise SchemaLabError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from None
    say(f"Sandbox at {sandbox.base_url(listener)} (simulated answers; any key or none). Ctrl+C stops it.")
    with contextlib.suppress(KeyboardInterrupt):
        sandbox.serve(listener)
