"""Options that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from schemalab import providers

Command = TypeVar("Command", bound=Callable[..., Any])


def _stack(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, and nothing else.")
endpoint_option = click.option("--endpoint", type=click.Choice(providers.ENDPOINTS), help="The wire format.")

target_options = _stack(
    click.option("--provider", type=click.Choice(providers.names()), help="Whose rules apply. [default: shannon]"),
    click.option("--model", help="Model id. [default: a typical one]"),
    endpoint_option,
)
role_options = _stack(
    click.option(
        "--as", "role", type=click.Choice(["output", "tool"]), help="Where the schema goes. [default: output]"
    ),
    click.option("--strict/--no-strict", default=None, help="[default: strict for outputs only]"),
)
server_options = _stack(
    click.option("--base-url", help="The server, such as http://localhost:8080/v1."),
    endpoint_option,
    click.option("--key-env", metavar="NAME", help="Environment variable that holds the key. [default: no key]"),
)
