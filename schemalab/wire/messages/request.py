import re
from typing import Any

from schemalab.conversation.task import Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call, Part, Reasoning, Result, Text, Turn
from schemalab.wire import spelling
from schemalab.wire.attachments import as_turn, read_attached, said, unread
from schemalab.wire.messages import attachments
from schemalab.wire.messages.layout import MessagesLayout
from schemalab.wire.shapes import (
    arguments_text,
    as_object,
    as_objects,
    as_text,
    block_types,
    other_part_kinds,
    placed,
    prompt_text,
    without_none,
)
from schemalab.wire.tools import read_entries

DEFAULT_MAX_TOKENS = 2048
_OWN_BLOCKS = {"tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document"}


def write(task: Task, writing: spelling.Writing) -> dict[str, Any]:
    settings = task.settings
    if settings.max_tokens is None:
        writing.notes.append(f"messages needs max_tokens, so {DEFAULT_MAX_TOKENS} is sent.")
    system, messages = writing.system_text(task.turns), _messages(task.turns, writing)
    output = _output_fields(task, writing)
    body = {
        "model": writing.target.model,
        "max_tokens": DEFAULT_MAX_TOKENS if settings.max_tokens is None else settings.max_tokens,
        "system": system or None,
        "messages": messages,
        **output,
        "tools": [_tool(tool) for tool in task.tools] or None,
        "tool_choice": task.tool_choice and _choice(task.tool_choice),
        "temperature": settings.temperature,
        "stream": settings.stream or None,
    }
    return without_none(body | output)  # a schema that travels as a tool replaces the tools and the choice


def _output_fields(task: Task, writing: spelling.Writing) -> dict[str, Any]:
    output, facts = task.output, writing.target.facts
    if output.mode == "json_object":
        writing.notes.append(
            "messages has no JSON object mode, so nothing is sent for it: only the prompt asks for JSON."
        )
    if output.mode != "json_schema":
        return {}
    if "messages" not in facts.wire.schema_as_tool:
        writing.notes.append(
            "messages takes the schema in output_config.format, which has no name and is always strict."
        )
        return placed(MessagesLayout.output_place, {"type": "json_schema", "schema": output.schema})
    answer = {"name": output.name, "description": "Give the final answer.", "input_schema": output.schema}
    no_field = f"{facts.label} has no schema field on messages, so the schema travels as"
    if task.tools:
        writing.notes.append(f"{no_field} one more tool. It is not forced, since that would bar the others.")
        return {"tools": [*map(_tool, task.tools), answer]}
    writing.notes.append(f"{no_field} a forced tool, and the answer is that tool's input.")
    return {"tools": [answer], "tool_choice": {"type": "tool", "name": output.name}}


def _messages(turns: tuple[Turn, ...], writing: spelling.Writing) -> list[Any]:
    messages: list[Any] = []
    respelt: dict[str, str] = {}
    after_results = False
    for turn in turns:
        if not writing.stays_in_place(turn):
            continue
        if (native := writing.native_items(turn)) is not None:
            messages += native
        elif turn.role == "user" and after_results:
            messages[-1]["content"] += _blocks(turn, respelt, writing)
        elif turn.role == "user":
            messages.append({"role": "user", "content": _content(turn)})
        elif blocks := _blocks(turn, respelt, writing):
            messages.append({"role": "user" if turn.role == "tool" else "assistant", "content": blocks})
        after_results = bool(turn.results) and native is None
    return messages


def _blocks(turn: Turn, respelt: dict[str, str], writing: spelling.Writing) -> list[Any]:
    blocks: list[Any] = [
        {
            "type": "tool_result",
            "tool_use_id": respelt.get(result.call_id, result.call_id),
            "content": _content(as_turn(result.content, result.attachments)),
        }
        | ({"is_error": True} if result.failed else {})
        for result in turn.results
    ]
    blocks += said(turn, _text_block, attachments.write)
    for call in turn.calls:
        respelt[call.id] = re.sub(r"[^a-zA-Z0-9_-]", "_", call.id)
        if respelt[call.id] != call.id:
            writing.notes.append(
                "Call ids are respelt with letters, digits, _ and -, which is all that messages takes."
            )
        arguments = writing.arguments_object(call)
        blocks.append({"type": "tool_use", "id": respelt[call.id], "name": call.name, "input": arguments})
    return blocks


