"""Asks a server for the rendered prompt, in the way that the `rendering` table of a provider's file describes."""

import re
from dataclasses import dataclass
from typing import Any

from schemalab import providers, wire
from schemalab.client.batch import Batch
from schemalab.client.connection import Connection, provider_at
from schemalab.client.job import Client, Job
from schemalab.conversation.exchange import Exchange
from schemalab.errors import SchemaLabError
from schemalab.providers import Provider, Rendering
from schemalab.providers.recognise import provider_of_host
from schemalab.text import folding, jsontext, pointer

MOST_REQUESTS = 10  # enough to try every way on a server that we do not know

_NO_SUCH_PATH = (404, 405, 501)


class _NotThisWay(SchemaLabError):
    """The server is not of this kind, or not of a version that renders. Nothing is wrong with the request."""


class _Refused(SchemaLabError):
    """The server may be of this kind, and said no."""


def why_not_rendered(connection: Connection, request: wire.Request) -> str:
    """What is known without asking the server; "" if it is worth asking."""
    if connection.simulated:
        return f"The sandbox has no model, and so no prompt. {_who_can()}"
    owner = provider_at(connection.base_url) or provider_of_host(connection.base_url)
    if owner and not (facts := providers.load(owner)).rendering:
        return f"{facts.label} has no way to show its prompt. {_who_can()}"
    if not _candidates(connection, request):
        endpoints = dict.fromkeys(endpoint for _, way in _ways() for endpoint in way.endpoints)
        return f"No server renders a {request.endpoint} request without running it. Use {' or '.join(endpoints)}."
    return ""


def render_prompt(client: Client, request: wire.Request, batch: Batch) -> str:
    """Raises SchemaLabError where the server cannot or will not. To a host it is one request, within its bounds."""
    if reason := why_not_rendered(client.connection, request):
        raise SchemaLabError(reason)
    request = client.checked(request)
    if client.gate:
        client.gate.spend()
    refusals = []
    for facts, way in _candidates(client.connection, request):
        try:
            return _Asking(client, batch, facts, way, request).prompt()
        except _NotThisWay:
            continue
        except _Refused as refusal:
            refusals.append(refusal)
    unable = f"This server cannot render a request without running it, so nothing was run. {_who_can()}"
    raise SchemaLabError(str(refusals[0]) if refusals else unable)


def _ways() -> list[tuple[Provider, Rendering]]:
    return [(facts, facts.rendering) for facts in providers.everyone() if facts.rendering]


def _candidates(connection: Connection, request: wire.Request) -> list[tuple[Provider, Rendering]]:
    """An address seldom tells which program serves it, so the other ways follow that of the chosen provider."""
    fitting = [(facts, way) for facts, way in _ways() if request.endpoint in way.endpoints]
    return sorted(fitting, key=lambda pair: (pair[0].name != connection.provider, not pair[1].path))


def _who_can() -> str:
    *others, last = (facts.label for facts, _ in _ways())
    return f"{', '.join(others)} and {last} can render one."


@dataclass(frozen=True)
class _AtPath(Client):
    """Posts to a path beside /v1, or without one to the request's own."""

    path: str = ""

    def start(self, request: wire.Request) -> Job:
        address, mark, query = self.connection.base_url.partition("?")
        beside = f"{address.removesuffix('/v1')}{self.path}{mark}{query}"
        url = beside if self.path else wire.url_of(request, self.connection.base_url)
        data = wire.serialise(request.body)
        return Job(self.connection, request.endpoint, url, data, sent=folding.unfold_bytes(data, self.files))


@dataclass(frozen=True)
class _Asking:
    client: Client
    batch: Batch
    facts: Provider
    way: Rendering
    request: wire.Request

    def prompt(self) -> str:
        way = self.way
        if way.switch:
            self._prove_switch()
        if way.details_path:
            self._prove_local()
        # Last of all, so that no field of the user's overrides it.
        body = {name: value for name, value in self._defused(self.request.body).items() if name != way.switch}
        answer = self._answer(way.path, body | ({way.switch: True} if way.switch else {}))
        if way.detokenize_path:
            answer = self._answer(way.detokenize_path, self._naming_model({"tokens": _at(answer, way.tokens, list)}))
        prompt: str = _at(answer, way.prompt, str)
        return jsontext.mend(prompt)

    def _prove_switch(self) -> None:
        """A server that ignores the switch would run the request. One that reads it complains of a wrong type.

        The trial has no model and no messages, so no server can run it.
        """
        exchange = self._post(self.way.path, self._defused({self.way.switch: "?"}))
        if exchange.status in (401, 403):
            raise _refusal(exchange)
        if not re.search(self.way.switch_error, wire.read_error(exchange.response)):
            raise _NotThisWay

    def _prove_local(self) -> None:
        model = wire.model_of(self.request)
        exchange = self._post(self.way.details_path, self._naming_model({}))
        if exchange.status != 200:
            raise _refusal(exchange)
        details = jsontext.parse_partial(exchange.response.decode(errors="replace"))
        if not isinstance(details, dict) or not details.get(self.way.local) or details.get(self.way.remote):
            raise _Refused(f"{model} runs on another server, which might run the request, so it was not sent.")

    def _defused(self, body: dict[str, Any]) -> dict[str, Any]:
        """Should a model run after all, it writes one token. Neither field is part of a prompt."""
        usual = wire.with_token_limit(self.request.with_body({}), 1, self.facts.name).body
        limited = usual | wire.with_token_limit(self.request.with_body(body), 1, self.facts.name).body
        return {name: value for name, value in limited.items() if name != "stream_options"} | {"stream": False}

    def _naming_model(self, body: dict[str, Any]) -> dict[str, Any]:
        return body | ({"model": model} if (model := wire.model_of(self.request)) else {})

    def _answer(self, path: str, body: dict[str, Any]) -> Any:
        exchange = self._post(path, body)
        is_about_model = bool(model := wire.model_of(self.request)) and model in wire.read_error(exchange.response)
        if exchange.status in _NO_SUCH_PATH and not is_about_model:
            raise _NotThisWay
        if exchange.status != 200:
            raise _refusal(exchange)
        return jsontext.parse_partial(exchange.response.decode(errors="replace"))

    def _post(self, path: str, body: dict[str, Any]) -> Exchange:
        at_path = _AtPath(self.client.connection, files=self.client.files, path=path)
        exchange = self.batch.send(at_path, self.request.with_body(body))
        if exchange.ending != "complete":
            raise SchemaLabError(exchange.failure)
        return exchange


def _refusal(exchange: Exchange) -> _Refused:
    return _Refused(f"The server did not render it. HTTP {exchange.status}: {wire.read_error(exchange.response)}")


def _at(answer: Any, place: str, kind: type) -> Any:
    try:
        value = pointer.lookup(answer, place)
    except LookupError:
        raise _NotThisWay from None
    if not value or not isinstance(value, kind):
        raise _NotThisWay
    return value
