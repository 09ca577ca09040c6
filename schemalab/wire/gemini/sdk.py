"""What google-genai and @google/genai send for `generate_content`, and for the first message of a chat."""

import re
from itertools import groupby
from typing import Any

from schemalab import providers
from schemalab.schema.openapi_subset import camel_case
from schemalab.wire.gemini import sdk_schemas
from schemalab.wire.sdk.calls import Invocation, Outgoing, Schemas, SdkCalls, is_type
from schemalab.wire.sdk.values import Gap, Key, each_of, move, renamed, spread

_BESIDE_CONTENTS = (
    "systemInstruction",
    "safetySettings",
    "tools",
    "toolConfig",
    "labels",
    "cachedContent",
    "serviceTier",
    "modelArmorConfig",
    "continuationToken",
    "store",
    "cacheControl",
)
_VERTEX_CLIENT = "GoogleGenAIVertex"
_NOT_SENT = ("automaticFunctionCalling", "automaticContinuation", "abortSignal", "shouldReturnHttpResponse")


def _outgoing(call: Invocation, schemas: Schemas) -> Outgoing:
    settings, options = call.settings, call.options("message", "config")
    config = _camel(spread(options.get("config") or settings.get("config")))
    http = _camel(spread(settings.get("http_options"))) | _camel(spread(config.pop("httpOptions", None)))
    body: dict[str, Any] = {key: None for key in (*options, *config) if isinstance(key, Gap)}
    move(options, "message" if "message" in options else "contents", body, "contents")
    if "contents" in body:
        history = each_of(settings.get("history") or [], _content)
        earlier = history if isinstance(history, list) else [Gap(history, history.span)] if is_type(history) else []
        body["contents"] = earlier + _contents(body["contents"])
    generation = _generation(config, body, call, schemas)
    if "config" in options or call.name.startswith("send"):
        body[renamed(next((key for key in options if key == "config"), ""), "generationConfig")] = generation
    body |= spread(http.get("extraBody"))
    model = str(options.get("model") or settings.get("model") or "$MODEL").rpartition("/")[2]
    is_streamed = call.name.lower().endswith("stream")
    path = f"/models/{model}:{'streamGenerateContent' if is_streamed else 'generateContent'}"
    query = {"alt": "sse"} if is_streamed else {}
    return Outgoing(_base_url(settings, http, call.is_python), path, body, spread(http.get("headers")), query)


def _is_vertex(settings: dict[str, Any]) -> bool:
    return bool(settings.get("vertexai") or settings.get("enterprise"))


def _base_url(settings: dict[str, Any], http: dict[str, Any], is_python: bool) -> str:
    version, root = http.get("apiVersion") or settings.get("api_version"), str(http.get("baseUrl") or "").rstrip("/")
    if not _is_vertex(settings):
        return f"{root or providers.sdk_address('GoogleGenAI')}/{version or ('v1' if is_python else 'v1beta')}"
    project, location = settings.get("project"), settings.get("location") or "global"
    root = root or providers.sdk_address(_VERTEX_CLIENT, str(location))
    place = f"/projects/{project}/locations/{location}" if project else ""
    return f"{root}/{version or 'v1'}{place}/publishers/google"


def _generation(config: dict[str, Any], body: dict[str, Any], call: Invocation, schemas: Schemas) -> dict[str, Any]:
    """The config less what stands beside the contents, which goes into the body."""
    is_python, provider = (
        call.is_python,
        providers.of_sdk_client(_VERTEX_CLIENT).name if _is_vertex(call.settings) else "",
    )
    if "systemInstruction" in config:
        config["systemInstruction"] = _content(config["systemInstruction"])
    if "toolConfig" in config:
        config["toolConfig"] = _camel(config["toolConfig"], "functionCallingConfig")
    if "tools" in config:
        tools = each_of(config["tools"], lambda tool: _tool(tool, is_python, schemas))
        config["tools"] = _merged(tools) if is_python and isinstance(tools, list) else tools
    if is_python and (schema := config.get("responseSchema")):
        config["responseSchema"] = schemas.sent(sdk_schemas.in_json_spelling(schema), provider=provider)
        if is_type(schema) and schema.path.endswith("[]") and isinstance(config["responseSchema"], dict):
            config["responseSchema"]["title"] = "Placeholder"  # a `list[...]` is sent as the field of that name
    elif not is_python:
        sdk_schemas.place_script_schema(config, "responseSchema", "responseJsonSchema")
    for name in _BESIDE_CONTENTS:
        move(config, name, body, name)
    return {key: value for key, value in config.items() if key not in _NOT_SENT}