def _content(turn: Turn) -> Any:
    return said(turn, _text_block, attachments.write) if turn.attachments else turn.text


def _text_block(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _tool(tool: Tool) -> Any:
    if tool.written and (tool.spelling == "messages" or tool.built_in):
        return tool.written
    schema = {"type": "object", "properties": {}} if tool.parameters is None else tool.parameters
    return without_none(
        {"name": tool.name, "description": tool.description, "input_schema": schema, "strict": tool.strict}
    )


def _choice(choice: ToolChoice) -> Any:
    if choice.kind == "named":
        return {"type": "tool", "name": choice.name}
    return {"type": "any" if choice.kind == "required" else choice.kind}


def resemblance(body: dict[str, Any]) -> float:
    if "anthropic_version" in body:  # as the clouds take it
        return spelling.UNMISTAKABLE
    signs = [
        *(name in body for name in ("messages", "output_config")),
        *("messages" in body and name in body for name in ("system", "output_format", "stop_sequences")),
        2 * ("anthropic_version" in body),  # as Bedrock and Vertex want it, with the model in the URL
        any("input_schema" in tool for tool in as_objects(body.get("tools"))),
        as_object(body.get("tool_choice")).get("type") in ("auto", "any", "tool"),
        bool(block_types(body.get("messages")) & _OWN_BLOCKS),
    ]
    is_claude = any(signs) and as_text(body.get("model")).startswith("claude")
    return sum(signs) + (1.5 if is_claude else 0)  # the half settles a tie


def read(body: dict[str, Any]) -> Task:
    system = [Turn.say("system", text)] if (text := prompt_text(body.get("system"))) else []
    places = MessagesLayout.output_place, MessagesLayout.old_output_place
    return Task(
        turns=(*system, *map(_turn, as_objects(body.get("messages")))),
        output=spelling.read_output_at(body, *places, strict_by_default=True),
        tools=read_entries(body.get("tools"), "/tools"),
        tool_choice=spelling.read_choice(body.get("tool_choice")),
        settings=spelling.read_settings(body, "max_tokens"),
    )


def _turn(message: dict[str, Any]) -> Turn:
    content = message.get("content")
    parts = [Text(content)] if isinstance(content, str) else [_part(block) for block in as_objects(content)]
    role = "tool" if any(isinstance(part, Result) for part in parts) else spelling.read_role(message.get("role"))
    return spelling.imported_turn(role, parts, "messages", message, name_extras(message))


def _part(block: dict[str, Any]) -> Part:
    match block.get("type"):
        case "tool_use":
            return Call(as_text(block.get("id")), as_text(block.get("name")), arguments_text(block.get("input", {})))
        case "tool_result":
            content, failed = block.get("content"), block.get("is_error") is True
            attached = read_attached(content, attachments.read)
            return Result(as_text(block.get("tool_use_id")), prompt_text(content), failed, attached)
        case "thinking":
            return Reasoning(as_text(block.get("thinking")))
    return attachments.read(block) or Text(as_text(block.get("text")))


def name_extras(message: dict[str, Any]) -> list[str]:
    names = []
    for block in as_objects(message.get("content")):
        if (kind := block.get("type")) == "thinking":
            names.append("signed thinking" if block.get("signature") else "thinking")
        elif kind == "tool_result":
            names += _name_others(message, as_objects(block.get("content")))
        elif kind != "tool_use":
            names += _name_others(message, [block])
    return names


def _name_others(message: dict[str, Any], blocks: list[dict[str, Any]]) -> list[str]:
    others = unread(message, blocks, attachments.read)
    attached = (block for block in blocks if block not in others)
    return other_part_kinds(others) + [name for block in attached for name in block if name not in attachments.FIELDS]
