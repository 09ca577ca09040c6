"""A server's model list, in every server's dialect, as one table of capabilities."""

import json
import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import msgspec

from schemalab import limits, providers, wire
from schemalab.client.connection import Connection
from schemalab.client.job import Job
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.providers import Capabilities
from schemalab.text import jsontext
from schemalab.wire.listing import ModelList
from schemalab.wire.shapes import as_count, as_object, as_objects

if TYPE_CHECKING:
    import pandas as pd

CAPABILITIES = ("tools", "json_object", "json_schema", "forced_choice")

_PATIENCE_SECONDS = 15.0
_MOST_PAGES = 50
_CONTEXT_FIELDS = (
    "context_length",
    "context_window",
    "max_context_length",
    "max_model_len",
    "max_input_tokens",
    "inputTokenLimit",
    "n_ctx",
)
_PARAMETER_NAMES = {"tools": "tools", "json_object": "response_format", "json_schema": "structured_outputs"}


@dataclass(frozen=True)
class Model:
    """Prices are in dollars a million tokens."""

    id: str
    entry: dict[str, Any]
    reported: Capabilities
    context: int | None
    input_price: float | None
    output_price: float | None

    @property
    def can_chat(self) -> bool:
        """Local servers list their embedding models among the others, and often first."""
        capabilities = self.entry.get("capabilities")
        is_embedder = isinstance(capabilities, list) and "embedding" in capabilities
        return not (is_embedder or "embed" in self.id.lower())


@dataclass(frozen=True)
class Listing:
    """`error` says why the list, or the rest of it, could not be had."""

    models: tuple[Model, ...] = ()
    error: str = ""

    def find(self, model_id: str) -> Model | None:
        """Ollama lists as NAME:latest what everybody calls NAME."""
        spellings = (model_id, f"{model_id}:latest")
        return next((model for spelt in spellings for model in self.models if model.id == spelt), None)

    def first_choice(self) -> Model:
        """One that chats, runs on the server itself and takes tools, as far as the list has such a one."""
        return min(
            self.models,
            key=lambda model: (not model.can_chat, "remote_host" in model.entry, model.reported.tools is False),
        )


def fetch_models(connection: Connection, endpoint: Endpoint | None = None) -> Listing:
    """The provider's own list comes first. A gateway in front of it may serve only that of the endpoint in use."""
    facts = providers.load(connection.provider)
    connection = replace(connection, silence_seconds=min(connection.silence_seconds, _PATIENCE_SECONDS))
    usual = wire.FORMATS[endpoint or facts.endpoints[0]]
    own = wire.FORMATS[facts.wire.model_list or usual.name]
    entries, error = _fetch_entries(connection, own)
    if isinstance(error, _NoSuchList) and not entries and own.model_list.path != usual.model_list.path:
        own = usual
        entries, error = _fetch_entries(connection, own)
    if own.model_list.details_path:
        entries = _with_details(entries, connection, own)
    return Listing(tuple(read_models(entries, own.model_list, facts.wire.listed_id_prefix)), str(error or ""))


class _NoSuchList(SchemaLabError):
    """The server answered, but not with what was asked for."""


def _fetch_entries(connection: Connection, spec: wire.Format) -> tuple[list[Any], SchemaLabError | None]:
    """Those that could be had, and why the rest could not."""
    entries: list[Any] = []
    asked = [spec.model_list.path]
    while len(asked) <= _MOST_PAGES:
        try:
            page = _answer_to(_ask(connection, spec, asked[-1]))
            if not spec.model_list.is_page(page):
                raise _NoSuchList(f"That is not a model list: {jsontext.excerpt(page, 300)}")
        except SchemaLabError as error:
            return entries, error
        entries += spec.model_list.entries(page)
        following = spec.model_list.next_path(as_object(page))
        if following is None or following in asked:
            return entries, None
        asked.append(following)
    return entries, SchemaLabError(f"The list goes on past {_MOST_PAGES} pages.")


def _with_details(entries: list[Any], connection: Connection, spec: wire.Format) -> list[Any]:
    """A model whose details cannot be had in time stays as it was listed."""
    model_list, deadline = spec.model_list, time.monotonic() + _PATIENCE_SECONDS

    def detailed(entry: dict[str, Any]) -> dict[str, Any]:
        with suppress(SchemaLabError):
            if time.monotonic() < deadline:
                job = _ask(connection, spec, model_list.details_path, {"model": model_list.id_of(entry)})
                return model_list.with_details(entry, as_object(_answer_to(job)))
        return entry

    with ThreadPoolExecutor(limits.BATCH_CONCURRENCY, "schemalab-models") as pool:
        return list(pool.map(detailed, entries))


def _ask(connection: Connection, spec: wire.Format, path: str, body: dict[str, Any] | None = None) -> Job:
    url = spec.model_list.url(spec.route, connection.base_url, path)
    return Job(connection, spec.name, url, None if body is None else wire.serialise(body))


