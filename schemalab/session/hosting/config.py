"""The connections file. Every mistake in it is found as it is read, so that no visitor meets one."""

import difflib
import os
import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from schemalab import limits, providers
from schemalab.client.connection import SANDBOX, Connection, normalise_base_url
from schemalab.errors import SchemaLabError
from schemalab.history.store import data_folder
from schemalab.mcp_servers.config import configured
from schemalab.session.drafts import CUSTOM
from schemalab.text import pointer
from schemalab.text.document import decode_text

ANY_MODEL = "*"

Count = Annotated[int, msgspec.Meta(ge=0)]
Ceiling = Annotated[int, msgspec.Meta(ge=1)]
Name = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Listed(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A connection that visitors may use, and the bounds on one request to it."""

    name: Name
    provider: str = "generic"
    base_url: str = ""  # the provider's own, if left out
    key_env: str = ""  # without one, visitors may type a key of their own
    model: str = ""
    models: tuple[Name, ...] = ()
    max_tokens: Ceiling = 4096
    max_choices: Ceiling = 1
    max_request_bytes: Ceiling = 100_000
    max_attachment_bytes: Count = 0  # a small PDF can hold hundreds of pages, so its size does not bound its cost
    allow_fields: tuple[Name, ...] = ()

    @property
    def offered_models(self) -> tuple[str, ...]:
        """The one selected at first leads. With none named, the host's key pays for the provider's usual one alone."""
        if named := tuple(dict.fromkeys(filter(None, (self.model, *self.models)))):
            return named
        return (providers.load(self.provider).default_model if self.key_env else ANY_MODEL,)

    @property
    def named_models(self) -> list[str]:
        return [model for model in self.offered_models if model != ANY_MODEL]

    def offers(self, model: str) -> bool:
        return model in self.offered_models or ANY_MODEL in self.offered_models

    def connect(self, typed_key: str = "") -> Connection:
        base_url = normalise_base_url(self.base_url or providers.load(self.provider).base_url)
        key = os.environ[self.key_env] if self.key_env else typed_key
        return Connection(self.name, self.provider, base_url, key, key_is_lent=bool(self.key_env))


class HostConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    connections: tuple[Listed, ...] = ()
    visitor_requests: Count = 100
    total_requests: Count = 2000
    period_hours: Annotated[float, msgspec.Meta(gt=0)] = 24
    visitor_header: Annotated[str, msgspec.Meta(pattern=r"^[\w-]*$")] = ""  # without it a cookie tells visitors apart
    budget_file: str = ""  # budgets.sqlite3 in the data folder, if left out
    mcp_servers: tuple[str, ...] = ()  # those of the --mcp-config file that visitors may connect to


def load_config() -> HostConfig:
    """From SCHEMALAB_CONNECTIONS, else connections.toml in the data folder, else the sandbox alone."""
    named = os.environ.get("SCHEMALAB_CONNECTIONS")
    path = Path(named) if named else data_folder() / "connections.toml"
    if not named and not path.exists():
        return HostConfig()
    try:
        config = _read(decode_text(path.read_bytes()))
        _check(config)
    except (OSError, ValueError, SchemaLabError) as error:
        raise SchemaLabError(f"{path.name} cannot be used: {error}") from None
    if config.budget_file:
        return replace(config, budget_file=str(path.parent / Path(config.budget_file).expanduser()))
    return config


def _read(text: str) -> HostConfig:
    try:
        return msgspec.convert(tomllib.loads(text), HostConfig)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        unknown = re.findall(r"unknown field `(.*)`", problem)
        path = [*re.findall(r"\w+", place), *unknown]
        is_misplaced = unknown and unknown[0] in HostConfig.__struct_fields__
        hint = " It must stand above the first [[connections]]." if is_misplaced else ""
        name = next(step for step in reversed(path) if not step.isdigit())
        raise SchemaLabError(f"line {_line_of(path, text)}, at `{name}`: {problem}.{hint}") from None


def _line_of(path: list[str], text: str) -> int:
    """tomllib keeps no lines, so this is the one after the longest start of the file that lacks the path."""
    lines, without = text.split("\n"), 0
    for end in range(1, len(lines) + 1):
        try:
            pointer.lookup(tomllib.loads("\n".join([*lines[:end], ""])), pointer.join(path))
            break
        except tomllib.TOMLDecodeError:  # cut inside a value of several lines
            continue
        except LookupError:
            without = end
    return without + 1


def _check(config: HostConfig) -> None:
    for name in config.mcp_servers:
        if name not in configured():
            raise SchemaLabError(f"mcp_servers names {name!r}, which no file given with --mcp-config has")
        if fault := configured()[name].fault:
            raise SchemaLabError(f"the MCP server {name!r} is listed for visitors, and has a mistake: {fault}")
    names = Counter([SANDBOX, CUSTOM, *(listed.name.lower() for listed in config.connections)])
    for listed in config.connections:
        if names[listed.name.lower()] > 1:
            raise SchemaLabError(f"the name {listed.name!r} is taken twice")
        try:
            _check_connection(listed)
        except SchemaLabError as error:
            raise SchemaLabError(f"connection {listed.name!r}: {error}") from None


def _check_connection(listed: Listed) -> None:
    if listed.provider not in providers.names():
        near = difflib.get_close_matches(listed.provider.lower(), providers.names(), 1)
        hint = f"Did you mean {near[0]!r}? " if near else ""
        known = ", ".join(providers.names())
        raise SchemaLabError(f"there is no provider {listed.provider!r}. {hint}The providers are {known}.")
    if not (listed.base_url or providers.load(listed.provider).base_url):
        raise SchemaLabError(f"it needs a base_url, since the provider {listed.provider!r} has no address of its own")
    # The variable's name stays out of the message: people paste the key itself there.
    if listed.key_env and len(os.environ.get(listed.key_env, "").strip()) < limits.SHORTEST_SECRET:
        raise SchemaLabError(
            f"key_env must name a variable that holds a key of {limits.SHORTEST_SECRET} characters or more"
        )
    listed.connect()
