"""How exported code reaches the server: the address, and which variables hold its secrets."""

import re
from dataclasses import dataclass
from urllib.parse import unquote_plus

from schemalab import providers, wire
from schemalab.client.connection import Connection
from schemalab.client.secrets import is_secret_header, is_secret_parameter
from schemalab.export.literals import Pieces, Variable

URL_VARIABLE = "LLM_BASE_URL"
KEY_VARIABLE = "LLM_API_KEY"


@dataclass(frozen=True)
class Access:
    base_url: str
    suffix: Pieces  # the path and the query
    parameters: dict[str, Pieces]  # the base URL's query, decoded
    url_variable: str  # empty at a preset's address, whose key must go nowhere else
    key_variable: str
    fixed_headers: dict[str, Pieces]
    key_headers: dict[str, Pieces]
    extra_headers: dict[str, Pieces]
    simulated: bool

    @property
    def headers(self) -> dict[str, Pieces]:
        return self.fixed_headers | self.key_headers | self.extra_headers

    @property
    def variables(self) -> list[str]:
        pieces = (piece for value in (*self.headers.values(), self.suffix) for piece in value)
        return list(dict.fromkeys(piece.name for piece in pieces if isinstance(piece, Variable)))


def access_to(connection: Connection, request: wire.Request) -> Access:
    facts = providers.load(connection.provider)
    at_preset = connection.base_url == facts.base_url and not connection.simulated
    needs_key = bool(connection.key) or (at_preset and facts.base_url.startswith("https"))
    key = "" if connection.simulated or not needs_key else facts.key_env if at_preset else KEY_VARIABLE
    auth = wire.auth_for(request.endpoint, connection.provider)
    address, _, query = connection.base_url.partition("?")
    suffix, parameters = _with_query(wire.path_of(request), query, connection)
    return Access(
        base_url=wire.FORMATS[request.endpoint].route.root(address, wire.path_of(request)),
        suffix=suffix,
        parameters=parameters,
        url_variable="" if at_preset else URL_VARIABLE,
        key_variable=key,
        fixed_headers={name: [value] for name, value in (("content-type", "application/json"), *auth.fixed_headers)},
        key_headers={name: [prefix, Variable(key)] for name, prefix in auth.key_prefixes.items() if key},
        extra_headers=_extra_headers(connection),
        simulated=connection.simulated,
    )


def _with_query(path: str, query: str, connection: Connection) -> tuple[Pieces, dict[str, Pieces]]:
    suffix: Pieces = [path]
    parameters: dict[str, Pieces] = {}
    for pair in filter(None, query.split("&")):
        name, equals, value = pair.partition("=")
        is_secret = is_secret_parameter(name, value) or connection.keyring.hide(value) != value
        variable = _variable("PARAMETER", name) if is_secret else None
        suffix += ["&" if "?" in path or parameters else "?", name, equals, variable or value]
        parameters[unquote_plus(name)] = [variable or unquote_plus(value)]
    return suffix, parameters


def _extra_headers(connection: Connection) -> dict[str, Pieces]:
    headers: dict[str, Pieces] = {}
    for name, value in connection.headers:
        if not name.lower().startswith("x-sandbox-"):
            is_secret = is_secret_header(name, value) or connection.keyring.hide(value) != value
            headers[name.lower()] = [_variable("HEADER", name) if is_secret else value]
    return headers


def _variable(kind: str, name: str) -> Variable:
    return Variable(f"LLM_{kind}_{re.sub('[^A-Za-z0-9]', '_', name).upper()}")
