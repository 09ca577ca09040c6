"""The server that a command talks to, the key that goes with it, and the wait for a batch."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from schemalab import limits, providers, wire
from schemalab.cli.console import read_text, say
from schemalab.client.batch import Background, Batch
from schemalab.client.connection import Connection, normalise_base_url, origin_of, provider_at
from schemalab.client.job import Client
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.request import read_pasted
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile
from schemalab.providers.recognise import provider_of_host
from schemalab.text.plural import count

Outcome = TypeVar("Outcome")


def read_request(
    file: str, endpoint: Endpoint | None = None, base_url: str | None = None, model: str | None = None
) -> RequestFile:
    text = read_text(file, limits.REQUEST_BYTES)
    request = read_pasted(text, name=file, endpoint=endpoint, sent_to=base_url or "")
    request.require_whole()
    if request.url and request.url_model and not wire.read_url(request.url):
        raise SchemaLabError(f"Requests to a cloud's own path, as {request.url} is, can be explained but not sent.")
    if request.script and len(request.script.calls) > 1:
        say(request.script.which_call, err=True)
    if model and not wire.FORMATS[request.endpoint].route.names_model:
        raise SchemaLabError(f"A {request.endpoint} request names its model in the body, so change it there.")
    return replace(request, url_model=model) if model else request


def client_for(base_url: str | None, key_env: str | None, request: RequestFile | None = None) -> Client:
    """A key comes only from `key_env`, and a file never chooses where it goes."""
    url = normalise_base_url(base_url) if base_url else _url_in(request, key_env)
    key = os.environ.get(key_env, "") if key_env else ""
    if key_env and not key.strip():
        # The name is not repeated: people put the key itself here by mistake.
        raise SchemaLabError("The environment variable that --key-env names is not set. Give its name, not the key.")
    provider = provider_at(url) or provider_of_host(url) or _provider_behind(request)
    connection = Connection(providers.load(provider).label, provider, url, key)
    return Client(replace(connection, headers=request.headers, keyring=request.keyring) if request else connection)


def watch(client: Client, batch: Batch, work: Callable[[], Outcome]) -> Outcome:
    """Runs a batch, with its budget and progress on standard error. Ctrl+C stops it, and it still has an outcome."""
    origin = origin_of(client.connection.base_url)
    say(f"Sending at most {count(batch.budget, 'request')} to {origin}.", err=True, dim=True)
    running = Background(batch, work)
    while not running.done:
        try:
            running.wait(0.2)
            if sys.stderr.isatty():
                print("\r\x1b[K" + ("" if running.done else f"{batch.finished} answered"), end="", file=sys.stderr)
        except KeyboardInterrupt:
            running.stop()
    if running.outcome is None:
        raise SchemaLabError(running.error or "The work ended without a result.")
    return running.outcome


def _provider_behind(request: RequestFile | None) -> str:
    """A gateway takes a vendor's fields, and a bearer token, but not the key in a header of the vendor's own."""
    provider = request.provider if request else None
    takes_bearer = provider and set(providers.load(provider).wire.key_headers.values()) <= {"authorization"}
    return provider if provider and takes_bearer else providers.GENERIC


def _url_in(request: RequestFile | None, key_env: str | None) -> str:
    if request is None or not request.base_url:
        raise SchemaLabError("Name the server with --base-url, such as http://localhost:8080/v1.")
    presets = {(facts.key_env, facts.base_url) for facts in providers.everyone()}
    if key_env and (key_env, request.base_url) not in presets:
        raise SchemaLabError(
            f"The request goes to {request.base_url}, which is not that key's own address. "
            "To send the key there, say so with --base-url."
        )
    return request.base_url
