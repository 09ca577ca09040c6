from typing import Any

from schemalab.conversation.task import Output, Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Turn
from schemalab.schema.openapi_subset import snake_case
from schemalab.text import jsontext, pointer
from schemalab.wire import spelling
from schemalab.wire.gemini import contents
from schemalab.wire.gemini.layout import JSON, OUTPUT_FIELDS, GeminiLayout
from schemalab.wire.gemini.names import field, listed, name_in
from schemalab.wire.shapes import as_object, as_text, prompt_text, without_none

_MODES = {"auto": "AUTO", "required": "ANY", "named": "ANY", "none": "NONE"}


def write(task: Task, writing: spelling.Writing) -> dict[str, Any]:
    imported = GeminiLayout.of(
        task.imported.body if task.imported and task.imported.endpoint == "gemini" else {}, "gemini"
    )
    system = writing.system_text(task.turns)
    body = {
        "systemInstruction": {"parts": [{"text": system}]} if system else None,
        "contents": contents.write(task.turns, writing),
        "tools": _tools(task.tools, writing) or None,
        "toolConfig": task.tool_choice and {"functionCallingConfig": _choice(task.tool_choice, imported)},
        "generationConfig": without_none(
            {
                **_output_fields(task.output, imported, writing),
                "temperature": task.settings.temperature,
                "maxOutputTokens": task.settings.max_tokens,
            }
        )
        or None,
    }
    return _spelt_like(without_none(body), task.settings.extra | imported.body)


def _spelt_like(body: dict[str, Any], example: dict[str, Any]) -> dict[str, Any]:
    """So that no field stands twice, once under each of its names."""
    spelt = {}
    for name, value in body.items():
        if name.endswith("Config"):
            value = {name_in(field(example, name), inner): setting for inner, setting in value.items()}
        spelt[name_in(example, name)] = value
    return spelt


def _output_fields(output: Output, imported: GeminiLayout, writing: spelling.Writing) -> dict[str, Any]:
    """An imported schema keeps its field and its dialect until it is edited."""
    config, as_read = imported.get("/generationConfig"), _read_output(imported)
    if jsontext.compact([output.mode, output.schema]) == jsontext.compact([as_read.mode, as_read.schema]):
        return {name: field(config, name) for name in OUTPUT_FIELDS}
    if output.mode != "json_schema":
        return {"responseMimeType": JSON} if output.mode == "json_object" else {}
    if output.dialect == "openapi":
        return {"responseMimeType": JSON, "responseSchema": output.schema}
    writing.notes.append("gemini takes JSON Schema in responseJsonSchema, which has no name and no strict.")
    if field(config, "responseSchema") is not None:
        writing.notes.append("The edited schema is JSON Schema, so it replaces the imported responseSchema.")
    return {"responseMimeType": JSON, pointer.last(GeminiLayout.output_place): output.schema}


def _tools(tools: tuple[Tool, ...], writing: spelling.Writing) -> list[Any]:
    declarations = [_declaration(tool, writing) for tool in tools if not tool.built_in]
    built_in = [tool.written for tool in tools if tool.built_in]
    return [{"functionDeclarations": declarations}, *built_in] if declarations else built_in


def _declaration(tool: Tool, writing: spelling.Writing) -> Any:
    if tool.written and tool.spelling == "gemini":
        return tool.written
    if tool.strict:
        writing.notes.append("gemini has no strict on a tool, so it is not sent.")
    return without_none({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters})


def _choice(choice: ToolChoice, imported: GeminiLayout) -> Any:
    if choice == imported.choice:
        return imported.get(imported.choice_place)
    return {"mode": _MODES[choice.kind]} | ({"allowedFunctionNames": [choice.name]} if choice.kind == "named" else {})


def resemblance(body: dict[str, Any]) -> float:
    has_own_field = any(field(body, name) is not None for name in ("contents", "generationConfig", "systemInstruction"))
    return spelling.UNMISTAKABLE if has_own_field and ("contents" in body or "messages" not in body) else 0


def read(body: dict[str, Any]) -> Task:
    layout = GeminiLayout.of(body, "gemini")
    instruction = field(body, "systemInstruction")
    text = as_text(instruction) or prompt_text(listed(field(instruction, "parts")))
    config = {snake_case(name): value for name, value in as_object(field(body, "generationConfig")).items()}
    return Task(
        turns=(*([Turn.say("system", text)] if text else []), *contents.read(body.get("contents"))),
        output=_read_output(layout),
        tools=tuple(layout.tools),
        tool_choice=layout.choice,
        settings=spelling.read_settings(config, "max_output_tokens"),
    )


def _read_output(layout: GeminiLayout) -> Output:
    is_bare_word = layout.get("/generationConfig/responseMimeType") == "text/x.enum"  # which is not JSON
    return Output() if is_bare_word else layout.output
