"""Puts a lesson's data into the real drafts and the sidebar."""

from typing import Any

from schemalab import sandbox
from schemalab.client.connection import SANDBOX
from schemalab.conversation.task import ToolChoice
from schemalab.lessons.model import Exercise, Setup
from schemalab.session.drafts import DecodingDraft, LessonDraft, OutputDraft, SchemaDraft, ToolsDraft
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


def set_sidebar(session: Session, setup: Setup) -> str:
    """Within `replacing`. Says what it changed. A real connection is the student's own, and is left alone."""
    server, access = session.workspace.server, session.access
    if server.preset != SANDBOX:
        return ""
    model, limit = setup.model or access.default_model(server), setup.token_limit
    changes = {
        f"model {model}": model != session.catalogue.model(server),
        f"endpoint {setup.endpoint}": setup.endpoint != server.endpoint,
        f"stream {'on' if setup.stream else 'off'}": setup.stream != server.stream,
        f"token limit {limit}" if limit else "no token limit": limit != server.max_tokens,
        f"fault “{sandbox.FAULTS[setup.fault]}”" if setup.fault else "no fault": setup.fault != access.fault,
    }
    if not any(changes.values()):
        return ""
    server.model, server.endpoint, server.stream, server.max_tokens = model, setup.endpoint, setup.stream, limit
    access.fault = setup.fault
    return f"The sidebar is set for this lesson: {', '.join(change for change, is_new in changes.items() if is_new)}."
