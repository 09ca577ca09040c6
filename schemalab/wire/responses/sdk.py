"""What the openai SDKs send for `responses`."""

from typing import Any

from schemalab.wire.chat.sdk import RAW, ModelTool, client_call, strict_format, zod_format, zod_function
from schemalab.wire.sdk.calls import Invocation, Outgoing, Schemas, SdkCalls, is_type
from schemalab.wire.sdk.values import each_of, move, spread


def _outgoing(call: Invocation, schemas: Schemas) -> Outgoing:
    outgoing = client_call(call, "/responses")
    body = outgoing.body
    if not call.is_python or call.name == "create":
        return outgoing
    if is_type(body.get("text_format")):
        details = strict_format(body["text_format"], schemas)
        body["text_format"] = details if is_type(details) else {"type": "json_schema", **details}
        body["text"] = spread(body.get("text"))
        move(body, "text_format", body["text"], "format")
    if "tools" in body:
        body["tools"] = each_of(body["tools"], _flattened)
    return outgoing


def _flattened(tool: Any) -> Any:
    return {"type": "function", "description": None, **tool["function"]} if isinstance(tool, ModelTool) else tool


CALLS = SdkCalls(
    maker="openai",
    methods=rf"responses\.{RAW}(?:create|parse|stream)",
    fields=("model", "input", "prompt"),
    outgoing=_outgoing,
    functions={
        "zodTextFormat": lambda call, schemas: {"type": "json_schema", **zod_format(call, schemas)},
        "zodResponsesFunction": lambda call, schemas: {"type": "function", **zod_function(call, schemas)},
    },
)
