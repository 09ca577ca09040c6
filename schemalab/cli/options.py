"""Options that several commands take."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice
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


def _only_one(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Click would take the last in silence."""
    if len(set(values)) > 1:
        raise click.BadParameter("this command takes only one.")
    return values[0] if values else None


_PROVIDER: dict[str, Any] = {"type": click.Choice(providers.names()), "multiple": True}
_ENDPOINT: dict[str, Any] = {"type": click.Choice(providers.ENDPOINTS), "multiple": True}


def provider_option_with(help: str) -> Callable[[Any], Any]:
    return click.option("--provider", **_PROVIDER, callback=_only_one, help=help)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, and nothing else.")
endpoint_option = click.option("--endpoint", **_ENDPOINT, callback=_only_one, help="The wire format.")
provider_option = provider_option_with("Whose rules apply. [default: the one at that address]")

target_options = _stack(
    click.option("--provider", **_PROVIDER, callback=_only_one, help="Whose rules apply. [default: shannon]"),
    click.option("--model", multiple=True, callback=_only_one, help="Model id. [default: a typical one]"),
    endpoint_option,
)
targets_options = _stack(
    click.option("--provider", "providers", **_PROVIDER, help="Whose rules apply; may be repeated. [default: shannon]"),
    click.option("--model", "models", multiple=True, help="One for all, or one for each. [default: a typical one]"),
    click.option("--endpoint", "endpoints", **_ENDPOINT, help="The wire format: one for all, or one for each."),
)
role_options = _stack(
    click.option(
        "--as",
        "role",
        type=click.Choice(["output", "tool"]),
        help="Where the schema goes. [default: as its call shows, or output]",
    ),
    click.option("--strict/--no-strict", default=None, help="[default: strict for outputs only]"),
)
helper_option = click.option(
    "--helper/--no-helper",
    default=None,
    help="Judge a Pydantic or Zod model as the provider's SDK sends it. [default, unless its call shows otherwise]",
)
url_model_option = click.option("--model", metavar="ID", help="For a format that names the model in its URL.")
server_options = _stack(
    click.option("--base-url", help="The server, such as http://localhost:8080/v1."),
    endpoint_option,
    click.option("--key-env", metavar="NAME", help="Environment variable that holds the key. [default: no key]"),
)


def targets_from(names: Sequence[str], models: Sequence[str], endpoints: Sequence[str]) -> list[providers.Target]:
    """An option that is given once holds for every target. Those that are repeated pair up in their order."""
    columns = [names or [providers.DEFAULT], models or [""], endpoints or [""]]
    count = max(map(len, columns))
    if any(len(column) not in (1, count) for column in columns):
        raise click.UsageError(f"Give each of --provider, --model and --endpoint once for all, or {count} times.")
    rows = zip(*(islice(cycle(column), count) for column in columns), strict=True)
    return list(dict.fromkeys(providers.target(*row) for row in rows))
