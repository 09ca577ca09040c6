"""How exported code reaches the server: the address, and which variables hold its secrets."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from schemalab import providers, wire
from schemalab.client.connection import Connection
from schemalab.client.secrets import is_secret_header

URL_VARIABLE = "LLM_BASE_URL"
KEY_VARIABLE = "LLM_API_KEY"


class Header(NamedTuple):
    """Its value is `text`, followed by the environment's `variable` if there is one."""

    name: str
    text: str = ""
    variable: str = ""


@dataclass(frozen=True)
class Access:
    base_url: str
    path: str
    query: str
    url_variable: str  # empty at a preset's address, whose key must go nowhere else
    key_variable: str
    key_headers: list[Header]
    extra_headers: list[Header]
    simulated: bool

    @property
    def suffix(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path

    @property
    def headers(self) -> list[Header]:
        every = [Header("content-type", "application/json"), *self.key_headers, *self.extra_headers]
        return list({header.name: header for header in every}.values())

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(header.variable for header in self.headers if header.variable))


def access_to(connection: Connection, request: wire.Request) -> Access:
    facts = providers.load(connection.provider)
    at_preset = connection.base_url == facts.base_url and not connection.simulated
    needs_key = bool(connection.key) or (at_preset and facts.base_url.startswith("https"))
    key = "" if connection.simulated or not needs_key else facts.key_env if at_preset else KEY_VARIABLE
    auth = wire.auth_for(request.endpoint, connection.provider)
    key_headers = [Header(*header) for header in auth.fixed_headers]
    key_headers += [Header(name, prefix, key) for name, prefix in auth.key_prefixes.items() if key]
    base_url, _, query = connection.base_url.partition("?")
    return Access(
        base_url=base_url,
        path=wire.path_of(request),
        query=query,
        url_variable="" if at_preset else URL_VARIABLE,
        key_variable=key,
        key_headers=key_headers,
        extra_headers=_extra_headers(connection),
        simulated=connection.simulated,
    )


def _extra_headers(connection: Connection) -> list[Header]:
    headers = []
    for name, value in {name.lower(): value for name, value in connection.headers}.items():
        if name.startswith("x-sandbox-"):
            continue
        if is_secret_header(name, value) or connection.keyring.hide(value) != value:
            headers.append(Header(name, variable="LLM_HEADER_" + re.sub(r"\W", "_", name).upper()))
        else:
            headers.append(Header(name, value))
    return headers
