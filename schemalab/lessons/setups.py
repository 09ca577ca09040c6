"""Puts a lesson's data into the real drafts and the sidebar."""

from typing import Any

from schemalab import providers, sandbox
from schemalab.client.connection import SANDBOX
from schemalab.conversation.task import ToolChoice
from schemalab.lessons.model import Exercise, Setup
from schemalab.session.drafts import DecodingDraft, LessonDraft, LessonSidebar, OutputDraft, SchemaDraft, ToolsDraft
from schemalab.session.session import Session
from schemalab.text import jsontext


def as_text(value: Any) -> str:
    """A schema, tools or a result may be written as text, or as YAML."""
    return value if isinstance(value, str) else jsontext.pretty(value)


def draft_for(exercise: Exercise, setup: Setup) -> LessonDraft:
    schema = SchemaDraft(setup.mode or ("json_schema" if setup.schema else "text"), text=as_text(setup.schema))
    if exercise == "decoding":
        return DecodingDraft(schema, setup.answer, setup.mask)
    if exercise == "output":
        return OutputDraft(setup.system, setup.prompt, schema)
    choices = {"": None, **{kind: ToolChoice(kind) for kind in ("auto", "required", "none")}}
    return ToolsDraft(
        setup.system,
        setup.prompt,
        text=as_text(setup.tools),
        choice=choices.get(setup.tool_choice, ToolChoice("named", setup.tool_choice)),
        schema=schema,
        saved_results={name: as_text(result) for name, result in setup.results.items()},
    )


def sidebar_for(setup: Setup) -> LessonSidebar:
    model = setup.model or providers.load(providers.DEFAULT).default_model
    return LessonSidebar(model, setup.endpoint, setup.stream, setup.token_limit, setup.fault)


def sidebar_now(session: Session) -> LessonSidebar:
    server = session.workspace.server
    model = session.catalogue.model(server)
    return LessonSidebar(model, server.endpoint, server.stream, server.max_tokens, session.access.fault)


def set_sidebar(session: Session, wanted: LessonSidebar) -> str:
    """Within `replacing`. Says what it changed. A real connection is the student's own, and is left alone."""
    server, now, limit = session.workspace.server, sidebar_now(session), wanted.token_limit
    if server.preset != SANDBOX or wanted == now:
        return ""
    fault = wanted.fault if wanted.fault in sandbox.FAULTS else ""
    changes = {
        f"model {wanted.model}": wanted.model != now.model,
        f"endpoint {wanted.endpoint}": wanted.endpoint != now.endpoint,
        f"stream {'on' if wanted.stream else 'off'}": wanted.stream != now.stream,
        f"token limit {limit}" if limit else "no token limit": limit != now.token_limit,
        f"fault “{sandbox.FAULTS[fault]}”" if fault else "no fault": wanted.fault != now.fault,
    }
    server.model, server.endpoint, server.stream = wanted.model, wanted.endpoint, wanted.stream
    server.max_tokens, session.access.fault = limit, fault
    return f"The sidebar is set for this lesson: {', '.join(change for change, is_new in changes.items() if is_new)}."
