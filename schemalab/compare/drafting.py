"""A session's drafts -> a plan, and its comparison."""

import contextlib
import re

from msgspec.structs import replace

from schemalab import limits, providers
from schemalab.client.connection import SANDBOX, origin_of
from schemalab.compare import saving
from schemalab.compare.cases import Case
from schemalab.compare.plan import USUAL_MODES, Candidate, Plan
from schemalab.compare.run import Comparison
from schemalab.conversation.endpoint import Endpoint
from schemalab.errors import SchemaLabError
from schemalab.session import freshness
from schemalab.session.basis import Basis
from schemalab.session.compose import compose_output
from schemalab.session.drafts import CUSTOM, SchemaDraft, ServerDraft, Snapshot
from schemalab.session.session import Session

Choice = tuple[str, str, str, str]  # an entry of CompareDraft.candidates


def choice_of(session: Session, model: str) -> Choice:
    """A model of the sidebar's connection. A credential in its URL is masked when it is saved."""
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
    address = origin_of(base_url)
    return f"{model} · {address.partition('//')[2] or address or session.access.presets().get(preset, preset)}"


def endpoints_of(session: Session) -> list[Endpoint]:
    return session.workspace.compare.endpoints or [session.workspace.server.endpoint]


def endpoints_offered(session: Session) -> list[Endpoint]:
    """Those that any chosen model's connection has, and those already chosen."""
    found = set(endpoints_of(session))
    with contextlib.suppress(SchemaLabError):
        for choice in chosen(session):
            found.update(session.catalogue.endpoints(_server(session, choice)))
    return [endpoint for endpoint in providers.ENDPOINTS if endpoint in found]


def plan_of(session: Session) -> Plan:
    workspace = session.workspace
    draft = workspace.compare
    composed = compose_output(replace(workspace.output, schema=_schema(session)), workspace.server)
    if len(chosen(session)) > limits.BATCH_REQUESTS:
        raise SchemaLabError(f"That is more models than the limit of {limits.BATCH_REQUESTS} requests allows.")
    candidates = [each for choice in chosen(session) for each in _candidates(session, choice)]
    modes = draft.modes or USUAL_MODES
    return Plan.of(composed.task, list(map(Case, _prompts(session))), candidates, modes, draft.repeats, composed.schema)


def basis_now(session: Session) -> Basis:
    """Modes, endpoints and repeats are left out: each row of the results names its own."""
    workspace = session.workspace
    try:
        servers = [_server(session, choice) for choice in chosen(session)]
    except SchemaLabError:  # the sidebar's address is no URL
        servers = [workspace.server]
    inputs = {
        "a prompt": (workspace.output.system, _prompts(session)),
        "the schema": freshness.schema_of(_schema(session)),
        "a setting": freshness.settings_of(workspace.server),
    }
    return freshness.basis_of(session, servers, inputs)


class SavedComparison(Comparison):
    """The page's comparison: it knows what it came from, and outlives the app."""

    def __init__(self, session: Session) -> None:
        self.basis = basis_now(session)
        saver = saving.Saver(session.visitor, self.basis)
        super().__init__(plan_of(session), on_change=saver.save)


def start(session: Session) -> None:
    session.left_out.check(session.workspace, ("output",), ("compare", "prompts"))
    session.start_batch("compare", lambda: SavedComparison(session))
    session.workspace.compare.opened = ""


def latest(session: Session) -> SavedComparison | None:
    """The one that was started since the app was, unless it has ended and a workspace has brought another."""
    found = session.batches.get("compare")
    is_shown = found and not (found.done and session.workspace.compare.opened)
    return found if is_shown and isinstance(found, SavedComparison) else None


def _schema(session: Session) -> SchemaDraft:
    return replace(session.workspace.output.schema, mode="json_schema", fixes=[])


def _prompts(session: Session) -> list[str]:
    draft = session.workspace.compare
    typed = re.split(r"\r\n?|\n", draft.prompts) if draft.one_per_line else [draft.prompts]
    return [prompt for prompt in typed if prompt.strip()] or [session.workspace.output.prompt]


def _server(session: Session, choice: Choice) -> ServerDraft:
    preset, base_url, rules, model = choice
    sidebar = replace(session.workspace.server, detected_model="")
    if base_url and base_url == session.catalogue.origin(sidebar):  # saved with a mask, and since pasted again
        base_url = sidebar.base_url or base_url
    return replace(sidebar, preset=preset, base_url=base_url, rules=rules or "generic", model=model)


def _candidates(session: Session, choice: Choice) -> list[Candidate]:
    candidates = []
    for endpoint in endpoints_of(session):
        server = replace(_server(session, choice), endpoint=endpoint)
        try:
            client = session.client("compare", server, Snapshot(server, compared=_schema(session)))
        except SchemaLabError as error:
            raise SchemaLabError(f"{name_of(session, choice)}: {error}") from None
        candidates.append(Candidate(client, session.catalogue.target(server)))
    return candidates
