import re
from copy import copy
from hashlib import sha256
from typing import Any

from schemalab.conversation.task import Output, Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call, Part, Reasoning, Result, Text, Turn, joined_blocks
from schemalab.text import jsontext
from schemalab.wire import spelling
from schemalab.wire.attachments import as_turn, read_attached, said
from schemalab.wire.converse import attachments
from schemalab.wire.converse.layout import DETAILS_STEPS, ConverseLayout
from schemalab.wire.shapes import (
    arguments_text,
    as_object,
    as_objects,
    as_text,
    content_text,
    placed,
    prompt_text,
    without_none,
)

_OWN_FIELDS = {"modelId", "inferenceConfig", "toolConfig", "outputConfig", "additionalModelRequestFields"}
_OWN_BLOCKS = {"text", "image", "document", "toolUse", "toolResult", "reasoningContent", "cachePoint"}


def write(task: Task, writing: spelling.Writing) -> dict[str, Any]:
    system, settings = writing.system_text(task.turns), task.settings
    tools = {
        "tools": [_tool(tool) for tool in task.tools] or None,
        "toolChoice": _choice(task, writing),
    }
    return without_none(
        {
            "system": [{"text": system}] if system else None,
            "messages": _messages(task.turns, writing),
            **placed(ConverseLayout.output_place, _output(task.output, writing)),
            "toolConfig": without_none(tools) or None,
            "inferenceConfig": without_none({"temperature": settings.temperature, "maxTokens": settings.max_tokens})
            or None,
        }
    )


def _messages(turns: tuple[Turn, ...], writing: spelling.Writing) -> list[Any]:
    """Roles must alternate, so a turn of ours joins the message before it if that has its role."""
    messages: list[Any] = []
    natives = (turn.native for turn in turns if turn.native and writing.is_origin_of(turn.native))
    attached = attachments.Blocks([item for native in natives for item in native.items])
    for turn in turns:
        role = "assistant" if turn.role == "assistant" else "user"
        if not writing.stays_in_place(turn):
            continue
        if (native := writing.native_items(turn)) is not None:
            messages += [item | {"content": copy(item["content"])} if "content" in item else item for item in native]
        elif blocks := _blocks(turn, attached, writing):
            last = messages[-1] if messages else {}
            if last.get("role") == role and isinstance(last.get("content"), list):
                last["content"] += blocks
            else:
                messages.append({"role": role, "content": blocks})
    return messages


def _blocks(turn: Turn, attached: attachments.Blocks, writing: spelling.Writing) -> list[Any]:
    results = [
        {
            "toolUseId": _call_id(result.call_id, writing),
            "content": _content(as_turn(result.content, result.attachments), attached),
        }
        | ({"status": "error"} if result.failed else {})
        for result in turn.results
    ]
    calls = [
        {"toolUseId": _call_id(call.id, writing), "name": call.name, "input": writing.arguments_object(call)}
        for call in turn.calls
    ]
    own = _content(turn, attached) if turn.text.strip() or turn.attachments or turn.role == "user" else []
    if not turn.text.strip() and not all(each.is_image for each in turn.attachments):
        writing.notes.append("converse takes a document only beside some text, so type a prompt for it.")
    return [*({"toolResult": result} for result in results), *own, *({"toolUse": call} for call in calls)]


def _content(turn: Turn, attached: attachments.Blocks) -> list[Any]:
    return said(turn, lambda text: {"text": text}, attached.write) if turn.attachments else [{"text": turn.text}]


def _call_id(call_id: str, writing: spelling.Writing) -> str:
    if re.fullmatch(r"[a-zA-Z0-9_.:-]{1,64}", call_id):
        return call_id
    writing.notes.append("Call ids that converse would refuse, for their length or their characters, are replaced.")
    return f"call_{sha256(call_id.encode(errors='replace')).hexdigest()[:24]}"


