"""What the ollama SDKs send for `chat`. Python's passes it all through types that keep only the fields they know."""

import re
from typing import Any

from schemalab.schema.walk import declared_types
from schemalab.wire.sdk.calls import Invocation, Outgoing, Schemas, SdkCalls, Signature
from schemalab.wire.sdk.values import Gap, Placeholder, each_of, rebuilt, spread

_MESSAGE = ("role", "content", "thinking", "images", "tool_name", "tool_calls")


def _outgoing(call: Invocation, schemas: Schemas) -> Outgoing:
    body = call.options("model", "messages")
    body.setdefault("stream", False)
    if call.is_python:
        body = {key: value for key, value in body.items() if value is not None or isinstance(key, Gap)}
        body["messages"] = each_of(body.get("messages", []), _message)
        body["tools"] = each_of(body.get("tools", []), lambda tool: _tool(tool, schemas))
    return Outgoing(_address(call.base_url("host")), "/api/chat", body, spread(call.settings.get("headers")))


def _address(host: str) -> str:
    if re.fullmatch(r"[\w.-]+(:\d+)?", host):
        return f"http://{host}" if ":" in host else f"http://{host}:11434"
    return host.removesuffix("/v1")


def _only(holder: Any, *names: str) -> Any:
    if not isinstance(holder, dict):
        return holder
    kept = (
        (key, value) for key, value in holder.items() if isinstance(key, Gap) or (key in names and value is not None)
    )
    return rebuilt(holder, kept)


def _message(message: Any) -> Any:
    if not isinstance(message, dict):
        return message
    sent = _only(rebuilt(message, ((key, value or None) for key, value in message.items())), *_MESSAGE)
    if "tool_calls" in sent:
        sent["tool_calls"] = each_of(sent["tool_calls"], lambda call: _only(call, "function"))
    if "images" in sent:  # a path is replaced by its file
        sent["images"] = Placeholder("${images}", sent.span) if hasattr(sent, "span") else sent["images"]
    return sent


def _tool(tool: Any, schemas: Schemas) -> Any:
    if signature := schemas.signature(tool):
        return {"type": "function", "function": _function(signature)}
    if not isinstance(sent := _only(tool, "type", "function"), dict):
        return sent
    sent.setdefault("type", "function")
    if isinstance(function := _only(sent.get("function"), "name", "description", "parameters"), dict):
        sent["function"] = function
        if isinstance(function.get("parameters"), dict):
            function["parameters"] = schemas.sent(function["parameters"], "tool")
    return sent


def _function(signature: Signature) -> dict[str, Any]:
    """A default does not make a parameter optional here; only `None` in its type does."""
    properties: dict[str, Any] = {}
    required = []
    for name, schema in signature.parameters.items():
        branches = schema.get("anyOf", [schema]) if isinstance(schema, dict) else [{}]
        types = dict.fromkeys(next(iter(declared_types(branch)), "string") for branch in branches)
        required += [name] * ("null" not in types)
        spelt = ", ".join(each for each in types if each != "null")
        properties[name] = {"type": spelt, "description": signature.descriptions.get(name, "")}
    parameters = {"type": "object", **({"required": required} if properties else {}), "properties": properties}
    return {"name": signature.name, "description": signature.summary, "parameters": parameters}


CALLS = SdkCalls(
    maker="ollama",
    methods=r"[oO]llama\b.*\bchat|^(?:[\w.]*\.|(?:Async)?Client\(\)\.)?chat",
    fields=("model", "messages"),
    outgoing=_outgoing,
    types=r"ollama\.(?:_types\.)?(?:Message|Tool|Options)\b",
)
