from typing import Any

from schemalab.conversation.task import Output, Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call, Reasoning, Result, Turn
from schemalab.wire import spelling
from schemalab.wire.attachments import as_turn, read_attached, read_parts, said, unread
from schemalab.wire.responses import attachments
from schemalab.wire.responses.layout import ResponsesLayout
from schemalab.wire.shapes import (
    arguments_text,
    as_object,
    as_objects,
    as_text,
    content_text,
    other_part_kinds,
    placed,
    prompt_text,
    values_at,
    without_none,
)
from schemalab.wire.tools import read_entries


def write(task: Task, writing: spelling.Writing) -> dict[str, Any]:
    settings, turns, instructions = task.settings, task.turns, None
    if turns and turns[0].role == "system" and turns[0].native is None:
        instructions, turns = turns[0].text, turns[1:]
    items = [item for turn in turns for item in _items(turn, writing)]
    stateless = settings.extra.get("store") is False
    if stateless:
        writing.notes.append("With store: false, reasoning can only come back encrypted, so include asks for it.")
        if any(map(_is_bare_reasoning, items)):
            writing.left_behind.append("reasoning that the server did not store")
            items = [item for item in items if not _is_bare_reasoning(item)]
    return without_none(
        {
            "model": writing.target.model,
            "instructions": instructions,
            "input": items,
            **placed(ResponsesLayout.output_place, _format(task.output)),
            "tools": [_tool(tool, writing) for tool in task.tools] or None,
            "tool_choice": task.tool_choice and _choice(task.tool_choice),
            "temperature": settings.temperature,
            "max_output_tokens": settings.max_tokens,
            "include": ["reasoning.encrypted_content"] if stateless else None,
            "stream": settings.stream or None,
        }
    )


def _is_bare_reasoning(item: dict[str, Any]) -> bool:
    return item.get("type") == "reasoning" and not (item.get("encrypted_content") or item.get("content"))


def _items(turn: Turn, writing: spelling.Writing) -> list[Any]:
    if (native := writing.native_items(turn)) is not None:
        return native
    items: list[Any] = [
        {"type": "function_call_output", "call_id": result.call_id, "output": _output(result, writing)}
        for result in turn.results
    ]
    if turn.role == "assistant":
        if turn.text:
            items.append({"type": "message", "role": "assistant", "content": turn.text})
    elif turn.text or turn.attachments or turn.role != "tool":
        items.append({"role": "user" if turn.role == "tool" else turn.role, "content": _content(turn)})
    return items + [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in turn.calls
    ]


def _output(result: Result, writing: spelling.Writing) -> Any:
    return _content(as_turn(writing.result_text(result), result.attachments))


def _content(turn: Turn) -> Any:
    if not turn.attachments:
        return turn.text
    return said(turn, lambda text: {"type": "input_text", "text": text}, attachments.write)


def _format(output: Output) -> dict[str, Any] | None:
    if output.mode != "json_schema":
        return {"type": "json_object"} if output.mode == "json_object" else None
    return {"type": "json_schema", "name": output.name, "strict": output.strict, "schema": output.schema}


def _tool(tool: Tool, writing: spelling.Writing) -> Any:
    if tool.built_in:
        return tool.written
    as_written = tool.written and tool.spelling == "responses"
    entry = tool.written if as_written else {"type": "function", **spelling.function_fields(tool)}
    if "strict" in entry:
        return entry
    writing.notes.append("Tools without strict get strict: false, because responses would otherwise make them strict.")
    return entry | {"strict": False}


def _choice(choice: ToolChoice) -> Any:
    return {"type": "function", "name": choice.name} if choice.kind == "named" else choice.kind


def resemblance(body: dict[str, Any]) -> float:
    has_own_field = (
        isinstance(body.get("input"), str | list)
        or body.keys() & {"instructions", "previous_response_id"}
        or values_at(body, [ResponsesLayout.output_place])
        or "id" in as_object(body.get("prompt"))
    )
    return spelling.UNMISTAKABLE if has_own_field and "messages" not in body else 0


def read(body: dict[str, Any]) -> Task:
    given = body.get("input")
    turns = (Turn.say("user", given),) if isinstance(given, str) else map(_turn, as_objects(given))
    system = [Turn.say("system", text)] if (text := as_text(body.get("instructions"))) else []
    return Task(
        turns=spelling.join_runs([*system, *turns], ("assistant", "tool")),
        output=spelling.read_output_at(body, ResponsesLayout.output_place),
        tools=read_entries(body.get("tools"), "/tools"),
        tool_choice=spelling.read_choice(body.get("tool_choice")),
        settings=spelling.read_settings(body, "max_output_tokens"),
    )


def _turn(item: dict[str, Any]) -> Turn:
    kind, extras, call_id = as_text(item.get("type")), name_extras(item), as_text(item.get("call_id"))
    if kind == "function_call":
        call = Call(call_id, as_text(item.get("name")), arguments_text(item.get("arguments")) or "{}")
        return spelling.imported_turn("assistant", [call], "responses", item, extras)
    if kind.endswith("_output"):
        output = item.get("output")
        result = Result(call_id, prompt_text(output), attachments=read_attached(output, attachments.read))
        results = [result] if kind == "function_call_output" else []
        return spelling.imported_turn("tool", results, "responses", item, extras)
    if "role" in item:
        parts = read_parts(item.get("content"), attachments.read)
        return spelling.imported_turn(spelling.read_role(item["role"]), parts, "responses", item, extras)
    thoughts = [Reasoning(reasoning_text(item))] if kind == "reasoning" else []
    return spelling.imported_turn("assistant", thoughts, "responses", item, extras)


def reasoning_text(item: dict[str, Any]) -> str:
    summaries = "\n\n".join(as_text(part.get("text")) for part in as_objects(item.get("summary")))
    return content_text(item.get("content")) or summaries


def name_extras(item: dict[str, Any]) -> list[str]:
    kind = item.get("type", "message")
    if kind == "reasoning":
        return ["encrypted reasoning" if item.get("encrypted_content") else "reasoning"]
    if kind in ("message", "function_call", "function_call_output"):
        return other_part_kinds(unread(item, item.get("content") or item.get("output"), attachments.read))
    return [f"a {kind} item"]


def implied_fields(body: dict[str, Any]) -> list[str]:
    """An item with an id and no content is read from what the server has stored, as a reference is."""
    items = body.get("input")
    is_reference = (
        isinstance(item, dict) and "id" in item and item.get("type") in (None, "message") and not item.get("content")
        for item in (items if isinstance(items, list) else [items])
    )
    return ["/input/type=item_reference"] if any(is_reference) else []
