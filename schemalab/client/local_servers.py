"""Finds the model servers on this machine, and tells by its answers which program each is."""

import os
import re
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import msgspec

from schemalab import limits, providers
from schemalab.client.connection import Connection
from schemalab.client.job import Job
from schemalab.client.models import read_models
from schemalab.conversation.exchange import Exchange
from schemalab.errors import SchemaLabError
from schemalab.wire.listing import ModelList

PORTS_VARIABLE = "SCHEMALAB_LOCAL_PORTS"

_MODELS_PATH = "/v1/models"
_PATIENCE_SECONDS = 3.0
_WANTS_A_KEY = (401, 403)
_LOADING = 503


@dataclass(frozen=True)
class LocalServer:
    provider: str  # generic, for a compatible server that we do not know
    port: int
    models: tuple[str, ...] = ()  # those that can hold a conversation
    obstacle: str = ""  # why it cannot answer yet, such as "needs a key"

    @property
    def base_url(self) -> str:
        return f"http://localhost:{self.port}/v1"

    @property
    def title(self) -> str:
        is_known = self.provider != providers.GENERIC
        return f"{providers.load(self.provider).label if is_known else 'A compatible server'} on port {self.port}"


def programs() -> dict[str, providers.Local]:
    return {facts.name: facts.local for facts in providers.everyone() if facts.local}


def ports_to_search() -> list[int]:
    """Those that the variable lists, or else the programs' usual ones."""
    words = os.environ.get(PORTS_VARIABLE, "").replace(",", " ").split()
    for word in words:
        if not re.fullmatch(r"[0-9]{1,5}", word) or not 0 < int(word) < 65536:
            raise SchemaLabError(f"{PORTS_VARIABLE} must list ports, as in 8081,11435, but it holds {word!r}.")
    if len(words) > limits.LOCAL_PORTS:
        raise SchemaLabError(f"{PORTS_VARIABLE} lists more than the limit of {limits.LOCAL_PORTS} ports.")
    usual = (port for program in programs().values() for port in program.ports)
    return list(dict.fromkeys(map(int, words) if words else usual))


def find_local_servers(ports: list[int]) -> list[LocalServer]:
    """Those that are ready come first, and among them the programs whose rules we know."""
    with ThreadPoolExecutor(limits.LOCAL_PORTS, "schemalab-search") as pool:
        found = [server for server in pool.map(_server_at, ports) if server]
    return sorted(found, key=lambda server: (bool(server.obstacle), server.provider == providers.GENERIC))


def _server_at(port: int) -> LocalServer | None:
    answers = _ask(port, [_MODELS_PATH])
    listing = answers[_MODELS_PATH]
    models = _models_in(listing)
    if models is None and listing.status not in (*_WANTS_A_KEY, _LOADING):
        return None  # other programs use these ports too, and are asked nothing more
    other_paths = {path for program in programs().values() for path in program.answers} - {_MODELS_PATH}
    provider = _program_of(answers) or _program_of(_ask(port, other_paths))
    if models is not None:
        return LocalServer(provider or providers.GENERIC, port, models, "" if models else "has no model to chat with")
    obstacle = "is still loading" if listing.status == _LOADING else "needs a key"
    return LocalServer(provider, port, obstacle=obstacle) if provider else None


def _ask(port: int, paths: Iterable[str]) -> dict[str, Exchange]:
    """All at once, and with no key. The deadline also ends a reply that trickles."""
    connection = Connection("search", providers.GENERIC, f"http://localhost:{port}")
    jobs = {path: Job(connection, "chat", connection.base_url + path, None) for path in paths}
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for job in jobs.values():
        if not job.wait(max(0.0, deadline - time.monotonic())):
            job.stop()
    return {path: job.exchange() for path, job in jobs.items()}


def _models_in(answer: Exchange) -> tuple[str, ...] | None:
    """None where the answer is no model list."""
    try:
        page = msgspec.json.decode(answer.response)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    if answer.status != 200 or not isinstance(page, dict) or "data" not in page:
        return None
    return tuple(model.id for model in read_models(page, ModelList()) if model.can_chat)


def _program_of(answers: dict[str, Exchange]) -> str:
    for name, program in programs().items():
        for path, sign in program.answers.items():
            if path in answers and re.search(sign, _as_text(answers[path]), re.MULTILINE):
                return name
    return ""


def _as_text(answer: Exchange) -> str:
    headers = (f"{name}: {value}" for name, value in answer.response_headers)
    return "\n".join([*headers, answer.response.decode(errors="replace")])
