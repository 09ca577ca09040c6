"""Puts a request, or a past run, into the drafts."""

from typing import Literal

from schemalab import wire
from schemalab.conversation.task import Output, Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Conversation
from schemalab.session.compose import attachments_of, prompts_of
from schemalab.session.drafts import OutputDraft, SchemaDraft, ToolsDraft, Workspace
from schemalab.text import jsontext
from schemalab.wire.tools import as_written

Page = Literal["output", "tools"]
PAGE_TITLES: dict[Page, str] = {"output": "Structured output", "tools": "Tools"}


def page_for(task: Task) -> Page:
    has_tools = task.tools or task.tool_choice or any(turn.calls or turn.results for turn in task.turns)
    return "tools" if has_tools else "output"


def open_request(workspace: Workspace, request: wire.Request) -> Page:
    """Fill a page so that Send gives `request` again. The connection is left to the caller."""
    task = wire.read_request(request)
    server, settings = workspace.server, task.settings
    server.model = wire.model_of(request)
    server.endpoint, server.extra = request.endpoint, ""
    server.stream, server.temperature, server.max_tokens = settings.stream, settings.temperature, settings.max_tokens
    server.reasoning = settings.reasoning
    schema = schema_draft(task.output)
    if page_for(task) == "output":
        system, prompt = prompts_of(task.turns, last=True)
        workspace.output = OutputDraft(system, prompt, schema, Conversation((task.turns,)), task.imported)
        workspace.output.attachments = attachments_of(task.turns, last=True)
        return "output"
    system, prompt = prompts_of(task.turns, last=False)
    workspace.tools = ToolsDraft(
        system=system,
        prompt=prompt,
        attachments=attachments_of(task.turns, last=False),
        text=tools_text(task.tools),
        choice=task.tool_choice,
        schema=schema,
        conversation=Conversation((task.turns,)),
        imported=task.imported,
    )
    return "tools"


def schema_draft(output: Output) -> SchemaDraft:
    text = jsontext.pretty(output.schema) if output.mode == "json_schema" else ""
    return SchemaDraft(output.mode, output.name, output.strict, text)


def tools_text(tools: tuple[Tool, ...]) -> str:
    return jsontext.pretty(as_written(tools)) if tools else ""
