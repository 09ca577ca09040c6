"""A session's drafts -> a plan."""

import contextlib
import re

from msgspec.structs import replace

from schemalab import limits
from schemalab.client.connection import SANDBOX
from schemalab.compare.plan import USUAL_MODES, Candidate, Plan
from schemalab.compare.run import Comparison
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.session.compose import compose_output
from schemalab.session.drafts import CUSTOM, Snapshot
from schemalab.session.session import Session

Choice = tuple[str, str, str, str]  # an entry of CompareDraft.candidates


def choice_of(session: Session, model: str) -> Choice:
    """A model of the sidebar's connection. It is saved, so its URL has been checked for credentials."""
    server = session.workspace.server
    base_url = session.access.base_url(server) if server.preset != SANDBOX and server.base_url else ""
    return (
        server.preset,
        "" if session.access.host else base_url,
        server.rules if server.preset == CUSTOM else "",
        model,
    )


def offered(session: Session) -> dict[str, Choice]:
    """By name: the chosen models, whatever their connection, and the rest of the sidebar's."""
    choices = []
    with contextlib.suppress(SchemaLabError):
        choices += chosen(session)
        server = session.workspace.server
        models = [session.catalogue.model(server), *session.catalogue.model_ids(server)]
        choices += [choice_of(session, model) for model in models]
    return {name_of(session, choice): choice for choice in choices}


def chosen(session: Session) -> list[Choice]:
    return session.workspace.compare.candidates or [
        choice_of(session, session.catalogue.model(session.workspace.server))
    ]


def name_of(session: Session, choice: Choice) -> str:
    preset, base_url, _, model = choice
    return f"{model} · {base_url.partition('//')[2] or base_url or session.access.presets().get(preset, preset)}"


def endpoints_of(session: Session) -> list[Endpoint]:
    return session.workspace.compare.endpoints or [session.workspace.server.endpoint]


def plan_of(session: Session) -> Plan:
    workspace = session.workspace
    draft, output = workspace.compare, workspace.output
    task = compose_output(replace(output, schema=replace(output.schema, mode="json_schema")), workspace.server).task
    typed = re.split(r"\r\n?|\n", draft.prompts) if draft.one_per_line else [draft.prompts]
    prompts = [prompt for prompt in typed if prompt.strip()] or [output.prompt]
    if len(chosen(session)) > limits.BATCH_REQUESTS:
        raise SchemaLabError(f"That is more models than the limit of {limits.BATCH_REQUESTS} requests allows.")
    candidates = [each for choice in chosen(session) for each in _candidates(session, choice)]
    return Plan.of(task, prompts, candidates, draft.modes or USUAL_MODES, draft.repeats)


def start(session: Session) -> None:
    session.start_batch("compare", lambda: Comparison(plan_of(session)))


def _candidates(session: Session, choice: Choice) -> list[Candidate]:
    preset, base_url, rules, model = choice
    server = replace(session.workspace.server, preset=preset, base_url=base_url, rules=rules or "generic", model=model)
    schema = replace(session.workspace.output.schema, mode="json_schema", fixes=[])
    try:
        client = session.client("compare", server, Snapshot(server, compared=schema))
    except SchemaLabError as error:
        raise SchemaLabError(f"{name_of(session, choice)}: {error}") from None
    targets = (session.catalogue.target(replace(server, endpoint=endpoint)) for endpoint in endpoints_of(session))
    return [Candidate(client, target) for target in targets]