def _camel(holder: Any, *inner: str) -> Any:
    """With the API's names for its fields, and for those of the objects under `inner`. Null is not sent."""
    if not isinstance(holder, dict):
        return holder
    fields = sdk_schemas.with_names(holder, camel_case)
    fields.update({name: _camel(fields[name]) for name in inner if name in fields})
    return fields


def _contents(given: Any) -> list[Any]:
    """Parts that stand in a row become one turn."""
    turns: list[Any] = []
    for role, run in groupby(given if isinstance(given, list) else [given], _role_of_part):
        members = list(run)
        turns += [{"parts": each_of(members, _part), "role": role}] if role else each_of(members, _member)
    return turns


def _role_of_part(member: Any) -> str:
    """Empty for a whole turn, and for what may be one."""
    if isinstance(member, dict):
        is_turn = "parts" in member or "role" in member or any(isinstance(key, Gap) for key in member)
        return "" if is_turn else "model" if "functionCall" in _camel(member) else "user"
    return "" if isinstance(member, list | Gap) or _is_earlier_turn(member) else "user"


def _is_earlier_turn(member: Any) -> bool:
    return is_type(member) and bool(re.search(r"\.content$", member.path))


def _member(member: Any) -> Any:
    return member if _is_earlier_turn(member) else _content(member)


def _content(given: Any) -> Any:
    if isinstance(given, dict) and not _role_of_part(given):
        turn = _camel(given)
        turn.update({"parts": each_of(turn["parts"], _part)} if "parts" in turn else {})
        return turn
    return {"parts": each_of(given if isinstance(given, list) else [given], _part), "role": "user"}


def _part(given: Any) -> Any:
    return {"text": given} if isinstance(given, str) else _camel(given)


def _tool(tool: Any, is_python: bool, schemas: Schemas) -> Any:
    if signature := schemas.signature(tool):
        return {"functionDeclarations": [sdk_schemas.declaration_of(signature)]}
    if isinstance(tool := _camel(tool), dict) and "functionDeclarations" in tool:
        declare = sdk_schemas.python_declaration if is_python else sdk_schemas.script_declaration
        tool["functionDeclarations"] = each_of(tool["functionDeclarations"], declare)
    return tool


def _merged(tools: list[Any]) -> list[Any]:
    """Python's SDK gathers every declaration in one last tool."""
    others: list[Any] = []
    gathered: dict[str, list[Any]] = {}
    for tool in tools:
        if isinstance(tool, dict) and isinstance(tool.get("functionDeclarations"), list):
            key = next(each for each in tool if each == "functionDeclarations")
            gathered.setdefault(key, []).extend(tool.pop(key))
        others += [tool] * (tool != {})
    return [*others, gathered] if gathered else others


def _part_from(field: str) -> Any:
    return lambda call, _: {Key(field, call.span): call.options()}


def _turn_by(role: str) -> Any:
    return lambda call, _: _content(call.argument(0, "parts")) | {"role": role}


CALLS = SdkCalls(
    maker="gemini",
    methods=r"models\.generate_?[cC]ontent(?:_stream|Stream)?|chats\.create\(\)\.send_?[mM]essage(?:_stream|Stream)?",
    fields=("contents", "model", "message"),
    outgoing=_outgoing,
    functions={
        "Part.from_text": lambda call, _: {"text": call.argument(0, "text")},
        "Part.from_uri": _part_from("fileData"),
        "Part.from_bytes": _part_from("inlineData"),
        "Part.from_function_call": _part_from("functionCall"),
        "Part.from_function_response": _part_from("functionResponse"),
        "createPartFromText": lambda call, _: {"text": call.argument(0)},
        "createPartFromUri": lambda call, _: {"fileData": {"fileUri": call.argument(0), "mimeType": call.argument(1)}},
        **dict.fromkeys(("UserContent", "createUserContent"), _turn_by("user")),
        **dict.fromkeys(("ModelContent", "createModelContent"), _turn_by("model")),
    },
    types=r"(?:google\.)?(?:genai\.)?types\.|@google/genai\.(?!GoogleGenAI)|Type\.",
)
