"""How to reach one MCP server, and which of its settings are keys."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from schemalab import limits, providers
from schemalab.client.connection import check_headers, http_url
from schemalab.client.secrets import Keyring, credentials_in, is_secret_name
from schemalab.client.secrets.names import is_secret_field
from schemalab.client.secrets.values import is_distinctive, looks_random, without_scheme
from schemalab.errors import SchemaLabError

# A round number, a version or a date; a time zone; a locale; a media type; a loopback address; a path.
_PLAIN_SETTING = re.compile(
    r"\d{1,4}0{4,}|v?\d{1,4}(?:[.:-]\d{1,5}){1,4}"
    r"|(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific|US)/[\w/+-]+"
    r"|[a-z]{2}_[A-Z]{2}\.[\w-]+|(?:application|text)/[\w.+;=, /-]+|localhost:\d+|[a-z]{2}-[a-z]+-\d"
    r"|(?:~|\.{1,2}|[A-Za-z]:)[/\\].*"
)
_NAMES_A_PASSWORD = re.compile(r"(?<![a-z])(?:pass|passwd|pwd?|pin)$", re.IGNORECASE)
_NAMES_A_SETTING = re.compile(
    r"(?<![a-z])(?:agent|branch|bucket|bytes|collection|database|dir|domain|email|env|file|format|host|level|limit|mode"
    r"|model|name|namespace|org|owner|path|profile|project|provider|region|repo|schema|size|table|timeout|transport"
    r"|tool|toolset|type|user|username|version)s?$",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d]+|\d+|\w{0,6}")  # the last is for the `llama3` or `70b` of a model's id
_SHORTEST_PASSWORD = 5


@dataclass(frozen=True)
class Entry:
    """It has a `command` or a `url`, or else a `fault` that says why it cannot be used."""

    name: str
    command: tuple[str, ...] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    inherited: Mapping[str, str] = field(default_factory=dict, repr=False)  # more variables, from our own environment
    cwd: str | None = None
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    is_sse: bool = False  # the transport that came before Streamable HTTP
    timeout: float | None = None
    fault: str = ""

    @cached_property
    def keyring(self) -> Keyring:
        """Masks what the server says: every value in `env` and `headers` that is not plainly a setting."""
        return reduce(Keyring.including, self._keys(_may_be_a_key), Keyring())

    @cached_property
    def keys_in_use(self) -> list[str]:
        """Those to wipe from all of their owner's work. `MODEL=gpt-5.5` or `USER_NAME=Ada Lovelace` would mangle it."""
        return self._keys(_is_key_in_use)

    def hide_in_tools(self, listed: list[Any]) -> list[Any]:
        """A setting may be a tool's name or a value of its enum, and the server would not know either as a mask."""
        return reduce(Keyring.including, self.keys_in_use, Keyring()).hide_known(listed)

    def _keys(self, is_key: Callable[[str, str], bool]) -> list[str]:
        given = [*self.env.items(), *self.headers.items()]
        given += [(name, value) for name, value in self.inherited.items() if is_secret_name(name)]
        given += [(name, value) for name, value in _options(self.command) if is_secret_name(name)]
        whole = [without_scheme(value) for name, value in given if is_key(name, without_scheme(value))]
        inside = credentials_in([self.url, shlex.join(self.command), *(value for _, value in given)])
        steps = [step for step in urlsplit(self.url).path.split("/") if looks_random(step)]
        return [*whole, *filter(is_distinctive, [*inside, *map(unquote, inside), *steps])]


def _options(command: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """`--name value`, `--name=value`, and `NAME=value` as Docker takes it."""
    for word, following in pairwise((*command, "")):
        name, has_value, value = word.partition("=")
        if has_value or (word.startswith("--") and not following.startswith("-")):
            yield name.lstrip("-"), value if has_value else following


def _may_be_a_key(name: str, value: str) -> bool:
    may_be_a_password = len(value) >= _SHORTEST_PASSWORD and value.lower() != "false"
    if is_secret_field(name, value):
        return may_be_a_password
    if _PLAIN_SETTING.fullmatch(value) or _is_path(value):
        return False
    if value.startswith(("http://", "https://")):
        return looks_random(value)  # as a webhook's address does
    is_named_so = _NAMES_A_PASSWORD.search(name) or (is_secret_name(name) and not (value.isalpha() or value.isdigit()))
    return may_be_a_password if is_named_so else is_distinctive(value)


def _is_key_in_use(name: str, value: str) -> bool:
    is_words = all(map(_WORD.fullmatch, re.split(r"[-_./:@, ]", value))) and not looks_random(value)
    return _may_be_a_key(name, value) and not (is_words and _NAMES_A_SETTING.search(name))


def _is_path(value: str) -> bool:
    """Base64 may start with a slash too, so the first folder has to exist."""
    return value.startswith("/") and os.path.exists("/" + re.split(r"[/:]", value)[1])


def at_url(url: str, headers: Mapping[str, str] | None = None, *, name: str = "") -> Entry:
    url = http_url(url, "An MCP server's address", "http://localhost:8000/mcp")
    headers = {header: value.strip() for header, value in (headers or {}).items()}
    check_headers(tuple(headers.items()))
    return Entry(name or urlsplit(url).netloc, url=url, headers=headers)


def of_command(words: list[str]) -> Entry:
    """As a shell would run it, with our environment, but without the keys of the model providers."""
    if not words:
        raise SchemaLabError("Give the MCP server's command, or its URL.")
    withheld = {facts.key_env for facts in providers.everyone()}
    inherited = {name: value for name, value in os.environ.items() if name not in withheld}
    env = {}
    while len(words) > 1 and (assignment := re.fullmatch(r"(\w+)=(.*)", words[0], re.DOTALL)):
        env[assignment[1]], words = assignment[2], words[1:]
    return Entry(Path(words[0]).name, tuple(words), env, inherited)


def split_command(line: str) -> list[str]:
    try:
        return shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError:
        raise SchemaLabError("The command has a quote that is never closed.") from None


def checked_timeout(seconds: object) -> float:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds <= limits.MCP_MOST_SECONDS:
        raise SchemaLabError(f"The timeout must be a number of seconds, above 0 and up to {limits.MCP_MOST_SECONDS:,}.")
    return seconds
