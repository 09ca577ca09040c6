"""Where a suite's requests go: to the server that its owner names, or else to each provider's own address."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from schemalab import providers, sandbox
from schemalab.client.connection import SANDBOX, Connection, preset_connection, sandbox_connection
from schemalab.client.job import Client
from schemalab.client.secrets import Keyring
from schemalab.compare.plan import Candidate
from schemalab.compare.suite.model import Model
from schemalab.errors import SchemaLabError
from schemalab.providers.recognise import opt_ins


def candidates_for(models: Sequence[Model], server: Connection | None, keyring: Keyring) -> list[Candidate]:
    candidates = []
    for model in models:
        connection = replace(server or _own_connection(model.provider), keyring=keyring)
        target = providers.target(connection.provider, model.model, model.endpoint)
        if not target.model:
            raise SchemaLabError("Name the model with --model, or under `models` in the suite.")
        asked = opt_ins(connection.base_url, connection.headers)
        candidates.append(Candidate(Client(connection), structs.replace(target, opt_ins=asked)))
    return candidates


def _own_connection(provider: str) -> Connection:
    if not provider:
        raise SchemaLabError(
            "Name the server with --base-url, or give each of the suite's `models` a `provider`, such as openai or "
            f"{SANDBOX}."
        )
    if provider == SANDBOX:
        return sandbox_connection(sandbox.ensure_running())
    connection = preset_connection(provider)
    if not connection.key and connection.base_url.startswith("https:"):
        raise SchemaLabError(f"{connection.name} needs its key in {providers.load(provider).key_env}.")
    return connection