def _answer_to(job: Job) -> Any:
    if not job.wait(2 * _PATIENCE_SECONDS):
        job.stop()
        raise SchemaLabError("The model list did not finish in time.")
    exchange = job.exchange()
    if exchange.ending != "complete":
        raise SchemaLabError(exchange.failure)
    if exchange.status != 200:
        raise _NoSuchList(f"HTTP {exchange.status}: {wire.read_error(exchange.response) or 'no message'}")
    try:
        return json.loads(jsontext.mend(jsontext.compact(json.loads(exchange.response))), parse_constant=str)
    except (ValueError, RecursionError):
        raise _NoSuchList(f"That is not a model list: {wire.read_error(exchange.response)[:300]}") from None


def read_models(page: Any, model_list: ModelList, id_prefix: str = "") -> list[Model]:
    named = ((model_list.id_of(entry), entry) for entry in model_list.entries(page))
    entries = {name.removeprefix(id_prefix): entry for name, entry in named if name and isinstance(name, str)}
    return [_model(model_id, entry, model_list) for model_id, entry in entries.items()]


def _model(model_id: str, entry: dict[str, Any], model_list: ModelList) -> Model:
    hosts = as_objects(entry.get("providers"))  # a router lists who serves the model
    holders = [entry, as_object(entry.get("meta")), *hosts]
    sizes = (as_count(holder.get(name)) for holder in holders for name in _CONTEXT_FIELDS)
    prices = [as_object(holder.get("pricing")) for holder in holders]
    return Model(
        model_id,
        entry,
        msgspec.structs.replace(_reported(entry, hosts), **model_list.capabilities_of(entry)),
        next(filter(None, sizes), None),
        _lowest_price(prices, per_token="prompt", per_million="input"),
        _lowest_price(prices, per_token="completion", per_million="output"),
    )


def _reported(entry: dict[str, Any], hosts: list[dict[str, Any]]) -> Capabilities:
    """A flag that is absent is unknown, never "no". Only a list that claims to be whole can say no by omission."""
    if isinstance(parameters := entry.get("supported_parameters"), list):
        found = {capability: name in parameters for capability, name in _PARAMETER_NAMES.items()}
        return Capabilities(**found, forced_choice="tool_choice" in parameters)
    flags = entry.get("capabilities")
    flags = dict.fromkeys(map(str, flags), True) if isinstance(flags, list) else as_object(flags)

    def flag(*names: str, host_name: str = "") -> bool | None:
        values = [as_object(flags[name]).get("supported", flags[name]) for name in names if name in flags]
        known = [value for value in (*values, *(host.get(host_name) for host in hosts)) if isinstance(value, bool)]
        return any(known) if known else None

    return Capabilities(
        tools=flag("tools", "function_calling", "trained_for_tool_use", host_name="supports_tools"),
        json_object=flag("response_format"),
        json_schema=flag("json_schema", "structured_outputs", host_name="supports_structured_output"),
    )


def _lowest_price(prices: list[dict[str, Any]], per_token: str, per_million: str) -> float | None:
    found = []
    for price in prices:
        for name, scale in ((per_token, 1_000_000), (per_million, 1)):
            try:
                found.append(round(float(price[name]) * scale, 6))
            except (KeyError, TypeError, ValueError, OverflowError):
                continue
    return min((price for price in found if price >= 0 and math.isfinite(price)), default=None)  # -1 is "it varies"


def describe_capability(target: providers.Target, capability: str) -> str:
    """ "yes (reported)", "no (documented)", "unknown" and the like."""
    supported = target.supports(capability)
    if supported is None:
        return "unknown"
    source = "documented" if getattr(target.reported, capability) is None else "reported"
    return f"{'yes' if supported else 'no'} ({source})"


def models_table(listing: Listing, provider: str) -> "pd.DataFrame":
    import pandas as pd

    rows = []
    for model in listing.models:
        target = providers.Target(provider, model.id, providers.load(provider).endpoints[0], model.reported)
        owner = model.entry.get("owned_by") or (model.id.partition("/")[0] if "/" in model.id else "")
        family = target.family.name if target.family else str(owner)
        capabilities = [describe_capability(target, capability) for capability in CAPABILITIES]
        rows.append([model.id, family, *capabilities, model.context, model.input_price, model.output_price])
    table = pd.DataFrame(rows, columns=["model", "family", *CAPABILITIES, "context", "input_price", "output_price"])
    return table.astype({"context": "Int64", "input_price": "Float64", "output_price": "Float64"})


def filter_models(table: "pd.DataFrame", search: str, needs: list[str], keep_unknown: bool = False) -> "pd.DataFrame":
    if table.empty:
        return table
    for word in search.split():
        table = table[(table["model"] + " " + table["family"]).str.contains(word, case=False, regex=False)]
    for capability in needs:
        table = table[table[capability].str.startswith(("yes", "unknown") if keep_unknown else "yes")]
    return table
