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
from schemalab.client.secrets.search import KeySearch
from schemalab.client.secrets.strings import map_strings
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
    r"(?<![a-z])(?:agent|branch|bucket|bytes|channel|city|collection|database|dir|directory|domain|email|engine|env"
    r"|environment|file|folder|format|host|index|language|level|limit|locale|location|mode|model|name|namespace|org"
    r"|organization|owner|path|profile|project|provider|region|repo|repository|root|schema|scope|size|table|timeout"
    r"|transport|tool|toolset|type|user|username|version|workspace)s?$",
    re.IGNORECASE,
)
# `get_time`, `jira_search` and `read-only` name a tool or an action, under whatever variable they stand.
_IDENTIFIERS = re.compile(r"[a-z]+(?:(?:[_-]|, ?)[a-z]+)+")
_ACTIONS = frozenset(
    """add check convert create delete describe edit execute fetch find get list move query read remove run search send
    set update wait write""".split()  # noqa: SIM905 - a list literal would take a line a word
)
_WORD = re.compile(r"[^\W\d]+|\d+|\w{0,6}")  # the last is for the `llama3` or `70b` of a model's id
_SHORTEST_PASSWORD = 5
_HOLD_NAMES = ("name", "required", "enum", "const", "$ref")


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
        """Those to wipe from all of their owner's work, which `AUTH_MODE=client_credentials` would mangle."""
        return self._keys(_is_key_in_use)

    def hide_in_tools(self, listed: list[Any]) -> list[Any]:
        """The server would not know a masked name, so a password such as `postgres` spares `postgres_query`."""
        in_prose = reduce(Keyring.including, self.keys_in_use, Keyring()).search
        in_names = KeySearch(filter(is_distinctive, self.keys_in_use))

        def hide(path: tuple[str, ...], text: str) -> str:
            return (in_prose if path and path[-1] not in _HOLD_NAMES else in_names).mask(text)

        return map_strings(listed, hide)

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
    if _PLAIN_SETTING.fullmatch(value) or _is_path(value) or _is_a_setting(name, value):
        return False
    if value.startswith(("http://", "https://")):
        return looks_random(value)  # as a webhook's address does
    is_named_so = _NAMES_A_PASSWORD.search(name) or (is_secret_name(name) and not (value.isalpha() or value.isdigit()))
    return may_be_a_password if is_named_so else is_distinctive(value)


def _is_key_in_use(name: str, value: str) -> bool:
    return _may_be_a_key(name, value) and not (_is_words(value) and _NAMES_A_SETTING.search(name))


def _is_a_setting(name: str, value: str) -> bool:
    """Words that belong in a result, such as a repository, an author or a tool's name."""
    may_hold_a_password = ":" in value and not name.lower().endswith("model")
    if is_secret_name(name) or _NAMES_A_PASSWORD.search(name) or may_hold_a_password or not _is_words(value):
        return False
    is_an_action = _IDENTIFIERS.fullmatch(value) and not _ACTIONS.isdisjoint(re.split(r"[-_, ]", value))
    return bool(_NAMES_A_SETTING.search(name) or is_an_action or value.startswith("/"))


def _is_words(value: str) -> bool:
    return all(map(_WORD.fullmatch, re.split(r"[-_./:@, ]", value))) and not looks_random(value)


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
