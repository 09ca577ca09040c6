from typing import Any

from schemalab.conversation.task import Output, Task
from schemalab.conversation.turns import Call, Part, Reasoning, Result, Text, Turn
from schemalab.wire import spelling
from schemalab.wire.ollama import attachments
from schemalab.wire.ollama.layout import OllamaLayout
from schemalab.wire.shapes import (
    arguments_text,
    as_object,
    as_objects,
    as_text,
    placed,
    prompt_text,
    without_none,
)
from schemalab.wire.tools import read_entries

_OWN_FIELDS = {"options", "keep_alive", "think"}
_OWN_MESSAGE_FIELDS = {"images", "tool_name"}
_COMPATIBLE_FIELDS = {
    "response_format",
    "tool_choice",
    "stream_options",
    "temperature",
    "max_tokens",
    "max_completion_tokens",
}


def write(task: Task, writing: spelling.Writing) -> dict[str, Any]:
    settings = task.settings
    if task.tool_choice and task.tool_choice.kind != "auto":
        writing.left_behind.append("the tool choice (ollama has no such field)")
    return without_none(
        {
            "model": writing.target.model,
            "messages": _messages(task.turns, writing),
            **placed(OllamaLayout.output_place, _format(task.output, writing)),
            "tools": [spelling.nested_tool(tool) for tool in task.tools] or None,
            "options": without_none({"temperature": settings.temperature, "num_predict": settings.max_tokens}) or None,
            "stream": settings.stream,
        }
    )


def _messages(turns: tuple[Turn, ...], writing: spelling.Writing) -> list[Any]:
    messages: list[Any] = []
    names: dict[str, str] = {}
    for turn in turns:
        names |= {call.id: call.name for call in turn.calls}
        if (native := writing.native_items(turn)) is not None:
            messages += native
            continue
        for result in turn.results:
            identity = {"tool_name": names.get(result.call_id), "tool_call_id": result.call_id}
            answer = {"content": writing.result_text(result), "images": attachments.write(result.attachments)}
            messages.append(without_none({"role": "tool", **answer, **identity}))
        if turn.role != "tool" or turn.text or turn.attachments:
            calls = [
                {"id": call.id, "function": {"name": call.name, "arguments": writing.arguments_object(call)}}
                for call in turn.calls
            ]
            role = "user" if turn.role == "tool" else turn.role
            said = {"content": turn.text, "images": attachments.write(turn.attachments)}
            messages.append(without_none({"role": role, **said, "tool_calls": calls or None}))
    return messages


def _format(output: Output, writing: spelling.Writing) -> Any:
    if output.mode != "json_schema":
        return "json" if output.mode == "json_object" else None
    writing.notes.append("ollama takes the schema in format, which has no name and no strict.")
    return output.schema


def resemblance(body: dict[str, Any]) -> float:
    """A plain conversation is spelt as on chat, and only its URL tells the two apart. People mix their fields."""
    messages = as_objects(body.get("messages"))
    calls = [as_object(call.get("function")) for message in messages for call in as_objects(message.get("tool_calls"))]
    signs = [
        *(name in body for name in _OWN_FIELDS),
        any(message.keys() & _OWN_MESSAGE_FIELDS for message in messages),
        any(isinstance(call.get("arguments"), dict) for call in calls)
        and (any("index" in call for call in calls) or not _has_call_ids(messages)),
    ]
    has_format = "format" in body and "response_format" not in body
    is_own = has_format or sum(signs) > len(body.keys() & _COMPATIBLE_FIELDS)
    return spelling.UNMISTAKABLE if "messages" in body and is_own else 0


def _has_call_ids(messages: list[dict[str, Any]]) -> bool:
    return any("id" in call for message in messages for call in as_objects(message.get("tool_calls")))


def read(body: dict[str, Any]) -> Task:
    ids = spelling.CallIds()
    return Task(
        turns=spelling.join_runs((_turn(message, ids) for message in as_objects(body.get("messages"))), ("tool",)),
        output=_read_output(OllamaLayout.of(body, "ollama").get(OllamaLayout.output_place)),
        tools=read_entries(body.get("tools"), "/tools"),
        settings=spelling.read_settings(as_object(body.get("options")), "num_predict"),
    )


def _read_output(value: Any) -> Output:
    if isinstance(value, dict):
        return Output("json_schema", value, schema_pointer=OllamaLayout.output_place)
    return Output("json_object" if value == "json" else "text")


def _turn(message: dict[str, Any], ids: spelling.CallIds) -> Turn:
    text, extras = prompt_text(message.get("content")), name_extras(message)
    images = attachments.read(message.get("images"))
    if message.get("role") == "tool":
        call_id = ids.of_result(message.get("tool_call_id"), as_text(message.get("tool_name")))
        result = Result(call_id, text, attachments=images)
        return spelling.imported_turn("tool", [result], "ollama", message, extras)
    thought = as_text(message.get("thinking"))
    parts: list[Part] = [Reasoning(thought), Text(text)] if thought else [*images, Text(text)]
    for entry in as_objects(message.get("tool_calls")):
        function = as_object(entry.get("function"))
        name, arguments = as_text(function.get("name")), arguments_text(function.get("arguments"))
        parts.append(Call(ids.of_call(entry.get("id"), name), name, arguments or "{}"))
    return spelling.imported_turn(spelling.read_role(message.get("role")), parts, "ollama", message, extras)


def name_extras(message: dict[str, Any]) -> list[str]:
    are_attached = spelling.read_role(message.get("role")) == "user" and attachments.read(message.get("images"))
    return [name for name in (("thinking",) if are_attached else ("thinking", "images")) if message.get(name)]
