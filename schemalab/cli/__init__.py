"""The command line. A command's module is imported only when it runs, so that each starts quickly."""

import importlib
from typing import Any

import click

from schemalab.cli.console import Failure, write_utf8
from schemalab.cli.loading import loading
from schemalab.errors import SchemaLabError

_COMMANDS = ("sandbox", "send", "replay", "check", "fix", "explain", "shrink", "render", "probe", "watch", "test")


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        write_utf8()
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        with loading():
            command: click.Command = importlib.import_module(f"schemalab.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except SchemaLabError as error:
            raise Failure(str(error)) from None


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--port", type=click.IntRange(1, 65535), help="Port of the app. [default: 8501, or the next free one]")
@click.option("--host", help="Address to bind. Any but loopback means shared mode. [default: 127.0.0.1]")
@click.option("--shared", is_flag=True, help="Serve other people: listed connections, budgets, no work on disk.")
@click.option("--connections", metavar="FILE", help="The TOML file of connections that shared mode offers.")
@click.option("--mcp-config", metavar="FILE", help="The mcpServers JSON file of servers that Tools may connect to.")
@click.option("--lessons", type=click.Path(exists=True, file_okay=False), help="A folder of lessons of your own.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.version_option(package_name="schemalab")
@click.pass_context
def main(context: click.Context, /, **options: Any) -> None:
    """A playground for LLM structured output and function calling. With no command, starts the app.

    Exit status: 0 fine, 1 a rejection or an invalid answer, 2 could not try.
    """
    if context.invoked_subcommand is None:
        from schemalab.cli.launch import launch

        launch(**options)
