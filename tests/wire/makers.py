"""The makers' own checks of a request. Each raises where it would be refused."""

import base64
import json
from collections.abc import Iterable
from functools import cache

from schemalab import wire


def check_gemini(request):
    from google.genai import types

    checks = {
        "contents": types.Content,
        "systemInstruction": types.Content,
        "tools": types.Tool,
        "toolConfig": types.ToolConfig,
        "generationConfig": types.GenerationConfig,
    }
    for name, value in request.body.items():
        for item in value if name in ("contents", "tools") else [value]:
            checks[name].model_validate_json(json.dumps(item))  # they forbid unknown fields


@cache
def _bedrock():
    import botocore.session

    return botocore.session.get_session().get_service_model("bedrock-runtime")


def check_converse(request):
    from botocore.validate import validate_parameters

    operation = _bedrock().operation_model("ConverseStream" if request.url_stream else "Converse")
    validate_parameters({"modelId": request.url_model, **request.body}, operation.input_shape)
    assert wire.path_of(request) == operation.http["requestUri"].format(modelId=request.url_model)


def check_ollama(request):
    from ollama._types import ChatRequest, Image, Message, Options

    ChatRequest.model_validate(request.body)
    # Its types pass over unknown fields, and its messages may be any mapping.
    assert not (unknown := request.body.keys() - ChatRequest.model_fields.keys()), unknown
    assert request.body.get("options", {}).keys() <= Options.model_fields.keys()
    for message in request.body["messages"]:
        images = [Image(value=base64.b64decode(data, validate=True)) for data in message.get("images", ())]
        spelt = Message.model_validate(message | {"images": images}).model_dump()["images"]
        assert spelt == message.get("images", [])
        assert message.keys() - {"tool_call_id"} <= Message.model_fields.keys()  # the server has that one too


def _check_typed_dict(body, kind):
    """Pydantic passes over unknown keys, and checks an `Iterable` only as it is read. So all must come back."""
    import pydantic

    def plain(value):
        if isinstance(value, dict):
            return {name: plain(member) for name, member in value.items()}
        return [*map(plain, value)] if isinstance(value, Iterable) and not isinstance(value, str) else value

    adapter = _ADAPTERS[kind] = _ADAPTERS.get(kind) or pydantic.TypeAdapter(kind)
    assert plain(adapter.validate_python(body)) == body


def check_chat(request):
    from openai.types.chat import ChatCompletionMessageParam

    for message in request.body["messages"]:
        _check_typed_dict(message, ChatCompletionMessageParam)


def check_responses(request):
    from openai.types.responses import ResponseInputItemParam

    for item in request.body["input"]:
        _check_typed_dict(item, ResponseInputItemParam)


def check_messages(request):
    from anthropic import types

    blocks = {
        "text": types.TextBlockParam,
        "image": types.ImageBlockParam,
        "document": types.DocumentBlockParam,
        "tool_use": types.ToolUseBlockParam,
        "tool_result": types.ToolResultBlockParam,
    }
    for message in request.body["messages"]:
        assert message.keys() == {"role", "content"}
        for block in [] if isinstance(message["content"], str) else message["content"]:
            _check_typed_dict(block, blocks[block["type"]])


_ADAPTERS = {}
TURN_CHECKS = {"chat": check_chat, "responses": check_responses, "messages": check_messages}
CHECKS = {"gemini": check_gemini, "converse": check_converse, "ollama": check_ollama}
