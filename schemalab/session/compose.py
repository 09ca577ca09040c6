"""Drafts -> the Task that is sent."""

from dataclasses import replace
from itertools import takewhile

from msgspec import structs

from schemalab.conversation.attachments import Attachment
from schemalab.conversation.composed import Composed
from schemalab.conversation.task import Output, Settings, Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Turn
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import read_schema
from schemalab.session.drafts import OutputDraft, PageDraft, SchemaDraft, ServerDraft, ToolsDraft
from schemalab.stepper import rounds
from schemalab.text import document
from schemalab.text.document import Document, DocumentError
from schemalab.wire.tools import read_tools


def compose_output(draft: OutputDraft, server: ServerDraft, turns: tuple[Turn, ...] | None = None) -> Composed:
    """Without `turns`, the opening request. Raises SchemaLabError, naming the editor, where a text cannot be read."""
    return _compose(draft, server, opening_turns(draft) if turns is None else turns)


def compose_tools(draft: ToolsDraft, server: ServerDraft, turns: tuple[Turn, ...]) -> Composed:
    composed = _compose(draft, server, turns)
    tools, tools_document = read_tool_list(draft.text)
    choice = draft.choice if tools or draft.imported else None
    return replace(composed, task=structs.replace(composed.task, tools=tools, tool_choice=choice), tools=tools_document)


def _compose(draft: PageDraft, server: ServerDraft, turns: tuple[Turn, ...]) -> Composed:
    output, schema = read_output(draft.schema)
    task = Task(turns, output, settings=read_settings(server), imported=draft.imported)
    return Composed(task, schema, left_behind=_lost_by_editing(draft.conversation.turns, turns))


def read_output(draft: SchemaDraft) -> tuple[Output, Document | None]:
    if draft.mode != "json_schema":
        return Output(draft.mode), None
    try:
        schema = read_schema(draft.text)
    except DocumentError as error:
        raise SchemaLabError(f"The schema cannot be read: {error}.") from None
    return Output(draft.mode, schema.value, draft.name, draft.strict), schema


def read_tool_list(text: str) -> tuple[tuple[Tool, ...], Document | None]:
    if not text.strip():
        return (), None
    try:
        tools_document = document.parse(text)
        return read_tools(tools_document), tools_document
    except DocumentError as error:
        raise SchemaLabError(f"The tools cannot be read: {error}.") from None


def read_settings(server: ServerDraft) -> Settings:
    try:
        extra = document.parse(server.extra).value if server.extra.strip() else {}
    except DocumentError as error:
        raise SchemaLabError(f"The extra body fields cannot be read: {error}.") from None
    if not isinstance(extra, dict):
        raise SchemaLabError('The extra body fields must be one object, such as {"top_p": 0.9}.')
    return Settings(server.stream, server.temperature, server.max_tokens, extra, server.reasoning)


def opening_of(draft: PageDraft, turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    """The turns of the first request. On Structured output, imported replies are part of it, as examples are."""
    if isinstance(draft, ToolsDraft):
        return rounds.opening(turns)
    return tuple(takewhile(lambda turn: not turn.exchange_id, turns))


def opening_turns(draft: PageDraft) -> tuple[Turn, ...]:
    """The first request's turns, with the prompts as they are now."""
    return prompted(draft, opening_of(draft, draft.conversation.turns))


def prompted(draft: PageDraft, turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    """`turns` with what the draft's prompt boxes hold."""
    head = _with_the_prompt(draft, turns)
    edited = with_prompts(head, draft.system, draft.prompt, draft.attachments, last=isinstance(draft, OutputDraft))
    return (*edited, *turns[len(head) :])


def prompts_in(draft: PageDraft, turns: tuple[Turn, ...]) -> dict[str, object]:
    """What the draft's prompt boxes hold where they agree with `turns`, by field."""
    head, last = _with_the_prompt(draft, turns), isinstance(draft, OutputDraft)
    system, prompt = prompts_of(head, last=last)
    return {"system": system, "prompt": prompt, "attachments": attachments_of(head, last=last)}


def _with_the_prompt(draft: PageDraft, turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    """The turns among which the draft's prompt stands."""
    return opening_of(draft, turns) if isinstance(draft, OutputDraft) else turns


def prompts_of(turns: tuple[Turn, ...], *, last: bool) -> tuple[str, str]:
    """The system prompt, and the first or last user message."""
    index = _prompt_index(turns, last)
    return turns[0].text if turns and turns[0].role == "system" else "", "" if index is None else turns[index].text


def attachments_of(turns: tuple[Turn, ...], *, last: bool) -> tuple[Attachment, ...]:
    """Those of the first or last user message."""
    index = _prompt_index(turns, last)
    return () if index is None else turns[index].attachments


def with_prompts(
    turns: tuple[Turn, ...], system: str, prompt: str, attachments: tuple[Attachment, ...] | None = None, *, last: bool
) -> tuple[Turn, ...]:
    """A turn that is unchanged stays as it is, in its own spelling. With no `attachments` given, it keeps its own."""
    old_system = prompts_of(turns, last=last)[0]
    attachments = attachments_of(turns, last=last) if attachments is None else attachments
    edited = list(turns)
    if (index := _prompt_index(turns, last)) is None:
        edited += [Turn.say("user", prompt, attachments)] if prompt or attachments or not turns else []
    else:
        edited[index] = turns[index].reworded(prompt, attachments)
    if system != old_system:
        edited[: edited[0].role == "system"] = [Turn.say("system", system)] if system else []
    return tuple(edited)


def _prompt_index(turns: tuple[Turn, ...], last: bool) -> int | None:
    indexes = [index for index, turn in enumerate(turns) if turn.role == "user"]
    return indexes[-1 if last else 0] if indexes else None


def _lost_by_editing(before: tuple[Turn, ...], after: tuple[Turn, ...]) -> tuple[str, ...]:
    kept = set(map(id, after))
    edited = (turn for turn in before[: len(after)] if turn.role != "assistant" and id(turn) not in kept)
    return tuple(
        f"{extra} of the message that you edited" for turn in edited if turn.native for extra in turn.native.extras
    )
