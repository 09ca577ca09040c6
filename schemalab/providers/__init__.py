"""Dated, sourced facts about each provider and its models. A provider is one TOML file in this folder."""

import re
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
import rtoml
from msgspec.structs import replace

from schemalab.conversation.effort import Level
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError

ENDPOINTS: tuple[Endpoint, ...] = get_args(Endpoint)

DEFAULT = "shannon"  # the first target, and the one that the sandbox imitates
GENERIC = "generic"  # stands for any server that we have no file for

_FOLDER = Path(__file__).parent
_RULES_START = re.compile(r"^\[+doctor\b", re.MULTILINE)


class Capabilities(msgspec.Struct, frozen=True, omit_defaults=True):
    """None is unknown."""

    tools: bool | None = None
    json_object: bool | None = None
    json_schema: bool | None = None
    forced_choice: bool | None = None
    reasoning: bool | None = None


class Family(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Models that behave alike. An id belongs to the family that lists it, else to the first whose `match` finds it."""

    name: str
    models: tuple[str, ...] = ()
    match: str | None = None
    capabilities: Capabilities = Capabilities()
    traits: frozenset[str] = frozenset()  # free labels that rules select on
    endpoint: Endpoint | None = None  # the usual one for these models, where the provider's would refuse our requests
    assumed: bool = False  # newer than we know: the rules that its traits bring are only notes
    in_grid: bool = False  # it has a row of its own in the portability grid, for its first model


class Wire(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How this provider wants a request spelt."""

    chat_token_limit: str = "max_tokens"
    asks_stream_usage: bool = False
    schema_as_tool: tuple[Endpoint, ...] = ()
    strict_by_default: bool = False  # an output schema that leaves `strict` out is strict
    fixed_temperature: bool = False  # some of its models refuse `temperature`, so we send none of our own
    key_headers: dict[Endpoint, str] = {}  # the one header that takes the key, where that is not the format's own way
    model_list: Endpoint | None = None  # whose model list to ask for, whichever endpoint is in use
    listed_id_prefix: str = ""  # on ids in /models, but refused in requests


class Places(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How its errors spell a location, as regular expressions. Gateways pass errors on, so all are tried on any."""

    owner: str = ""  # captures `function` or `response_format`, and its name
    steps: str = ""  # captures a path in a schema, as quoted steps
    dotted: str = ""  # the same with dots
    fragment: str = ""  # the same as a JSON Pointer in a URL
    declaration: str = ""  # captures the tool's index and the function's, or neither for the output, and a path in it
    in_body: str = ""  # captures a JSON Pointer into the body, and perhaps one more key


class Signs(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What shows that a request or an error is this provider's. The texts are regular expressions."""

    hosts: str = ""  # the whole host, with or without its port, beside that of `base_url`
    model_in_url: str = ""  # captures the model, in addresses that are not the format's own
    models: str = ""  # the start of a model's id
    errors: str = ""  # words that only its errors have
    envelope: str = ""  # what a gateway writes around the error of the provider behind it
    places: Places = Places()
    headers: tuple[str, ...] = ()
    upstreams: dict[str, str] = {}  # a gateway's prefix of model ids -> the provider that it sends those to


class Rendering(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How to have a request rendered with the chat template, and no model run. The paths stand beside /v1."""

    endpoints: tuple[Endpoint, ...]  # whose requests it takes
    prompt: str  # a pointer to the text, in the last answer
    path: str = ""  # where the request goes; without one, to its own endpoint with `switch` set
    switch: str = ""
    switch_error: str = ""  # matches the error for a `switch` of the wrong type, which proves that it is read
    tokens: str = ""  # a pointer to the token ids, where the first answer has only those
    detokenize_path: str = ""
    details_path: str = ""  # describes a model, where the server may pass requests on to another
    local: str = ""  # a field of those details that every model on the server itself has
    remote: str = ""  # and one that none of them has


class Local(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How to find a server program on this machine."""

    ports: tuple[int, ...]  # the usual ones
    answers: dict[str, str]  # a path -> a regular expression that only its headers or body match, asked with no key
    command: str = ""  # fetches a small model and serves it
    hint: str = ""  # what that command needs first


class ReasoningSpelling(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How to ask for reasoning, where `endpoints`, `trait` and `match` fit. None leaves an earlier table's word.

    `off`, `on`, `level` and `budget` hold fields by their paths, with "$" for the amount. Empty means there is no such.
    """

    endpoints: tuple[Endpoint, ...] | None = None
    trait: str | None = None
    match: str | None = None  # a regular expression for the model's id
    off: dict[str, Any] | None = None
    on: dict[str, Any] | None = None
    level: dict[str, Any] | None = None
    budget: dict[str, Any] | None = None
    levels: tuple[Level, ...] | None = None
    least_budget: int | None = None
    needs_room: bool | None = None  # the usual token limit is too low to reason in
    note: str | None = None


class Provider(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    label: str
    order: int
    endpoints: tuple[Endpoint, ...]
    default_model: str
    source: str
    checked: str
    base_url: str = ""
    url_example: str = ""  # in place of `base_url`, where each customer has an address of their own
    url_env: str = ""  # the variable that may hold that address
    key_env: str = ""
    sdk_clients: dict[str, str] = {}  # the SDKs' clients that go here unasked, each with its address
    in_grid: bool = False  # the portability grid shows it unasked
    knows_keywords: bool = True  # our rules say what it does with a schema's keywords, so no finding means whole
    may_pass_tools: bool = False  # nothing shows that it checks the schema of a tool that is not strict
    frameworks_rewrite: Literal["never", "if constrained", "always"] = "never"  # a schema, in adapters of their own
    builds_on: str = ""  # a provider whose families and rules hold here, under this file's own
    wire: Wire = Wire()
    signs: Signs = Signs()
    rendering: Rendering | None = None
    local: Local | None = None
    families: tuple[Family, ...] = ()
    reasoning: tuple[ReasoningSpelling, ...] = ()

    def family(self, model: str) -> Family | None:
        listed = (family for family in self.families if model in family.models)
        matched = (family for family in self.families if family.match is not None and re.search(family.match, model))
        return next(listed, None) or next(matched, None)

    def usual_endpoint(self, model: str) -> Endpoint:
        family = self.family(model)
        return family.endpoint if family and family.endpoint else self.endpoints[0]


class Target(msgspec.Struct, frozen=True):
    """What rules depend on. `reported` is what the server's model list says, which overrides the documentation."""

    provider: str
    model: str
    endpoint: Endpoint
    reported: Capabilities = Capabilities()
    token_ceiling: int | None = None  # a host's; it is sent where no token limit is given
    opt_ins: tuple[tuple[str, str], ...] = ()  # the betas and the API version that its headers and URL ask for
    is_model_guessed: bool = False  # a pasted request does not name its model, so `model` is the provider's typical one

    @property
    def facts(self) -> Provider:
        return load(self.provider)

    @property
    def family(self) -> Family | None:
        return self.facts.family(self.model)

    @property
    def traits(self) -> frozenset[str]:
        return family.traits if (family := self.family) else frozenset()

    def supports(self, capability: str) -> bool | None:
        reported: bool | None = getattr(self.reported, capability)
        family = self.family
        return reported if reported is not None or family is None else getattr(family.capabilities, capability)

    def __str__(self) -> str:
        return f"{self.facts.label} {self.model} on {self.endpoint}"


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


@cache
def load(name: str) -> Provider:
    """All of the file but its rules, which are most of it and which few callers need."""
    facts = msgspec.convert({"name": name, **rtoml.loads(_parts(name)[0])}, Provider)
    inherited = load(facts.builds_on).families if facts.builds_on else ()
    return replace(facts, families=facts.families + inherited)


def doctor_table(name: str) -> dict[str, Any]:
    tables = rtoml.loads(_parts(name)[1])
    if strays := tables.keys() - {"doctor"}:
        raise SchemaLabError(f"In {name}.toml, {min(strays)} has to stand above the doctor's tables.")
    table: dict[str, Any] = tables.get("doctor", {})
    return table


def _parts(name: str) -> tuple[str, str]:
    if name not in names():
        raise SchemaLabError(f"Unknown provider {name!r}; choose from {', '.join(names())}.")
    text = (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")
    cut = start.start() if (start := _RULES_START.search(text)) else len(text)
    return text[:cut], text[cut:]


def everyone() -> list[Provider]:
    return sorted(map(load, names()), key=lambda provider: (provider.order, provider.label.lower()))


def of_sdk_client(client: str) -> Provider:
    return next(provider for provider in everyone() if client in provider.sdk_clients)


def sdk_address(client: str, region: str = "") -> str:
    """Where an SDK's client goes. A region that is global, or not known, puts no prefix before the host."""
    prefix = "" if region == "global" or "$" in region else f"{region}-"
    return of_sdk_client(client).sdk_clients[client].format(region=region, region_prefix=prefix)


def target(provider: str = DEFAULT, model: str | None = None, endpoint: str | None = None) -> Target:
    """A target, with the provider's typical model and usual endpoint where none is given."""
    facts = load(provider)
    model = model or facts.default_model
    chosen = endpoint or facts.usual_endpoint(model)
    for known in ENDPOINTS:
        if known == chosen:
            return Target(provider, model, known)
    raise SchemaLabError(f"Unknown endpoint {endpoint!r}; choose from {', '.join(ENDPOINTS)}.")
