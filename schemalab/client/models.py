"""/v1/models, in every server's dialect, as one table of capabilities."""

import json
import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from schemalab import providers, wire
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
_CONTEXT_FIELDS = ("context_length", "context_window", "max_context_length", "max_model_len", "max_input_tokens")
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


@dataclass(frozen=True)
class Listing:
    """`error` says why the list, or the rest of it, could not be had."""

    models: tuple[Model, ...] = ()
    error: str = ""

    def find(self, model_id: str) -> Model | None:
        return next((model for model in self.models if model.id == model_id), None)


def fetch_models(connection: Connection, endpoint: Endpoint | None = None) -> Listing:
    facts = providers.load(connection.provider)
    connection = replace(connection, silence_seconds=min(connection.silence_seconds, _PATIENCE_SECONDS))
    models: dict[str, Model] = {}
    spec = wire.FORMATS[facts.wire.model_list or endpoint or facts.endpoints[0]]
    path = spec.model_list.path
    for _ in range(_MOST_PAGES):
        try:
            page = _fetch_page(connection, spec, path)
        except SchemaLabError as error:
            return Listing(tuple(models.values()), str(error))
        before = len(models)
        models |= {model.id: model for model in read_models(page, spec.model_list, facts.wire.listed_id_prefix)}
        following = spec.model_list.next_path(as_object(page))
        if following is None or len(models) == before:
            return Listing(tuple(models.values()))
        path = following
    return Listing(tuple(models.values()), f"The list goes on past {_MOST_PAGES} pages.")


def _fetch_page(connection: Connection, spec: wire.Format, path: str) -> Any:
    job = Job(connection, spec.name, spec.route.url(connection.base_url, path), None)
    if not job.wait(2 * _PATIENCE_SECONDS):
        job.stop()
        raise SchemaLabError("The model list did not finish in time.")
    exchange = job.exchange()
    if exchange.ending != "complete":
        raise SchemaLabError(exchange.failure)
    if exchange.status != 200:
        raise SchemaLabError(f"HTTP {exchange.status}: {wire.read_error(exchange.response) or 'no message'}")
    try:
        page = json.loads(jsontext.mend(jsontext.compact(json.loads(exchange.response))), parse_constant=str)
    except (ValueError, RecursionError):
        page = None
    if not spec.model_list.is_page(page):
        raise SchemaLabError(f"That is not a model list: {wire.read_error(exchange.response)[:300]}")
    return page


def read_models(page: Any, model_list: ModelList, id_prefix: str = "") -> list[Model]:
    named = ((model_list.id_of(entry), entry) for entry in model_list.entries(page))
    return [_model(name.removeprefix(id_prefix), entry) for name, entry in named if name and isinstance(name, str)]


def _model(model_id: str, entry: dict[str, Any]) -> Model:
    hosts = as_objects(entry.get("providers"))  # a router lists who serves the model
    holders = [entry, as_object(entry.get("meta")), *hosts]
    sizes = (as_count(holder.get(name)) for holder in holders for name in (*_CONTEXT_FIELDS, "n_ctx"))
    prices = [as_object(holder.get("pricing")) for holder in holders]
    return Model(
        model_id,
        entry,
        _reported(entry, hosts),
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
        target = providers.Target(provider, model.id, "chat", model.reported)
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
