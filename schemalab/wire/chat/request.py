from typing import Any

from schemalab.conversation.task import Output, Task, ToolChoice
from schemalab.conversation.turns import Call, Part, Reasoning, Result, Turn
from schemalab.wire import spelling
from schemalab.wire.attachments import read_attached, read_parts, said, unread
from schemalab.wire.chat import attachments
from schemalab.wire.chat.layout import ChatLayout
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

_LIMIT_FIELDS = ("max_completion_tokens", "max_tokens")
_EXTRA_NAMES = {
    "reasoning_content": "reasoning",
    "reasoning": "reasoning",
    "reasoning_details": "reasoning details",
    "thinking_blocks": "thinking blocks",
    "extra_content": "a thought signature",
    "thought_signature": "a thought signature",
    "provider_specific_fields": "provider-specific fields",
}


def write(task: Task, writing: spelling.Writing) -> dict[str, Any]:
    wire, settings = writing.target.facts.wire, task.settings
    imported = task.imported.body if task.imported and task.imported.endpoint == "chat" else {}
    limit_field = next((name for name in _LIMIT_FIELDS if name in imported), wire.chat_token_limit)
    wants_usage = settings.stream and (wire.asks_stream_usage or "stream_options" in imported)
    return without_none(
        {
            "model": writing.target.model,
            "messages": [message for turn in task.turns for message in _messages(turn, writing)],
            **placed(ChatLayout.output_place, _format(task.output)),
            "tools": [spelling.nested_tool(tool) for tool in task.tools] or None,
            "tool_choice": task.tool_choice and _choice(task.tool_choice),
            "temperature": settings.temperature,
            limit_field: settings.max_tokens,
            "stream": settings.stream or None,
            "stream_options": {"include_usage": True} if wants_usage else None,
        }
    )


def _messages(turn: Turn, writing: spelling.Writing) -> list[Any]:
    if (native := writing.native_items(turn)) is not None:
        return native
    if turn.role == "tool":
        results = [
            {"role": "tool", "tool_call_id": result.call_id, "content": writing.result_text(result)}
            for result in turn.results
        ]
        return [*results, {"role": "user", "content": _content(turn)}] if turn.text or turn.attachments else results
    if not turn.calls:
        return [{"role": turn.role, "content": _content(turn)}]
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in turn.calls
    ]
    return [{"role": "assistant", "content": turn.text or None, "tool_calls": calls}]


def _content(turn: Turn) -> Any:
    return said(turn, lambda text: {"type": "text", "text": text}, attachments.write) if turn.attachments else turn.text


def _format(output: Output) -> dict[str, Any] | None:
    if output.mode != "json_schema":
        return {"type": "json_object"} if output.mode == "json_object" else None
    return {
        "type": "json_schema",
        "json_schema": {"name": output.name, "strict": output.strict, "schema": output.schema},
    }


def _choice(choice: ToolChoice) -> Any:
    return {"type": "function", "function": {"name": choice.name}} if choice.kind == "named" else choice.kind


def resemblance(body: dict[str, Any]) -> float:
    turns = as_objects(body.get("messages"))
    signs = [
        *(name in body for name in ("messages", "response_format", "max_completion_tokens", "stream_options")),
        *("messages" in body and name in body for name in ("n", "seed")),
        "messages" in body and "max_tokens" not in body,
        any(turn.get("role") in ("system", "developer", "tool") or "tool_calls" in turn for turn in turns),
        any("function" in tool for tool in as_objects(body.get("tools"))),
        isinstance(body.get("tool_choice"), str),
        "image_url" in block_types(turns),
    ]
    return sum(signs)


def read(body: dict[str, Any]) -> Task:
    return Task(
        turns=spelling.join_runs(map(_turn, as_objects(body.get("messages"))), ("tool",)),
        output=spelling.read_output_at(body, ChatLayout.output_place),
        tools=read_entries(body.get("tools"), "/tools"),
        tool_choice=spelling.read_choice(body.get("tool_choice")),
        settings=spelling.read_settings(body, *_LIMIT_FIELDS),
    )


def _turn(message: dict[str, Any]) -> Turn:
    content, extras = message.get("content"), name_extras(message)
    if message.get("role") == "tool":
        attached = read_attached(content, attachments.read)
        result = Result(as_text(message.get("tool_call_id")), prompt_text(content), attachments=attached)
        return spelling.imported_turn("tool", [result], "chat", message, extras)
    thought = as_text(message.get("reasoning_content") or message.get("reasoning"))
    parts: list[Part] = [Reasoning(thought)] if thought else []
    parts += read_parts(content, attachments.read)
    for entry in as_objects(message.get("tool_calls")):
        function = as_object(entry.get("function"))
        arguments = arguments_text(function.get("arguments"))
        parts.append(Call(as_text(entry.get("id")), as_text(function.get("name")), arguments or "{}"))
    return spelling.imported_turn(spelling.read_role(message.get("role")), parts, "chat", message, extras)


def name_extras(message: dict[str, Any]) -> list[str]:
    holders = [message, *as_objects(message.get("tool_calls"))]
    names = [name for holder in holders for key, name in _EXTRA_NAMES.items() if holder.get(key)]
    if message.get("role") == "assistant" and as_text(message.get("content")).lstrip().startswith("<think>"):
        names.append("reasoning")
    return names + other_part_kinds(unread(message, message.get("content"), attachments.read))