def _output(output: Output, writing: spelling.Writing) -> dict[str, Any] | None:
    if output.mode == "json_object":
        writing.notes.append(
            "converse has no JSON object mode, so nothing is sent for it: only the prompt asks for JSON."
        )
    if output.mode != "json_schema":
        return None
    writing.notes.append("converse takes the schema as JSON text in outputConfig.textFormat, which is always strict.")
    definition = {"name": output.name, "schema": jsontext.compact(output.schema)}
    return {"type": "json_schema", **placed(DETAILS_STEPS, definition)}


def _tool(tool: Tool) -> Any:
    if tool.written and (tool.spelling == "converse" or tool.built_in):
        return tool.written
    schema = {"type": "object", "properties": {}} if tool.parameters is None else tool.parameters
    fields = {"name": tool.name, "description": tool.description or None, "inputSchema": {"json": schema}}
    return {"toolSpec": without_none(fields | {"strict": tool.strict})}


def _choice(task: Task, writing: spelling.Writing) -> Any:
    if (choice := task.tool_choice) is None:
        return None
    if choice.kind == "none" or not task.tools:
        writing.left_behind.append('the tool choice (converse has no "none", and no choice without tools)')
        return None
    if choice.kind == "named":
        return {"tool": {"name": choice.name}}
    return {"any" if choice.kind == "required" else "auto": {}}


def resemblance(body: dict[str, Any]) -> float:
    """Its content blocks have no `type`: each is named by its one key."""
    blocks = [block for message in as_objects(body.get("messages")) for block in as_objects(message.get("content"))]
    is_untyped = blocks and all(len(block) == 1 and block.keys() <= _OWN_BLOCKS for block in blocks)
    has_own_field = body.keys() & _OWN_FIELDS and "contents" not in body
    return spelling.UNMISTAKABLE if has_own_field or (is_untyped and "model" not in body) else 0


def read(body: dict[str, Any]) -> Task:
    system = [Turn.say("system", text)] if (text := prompt_text(body.get("system"))) else []
    layout = ConverseLayout.of(body, "converse")
    return Task(
        turns=(*system, *map(_turn, as_objects(body.get("messages")))),
        output=layout.output,
        tools=tuple(layout.tools),
        tool_choice=layout.choice,
        settings=spelling.read_settings(as_object(body.get("inferenceConfig")), "maxTokens"),
    )


def _turn(message: dict[str, Any]) -> Turn:
    content = message.get("content")
    parts = [Text(content)] if isinstance(content, str) else [read_block(block) for block in as_objects(content)]
    role = spelling.read_role(message.get("role"))
    if role == "user" and any(isinstance(part, Result) for part in parts):
        role = "tool"
    return spelling.imported_turn(role, parts, "converse", message, name_extras(message))


def is_own_call(tool_use: dict[str, Any]) -> bool:
    """As opposed to the call of a tool that Bedrock runs."""
    return bool(tool_use) and tool_use.get("type") != "server_tool_use"


def read_block(block: dict[str, Any]) -> Part:
    if is_own_call(call := as_object(block.get("toolUse"))):
        return Call(as_text(call.get("toolUseId")), as_text(call.get("name")), arguments_text(call.get("input", {})))
    if result := as_object(block.get("toolResult")):
        pieces = (arguments_text(piece.get("text", piece.get("json"))) for piece in as_objects(result.get("content")))
        text, attached = joined_blocks(pieces), read_attached(result.get("content"), attachments.read)
        return Result(as_text(result.get("toolUseId")), text, result.get("status") == "error", attached)
    if attachment := attachments.read(block):
        return attachment
    if reasoning := as_object(block.get("reasoningContent")):
        return Reasoning(as_text(as_object(reasoning.get("reasoningText")).get("text")))
    return Text(as_text(block.get("text")) or content_text(as_object(block.get("citationsContent")).get("content")))


def name_extras(message: dict[str, Any]) -> list[str]:
    names = []
    for block in attachments.blocks_in([message]):
        if spelling.read_role(message.get("role")) == "user" and attachments.read(block):
            names += attachments.other_fields(block)
        else:
            kinds = (kind for kind in block if kind not in ("text", "json", "toolUse", "toolResult"))
            names += ["reasoning" if kind == "reasoningContent" else f"{kind} content" for kind in kinds]
    return names
