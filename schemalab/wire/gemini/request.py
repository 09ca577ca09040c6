from typing import Any

from schemalab.conversation.task import Output, Task, ToolChoice
from schemalab.conversation.tools import Tool, read_tool_list
from schemalab.conversation.turns import Turn
from schemalab.schema.openapi_subset import as_json_schema, snake_case
from schemalab.text import jsontext
from schemalab.wire import spelling
from schemalab.wire.gemini import contents
from schemalab.wire.gemini.names import field, listed, name_in
from schemalab.wire.shapes import as_object, as_text, content_text, without_none

_OUTPUT_FIELDS = ("responseMimeType", "responseSchema", "responseJsonSchema", "responseFormat")
_MODES = {"auto": "AUTO", "required": "ANY", "named": "ANY", "none": "NONE"}


def write(task: Task, writing: spelling.Writing) -> dict[str, Any]:
    imported = task.imported.body if task.imported and task.imported.endpoint == "gemini" else {}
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
    return _spelt_like(without_none(body), task.settings.extra | imported)


def _spelt_like(body: dict[str, Any], example: dict[str, Any]) -> dict[str, Any]:
    """So that no field stands twice, once under each of its names."""
    spelt = {}
    for name, value in body.items():
        if name.endswith("Config"):
            value = {name_in(field(example, name), inner): setting for inner, setting in value.items()}
        spelt[name_in(example, name)] = value
    return spelt


def _output_fields(output: Output, imported: dict[str, Any], writing: spelling.Writing) -> dict[str, Any]:
    """An imported schema keeps its field and its dialect until it is edited."""
    config, as_read = field(imported, "generationConfig"), _read_output(imported)
    if jsontext.compact([output.mode, output.schema]) == jsontext.compact([as_read.mode, as_read.schema]):
        return {name: field(config, name) for name in _OUTPUT_FIELDS}
    if output.mode != "json_schema":
        return {"responseMimeType": "application/json"} if output.mode == "json_object" else {}
    writing.notes.append("gemini takes JSON Schema in responseJsonSchema, which has no name and no strict.")
    if field(config, "responseSchema") is not None:
        writing.notes.append("The edited schema is JSON Schema, so it replaces the imported responseSchema.")
    return {"responseMimeType": "application/json", "responseJsonSchema": output.schema}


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


def _choice(choice: ToolChoice, imported: dict[str, Any]) -> Any:
    config = field(field(imported, "toolConfig"), "functionCallingConfig")
    if choice == _read_choice(config):
        return config
    return {"mode": _MODES[choice.kind]} | ({"allowedFunctionNames": [choice.name]} if choice.kind == "named" else {})


def resemblance(body: dict[str, Any]) -> float:
    has_own_field = any(field(body, name) is not None for name in ("contents", "generationConfig", "systemInstruction"))
    return spelling.UNMISTAKABLE if has_own_field and ("contents" in body or "messages" not in body) else 0


def read(body: dict[str, Any]) -> Task:
    instruction = field(body, "systemInstruction")
    text = as_text(instruction) or content_text(listed(field(instruction, "parts")))
    config = {snake_case(name): value for name, value in as_object(field(body, "generationConfig")).items()}
    return Task(
        turns=(*([Turn.say("system", text)] if text else []), *contents.read(body.get("contents"))),
        output=_read_output(body),
        tools=read_tool_list(body.get("tools"), "/tools"),
        tool_choice=_read_choice(field(field(body, "toolConfig"), "functionCallingConfig")),
        settings=spelling.read_settings(config, "max_output_tokens"),
    )


def _read_output(body: dict[str, Any]) -> Output:
    config, at = field(body, "generationConfig"), f"/{name_in(body, 'generationConfig')}"
    media_type = field(config, "responseMimeType")
    if media_type == "text/x.enum":  # the answer is a bare word, not JSON
        return Output()
    for name in ("responseJsonSchema", "responseSchema"):
        if (schema := field(config, name)) is not None:
            schema = as_json_schema(schema) if name == "responseSchema" else schema
            return Output("json_schema", schema, schema_pointer=f"{at}/{name_in(config, name)}")
    formats, at = field(config, "responseFormat"), f"{at}/{name_in(config, 'responseFormat')}"
    for index, entry in enumerate(listed(formats)):
        text = as_object(entry.get("text"))
        if "schema" in text:
            place = f"{at}/{index}" if isinstance(formats, list) else at
            return Output("json_schema", text["schema"], schema_pointer=f"{place}/text/schema")
        media_type = field(text, "mimeType") or media_type
    return Output("json_object" if media_type in ("application/json", "APPLICATION_JSON") else "text")


def _read_choice(config: Any) -> ToolChoice | None:
    mode, allowed = as_text(field(config, "mode")).lower(), field(config, "allowedFunctionNames")
    if mode == "any" and isinstance(allowed, list) and len(allowed) == 1:
        return ToolChoice("named", as_text(allowed[0]))
    return spelling.read_choice("auto" if mode == "validated" else mode)
