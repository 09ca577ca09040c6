"""The server that a command talks to, and the key that goes with it."""

import os

from schemalab import limits, providers
from schemalab.cli.console import read_text
from schemalab.connection import Connection, normalise_base_url, provider_at
from schemalab.errors import SchemaLabError
from schemalab.request_file import RequestFile, read_request_file
from schemalab.run import Client


def read_request(file: str) -> RequestFile:
    return read_request_file(read_text(file, limits.REQUEST_BYTES), name=file)


def client_for(base_url: str | None, key_env: str | None, request: RequestFile | None = None) -> Client:
    """A key comes only from `key_env`, and a file never chooses where it goes."""
    url = normalise_base_url(base_url) if base_url else _url_in(request, key_env)
    key = os.environ.get(key_env, "") if key_env else ""
    if key_env and not key.strip():
        # The name is not repeated: people put the key itself here by mistake.
        raise SchemaLabError("The environment variable that --key-env names is not set. Give its name, not the key.")
    provider = provider_at(url) or (request.provider if request else None) or "generic"
    return Client(Connection(providers.load(provider).label, provider, url, key, request.headers if request else ()))


def _url_in(request: RequestFile | None, key_env: str | None) -> str:
    if request is None or not request.base_url:
        raise SchemaLabError("Name the server with --base-url, such as http://localhost:8080/v1.")
    presets = {(facts.key_env, facts.base_url) for facts in providers.everyone()}
    if key_env and (key_env, request.base_url) not in presets:
        raise SchemaLabError(
            f"The curl command goes to {request.base_url}, which is not that key's own address. "
            "To send the key there, say so with --base-url."
        )
    return request.base_url
