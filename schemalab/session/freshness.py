"""The inputs that results depend on, by the names that their labels use."""

import contextlib
from collections.abc import Sequence
from typing import Any

from schemalab.client.secrets import Keyring
from schemalab.errors import SchemaLabError
from schemalab.session.basis import Basis
from schemalab.session.drafts import PageDraft, SchemaDraft, ServerDraft, ToolsDraft
from schemalab.session.evidence import injected_fault
from schemalab.session.runs import Run
from schemalab.session.sending import Draft
from schemalab.session.session import Session

_MOST_SOURCES_NAMED = 3


def basis_of(session: Session, servers: Sequence[ServerDraft], inputs: dict[str, Any]) -> Basis:
    """Of a result that these servers give for these inputs. They count as saved, so a mask for a key is no change."""
    inputs = session.visitor.keyring.hide(inputs, ("prompt",))
    catalogue = session.catalogue
    answering = {
        "the server": sorted({catalogue.origin(server) for server in servers}),
        "the model": sorted({catalogue.model(server) for server in servers}),
        "the injected fault": sorted({fault_at(session, server) for server in servers} - {""}),
    }
    names = list(dict.fromkeys(_in_words(session, server) for server in servers))
    more = f" and {len(names) - _MOST_SOURCES_NAMED} more" if len(names) > _MOST_SOURCES_NAMED else ""
    return Basis.of(inputs | answering, ", ".join(names[:_MOST_SOURCES_NAMED]) + more)


def fault_at(session: Session, server: ServerDraft) -> str:
    try:
        return injected_fault(session.access.connection(server).headers)
    except SchemaLabError:
        return ""


def schema_of(draft: SchemaDraft) -> tuple[object, ...]:
    return (draft.text, draft.name, draft.strict) if draft.mode == "json_schema" else (draft.mode,)


def settings_of(server: ServerDraft) -> tuple[object, ...]:
    reasoning = () if server.reasoning in (None, "default") else (server.reasoning,)
    return server.temperature, server.max_tokens, Keyring().hide(server.extra.strip()), *reasoning


def answer_staleness(session: Session, run: Run, draft: Draft) -> str:
    """The label for an answer that stands beside `draft`, or "" while the draft is what it answered."""
    result = "this round" if isinstance(draft, ToolsDraft) else "this answer"
    if run.snapshot and (sent := run.snapshot.output or run.snapshot.tools):
        then = _answer_basis(session, run.snapshot.server, sent)
        return then.staleness(_answer_basis(session, session.workspace.server, draft), result)
    # A run that no page sent was opened from its request, and that is all there is to compare.
    with contextlib.suppress(SchemaLabError):
        if session.prepare(draft, from_start=True).encoded.body != run.body:
            return f"The request has changed since {result}."
    return ""


def has_same_schema(run: Run, draft: Draft) -> bool:
    """Whether the draft still asks for what the run was judged by, as far as that is known."""
    sent = run.snapshot and (run.snapshot.output or run.snapshot.tools)
    return not sent or schema_of(sent.schema) == schema_of(draft.schema)


def _answer_basis(session: Session, server: ServerDraft, draft: PageDraft) -> Basis:
    inputs: dict[str, Any] = {"the prompt": (draft.system, draft.prompt), "the schema": schema_of(draft.schema)}
    inputs["an attachment"] = draft.attachments
    if isinstance(draft, ToolsDraft):  # whose endpoint and settings are meant to change from round to round
        inputs["the tool list"] = draft.text
    else:
        inputs |= {"the endpoint": server.endpoint, "a setting": settings_of(server)}
    return basis_of(session, [server], inputs)


def _in_words(session: Session, server: ServerDraft) -> str:
    address = session.catalogue.origin(server).partition("//")[2].partition("?")[0] if server.base_url else ""
    place = address or session.access.presets().get(server.preset, server.preset)
    return f"{model} on {place}" if (model := session.catalogue.model(server)) else place
