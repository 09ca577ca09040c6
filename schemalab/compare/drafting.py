"""A session's drafts -> a plan, and its comparison."""

import contextlib
from collections.abc import Iterable

from msgspec.structs import replace

from schemalab import limits, providers
from schemalab.client.connection import SANDBOX, origin_of
from schemalab.compare import case_drafts, saving
from schemalab.compare.cases import Case
from schemalab.compare.changes import Mark
from schemalab.compare.plan import USUAL_MODES, Candidate, Plan
from schemalab.compare.run import Comparison
from schemalab.conversation.composed import Composed
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import Settings, Task
from schemalab.conversation.turns import Turn
from schemalab.errors import SchemaLabError
from schemalab.history.store import StoreError
from schemalab.session import freshness
from schemalab.session.basis import Basis
from schemalab.session.comparison_note import name_for
from schemalab.session.compose import attachments_of, compose_output, compose_tools, opening_turns, prompts_of
from schemalab.session.drafts import CUSTOM, SchemaDraft, ServerDraft, Snapshot
from schemalab.session.opening import Page
from schemalab.session.session import Session
from schemalab.text import jsontext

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
            found.update(session.catalogue.endpoints(server_of(session, choice)))
    return [endpoint for endpoint in providers.ENDPOINTS if endpoint in found]


def composed_of(session: Session, page: Page | None = None) -> Composed:
    """What every case is asked with: the opening request of the page that the cases borrow from."""
    workspace = session.workspace
    if (page or workspace.compare.page) == "output":
        return compose_output(replace(workspace.output, schema=_schema(session, "output")), workspace.server)
    composed = compose_tools(workspace.tools, workspace.server, opening_turns(workspace.tools))
    if not composed.task.tools:
        raise SchemaLabError("The Tools page has no tools to call.")
    return composed


def readable_task(session: Session, page: Page) -> Task | None:
    """None while one of its editors cannot be read."""
    with contextlib.suppress(SchemaLabError):
        return composed_of(session, page).task
    return None


def earlier_turns(session: Session, page: Page) -> tuple[Turn, ...]:
    """Those that were imported with a request, and are sent before each case's prompt."""
    spoken = [turn for turn in opening_turns(getattr(session.workspace, page)) if turn.role != "system"]
    return tuple(spoken[:-1])


def take_settings(session: Session, settings: Settings, names: Iterable[str]) -> None:
    """Into the sidebar, where every case gets them from."""
    for name in names:
        value = getattr(settings, name)
        setattr(session.workspace.server, name, (jsontext.pretty(value) if value else "") if name == "extra" else value)


def cases_of(session: Session, task: Task) -> list[Case]:
    fallback = Case(prompts_of(task.turns, last=True)[1], attachments=attachments_of(task.turns, last=True))
    return case_drafts.cases_of(session.workspace.compare.table, fallback)


def plan_of(session: Session) -> Plan:
    draft, composed = session.workspace.compare, composed_of(session)
    if len(chosen(session)) > limits.BATCH_REQUESTS:
        raise SchemaLabError(f"That is more models than the limit of {limits.BATCH_REQUESTS} requests allows.")
    candidates = [each for choice in chosen(session) for each in _candidates(session, choice)]
    cases, modes = cases_of(session, composed.task), draft.modes or USUAL_MODES
    return Plan.of(composed.task, cases, candidates, modes, draft.repeats, composed.schema)


def basis_now(session: Session) -> Basis:
    """Modes, endpoints and repeats are left out: each row of the results names its own."""
    workspace = session.workspace
    try:
        servers = [server_of(session, choice) for choice in chosen(session)]
    except SchemaLabError:  # the sidebar's address is no URL
        servers = [workspace.server]
    source = getattr(workspace, workspace.compare.page)
    rows = case_drafts.used_rows(workspace.compare.table).values()
    asked = [row for row in rows if case_drafts.asks(row)] or [source]
    inputs: dict[str, object] = {
        "a prompt": (source.system, [each.prompt for each in asked]),
        "the schema": freshness.schema_of(_schema(session, workspace.compare.page)),
        "a setting": freshness.settings_of(workspace.server),
        "an attachment": [each.attachments for each in asked if each.attachments],
        "an expectation": [(row.expect, row.calls) for row in rows if row.expect or row.calls],
        "the tool list": (source.text, source.choice) if source is workspace.tools else (),
    }
    return freshness.basis_of(session, servers, inputs)


class SavedComparison(Comparison):
    """The page's comparison: it knows what it came from, is held against the one before it, and outlives the app."""

    def __init__(self, session: Session) -> None:
        self.basis = basis_now(session)
        saver = saving.Saver(session.visitor, self.basis)
        super().__init__(plan_of(session), on_change=saver.save, earlier=_marks_so_far(session))


def start(session: Session) -> None:
    page = session.workspace.compare.page
    session.left_out.check(session.workspace, (page,), ("compare", "cases" if page == "output" else "tool_cases"))
    session.start_batch("compare", lambda: SavedComparison(session))
    session.workspace.compare.opened = ""


def latest(session: Session) -> SavedComparison | None:
    """The one that was started since the app was, unless it has ended and a workspace has brought another."""
    found = session.batches.get("compare")
    is_shown = found and not (found.done and session.workspace.compare.opened)
    return found if is_shown and isinstance(found, SavedComparison) else None


def _marks_so_far(session: Session) -> list[Mark]:
    """Of the comparison on screen. One that got no answer, as on a lost connection, passes on those before it."""
    results = shown.results if (shown := latest(session)) else None
    with contextlib.suppress(StoreError):  # a damaged one must not keep the next from starting
        if results is None and (saved := saving.load(session.store, name_for(session.workspace.compare))):
            results = saved[0]
    return (results.marks or results.earlier) if results else []


def _schema(session: Session, page: Page) -> SchemaDraft:
    """Structured output's schema counts whatever that page's mode is. Tools may go without one."""
    schema: SchemaDraft = getattr(session.workspace, page).schema
    return replace(schema, mode="json_schema" if page == "output" else schema.mode, fixes=[])


def server_of(session: Session, choice: Choice) -> ServerDraft:
    preset, base_url, rules, model = choice
    sidebar = replace(session.workspace.server, detected_model="")
    if base_url and base_url == session.catalogue.origin(sidebar):  # saved with a mask, and since pasted again
        base_url = sidebar.base_url or base_url
    return replace(sidebar, preset=preset, base_url=base_url, rules=rules or "generic", model=model)


def _candidates(session: Session, choice: Choice) -> list[Candidate]:
    candidates, schema = [], _schema(session, session.workspace.compare.page)
    for endpoint in endpoints_of(session):
        server = replace(server_of(session, choice), endpoint=endpoint)
        try:
            client = session.client("compare", server, Snapshot(server, compared=schema))
        except SchemaLabError as error:
            raise SchemaLabError(f"{name_of(session, choice)}: {error}") from None
        candidates.append(Candidate(client, session.catalogue.target(server)))
    return candidates
