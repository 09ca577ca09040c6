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


def candidates_for(
    models: Sequence[Model], server: Connection | None, keyring: Keyring, provider: str | None = None
) -> list[Candidate]:
    """`provider` is whose rules the owner says hold at `server`, whatever the suite says."""
    candidates = []
    for model in models:
        given = server and _following(server, provider or rules_at(server, model))
        connection = replace(given or _own_connection(model.provider), keyring=keyring)
        target = providers.target(connection.provider, model.model, model.endpoint)
        if not target.model:
            raise SchemaLabError("Name the model with --model, or under `models` in the suite.")
        asked = opt_ins(connection.base_url, connection.headers)
        candidates.append(Candidate(Client(connection), structs.replace(target, opt_ins=asked)))
    return candidates


def rules_at(server: Connection, model: Model) -> str:
    """`server` has the provider at its address. A host tells whose it is, but a usual local port is only a guess."""
    is_hosted = server.base_url.startswith("https:") and server.provider != providers.GENERIC
    return server.provider if is_hosted else model.follows or server.provider


def _following(server: Connection, provider: str) -> Connection:
    """The address and the key stay the owner's."""
    return replace(server, name=providers.load(provider).label, provider=provider)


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
