"""A server and a model, and what can be asked of them."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import msgspec

from schemalab import limits, providers, sandbox, wire
from schemalab.client.connection import (
    SANDBOX,
    Connection,
    normalise_base_url,
    preset_connection,
    provider_at,
    sandbox_connection,
)
from schemalab.client.job import Client, Job
from schemalab.client.models import fetch_models, models_table
from schemalab.compare.cases import Case
from schemalab.compare.plan import USUAL_MODES, Candidate, Plan
from schemalab.conversation.effort import read_reasoning
from schemalab.conversation.task import Task
from schemalab.conversation.turns import Conversation as Branches
from schemalab.conversation.turns import Turn
from schemalab.doctor.helpers import as_sent
from schemalab.errors import SchemaLabError
from schemalab.notebook import live
from schemalab.notebook.answer import Answer, Sender, await_review
from schemalab.notebook.asked import Asked
from schemalab.notebook.attaching import Attach, as_attachments, check_attachments
from schemalab.notebook.conversation import Conversation
from schemalab.notebook.inputs import as_json, as_text
from schemalab.notebook.views import KEYRING
from schemalab.pricing import listed_prices
from schemalab.providers.recognise import opt_ins, provider_of_host
from schemalab.session.compose import compose_output, opening_turns, read_settings
from schemalab.session.drafts import OutputDraft, ServerDraft, Snapshot

if TYPE_CHECKING:
    import pandas as pd

_SAMPLING = ("temperature", "max_tokens", "reasoning", "extra")
_SETTINGS = ("model", "endpoint", "stream", *_SAMPLING)


def connect(
    server: str = SANDBOX,
    *,
    key: str = "",
    provider: str | None = None,
    headers: Mapping[str, str] | None = None,
    **settings: Any,
) -> "Lab":
    """A lab on the sandbox, on a provider given by name, or at a base URL. Nothing is sent.

    Only a provider given by name gets its key from the environment. `provider` says whose rules hold at a URL.
    `settings` are those of `Lab.using`.
    """
    if server == SANDBOX:
        connection = sandbox_connection(sandbox.ensure_running())
    elif server in providers.names():
        connection = preset_connection(server, key)
    elif server.isalpha() and server != "localhost":
        raise SchemaLabError(f"Unknown server; give a base URL, {SANDBOX}, or one of {', '.join(providers.names())}.")
    else:
        url = normalise_base_url(server)
        connection = Connection(
            urlsplit(url).netloc,
            provider or provider_at(url) or provider_of_host(url) or providers.GENERIC,
            url,
            key or "",
        )
    connection = replace(connection, headers=tuple((headers or {}).items()), keyring=KEYRING)
    lab = Lab(connection, ServerDraft(), guesses_provider=not provider and server not in (SANDBOX, *providers.names()))
    return lab.using(**{"model": providers.load(connection.provider).default_model} | settings)


class Lab:
    """A connection with a model, an endpoint and sampling settings. `connect` makes one."""

    def __init__(
        self,
        connection: Connection,
        server: ServerDraft,
        *,
        keeps_endpoint: bool = False,
        guesses_provider: bool = False,
    ) -> None:
        self._connection = connection
        self._guesses_provider = guesses_provider  # from its URL, so a suite may know better
        self._keeps_endpoint = keeps_endpoint  # until the user names one, it is the model's usual one
        self._server = server
        target = providers.target(connection.provider, server.model, server.endpoint)
        self._target = msgspec.structs.replace(target, opt_ins=opt_ins(connection.base_url, connection.headers))

    def using(self, **settings: Any) -> "Lab":
        """A copy with another `model`, `endpoint`, `stream`, `temperature`, `max_tokens`, `reasoning` or `extra`.

        `reasoning` is "off", "on", a level from "minimal" to "max", or a budget of tokens. `extra` holds body fields.
        """
        if unknown := [name for name in settings if name not in _SETTINGS]:
            raise SchemaLabError(f"Unknown setting {unknown[0]!r}; choose from {', '.join(_SETTINGS)}.")
        if "extra" in settings:
            settings["extra"] = as_json(settings["extra"] or {})
        if "reasoning" in settings:
            settings["reasoning"] = read_reasoning(settings["reasoning"])
        try:
            server = msgspec.convert(msgspec.structs.asdict(self._server) | settings, ServerDraft)
        except msgspec.ValidationError as error:
            raise SchemaLabError(f"A setting is wrong: {error}.") from None
        if not (keeps_endpoint := self._keeps_endpoint or "endpoint" in settings):
            server.endpoint = providers.target(self._connection.provider, server.model).endpoint
        lab = Lab(self._connection, server, keeps_endpoint=keeps_endpoint, guesses_provider=self._guesses_provider)
        if remark := wire.reasoning_remark(read_settings(server), lab._target):
            warnings.warn(remark, stacklevel=2)
        return lab

    def models(self) -> "pd.DataFrame":
        """The server's models, and what each is reported or documented to support. Its prices count from now on."""
        listing = fetch_models(self._connection, self._target.endpoint)
        if listing.error and not listing.models:
            raise SchemaLabError(listing.error)
        if listing.error:
            warnings.warn(f"The list is incomplete. {listing.error}", stacklevel=2)
        self._connection.prices.update(listed_prices(listing))
        return models_table(listing, self._connection.provider)

    def ask(
        self,
        prompt: str,
        schema: Any = None,
        *,
        attach: Attach = (),
        system: str = "",
        strict: bool = True,
        helper: bool = True,
    ) -> Answer:
        """Send one request, and judge its answer against `schema` as written.

        A model goes through the provider's SDK helper, unless `helper` is false. A Repair is sent as repaired, and its
        answer is mapped back.
        """
        asked = Asked.of(schema, strict, helper)
        draft = OutputDraft(as_text(system), as_text(prompt), asked.draft, attachments=as_attachments(attach))
        return self._answer(draft, asked, opening_turns(draft))

    def conversation(
        self,
        prompt: str,
        tools: Any = (),
        *,
        schema: Any = None,
        attach: Attach = (),
        system: str = "",
        strict: bool = True,
        helper: bool = True,
    ) -> Conversation:
        """A conversation to step through, with functions or definitions as its tools. Nothing is sent yet."""
        return Conversation(self, prompt, tools, Asked.of(schema, strict, helper), system, as_attachments(attach))

    def compare(
        self,
        prompts: str | Sequence[str],
        schema: Any,
        *,
        attach: Attach = (),
        system: str = "",
        strict: bool = True,
        helper: bool = True,
        models: "Sequence[str | Lab] | None" = None,
        endpoints: Sequence[str] | None = None,
        modes: Sequence[str] = USUAL_MODES,
        repeats: int = 5,
        concurrency: int = limits.BATCH_CONCURRENCY,
    ) -> "pd.DataFrame":
        """Send each prompt to each model, endpoint and mode `repeats` times, and give a row for each request.

        A model is an id on this server, or another lab. `attach` goes with every prompt. An interrupt stops the run and
        returns what finished.
        """
        from schemalab.notebook.comparing import run_comparison

        chosen = [self] if models is None else _listed(models)
        labs = [each if isinstance(each, Lab) else self.using(model=each) for each in chosen]
        _check_sampling(self, labs)
        if endpoints is not None:
            labs = [lab.using(endpoint=endpoint) for lab in labs for endpoint in _listed(endpoints)]
        if schema is None:
            raise SchemaLabError("A comparison needs a schema to judge its answers by.")
        asked = Asked.of(schema, strict, helper)
        task = compose_output(OutputDraft(as_text(system), "", asked.draft), self._server).task
        candidates = [Candidate(Client(lab._connection), lab._target) for lab in labs]
        attachments = as_attachments(attach)
        for lab in labs:
            check_attachments([Turn("user", attachments)], lab._target.endpoint)
        cases = [Case(as_text(prompt), attachments=attachments) for prompt in _listed(prompts)]
        plan = Plan.of(task, cases, candidates, _listed(modes), repeats, asked.written)
        return run_comparison(replace(plan, checks=asked.checks()), concurrency)

    def __repr__(self) -> str:
        label = " (simulated)" if self._connection.simulated else ""
        return f"<Lab {self._connection.name}{label}: {self._target.model} on {self._target.endpoint}>"

    def _answer(self, draft: OutputDraft, asked: Asked, turns: tuple[Turn, ...]) -> Answer:
        job = self._start(compose_output(draft, self._server, turns).task, asked)
        snapshot = Snapshot(self._server, output=msgspec.structs.replace(draft, conversation=Branches((turns,))))
        review = await_review(job, snapshot, asked.written, asked.checks(), live.cell_output())
        return Answer(review, asked, Sender(self._connection.origin, partial(self._answer, draft, asked)))

    def _start(self, task: Task, asked: Asked) -> Job:
        check_attachments(task.turns, self._target.endpoint)
        connection, task = self._connection, as_sent(task, asked.written, self._target)
        if connection.simulated and live.in_jupyter():  # at a model's pace, so that there is a stream to watch
            connection = replace(connection, headers=((sandbox.PACE_HEADER, "1"), *connection.headers))
        return Client(connection).start(wire.encode(task, self._target, connection.origin).request)


def _check_sampling(caller: Lab, labs: Sequence[Lab]) -> None:
    """A comparison has one set of sampling settings, the caller's. Labs that differ only in theirs would be one row."""
    rows: dict[tuple[str, str, str], list[Any]] = {}
    for lab in labs:
        own = [getattr(lab._server, name) for name in _SAMPLING]
        if rows.setdefault((lab._connection.origin, lab._target.model, lab._target.endpoint), own) != own:
            raise SchemaLabError("Two labs differ only in their sampling settings. Call `compare` on each in turn.")
        for name, value in zip(_SAMPLING, own, strict=True):
            if value not in (None, "", getattr(caller._server, name)):
                warnings.warn(f"The {name} of {lab!r} is not used: set it on the lab that you call.", stacklevel=3)


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | Lab) else list(given)
