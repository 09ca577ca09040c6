"""A request as the simulated model sees it, whatever its format, and the checks that all formats share."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import msgspec

from schemalab.conversation.endpoint import Endpoint
from schemalab.sandbox.catalogue import CONTEXT_TOKENS, MODELS, Model
from schemalab.text import jsontext

CHARACTERS_PER_TOKEN = 4

_FILE_PARTS = ("image_url", "file", "input_image", "input_file", "image", "document")
_Body = TypeVar("_Body")


class Refusal(Exception):
    def __init__(
        self, message: str, status: int = 400, *, code: str | None = None, kind: str = "invalid_request_error"
    ) -> None:
        super().__init__(message)
        self.message, self.status, self.code, self.kind = message, status, code, kind


@dataclass(frozen=True)
class Function:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Turn:
    role: Literal["system", "user", "assistant", "result"]
    text: str = ""
    calls: tuple[Call, ...] = ()
    call_id: str = ""
    failed: bool = False
    files: int = field(default=0, repr=False)  # they cannot be seen, so they must not change the seed


class Format(msgspec.Struct, frozen=True):
    type: str
    name: str | None = None
    strict: bool | None = None
    schema: dict[str, Any] | bool | None = None


@dataclass(frozen=True)
class Request:
    endpoint: Endpoint
    model: Model
    turns: list[Turn]
    functions: list[Function]
    format: Format = field(default_factory=lambda: Format("text"))
    forced: bool | str = False  # True is any function
    token_limit: int | None = None
    temperature: float | None = None
    seed: int | None = None
    stream: bool = False
    body: dict[str, Any] = field(default_factory=dict)


def count_tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def history_tokens(turns: list[Turn]) -> int:
    return sum(4 + count_tokens(turn.text) + sum(count_tokens(call.arguments) for call in turn.calls) for turn in turns)


def count_files(content: Any) -> int:
    """Among the parts of a message, in any of the three formats."""
    return sum(part.type in _FILE_PARTS for part in content) if isinstance(content, list) else 0


def undecodable(cause: object) -> Refusal:
    return Refusal(f"Failed to deserialize the JSON body into the target type: {cause}", 422)


def typed(value: Any, shape: type[_Body]) -> _Body:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise undecodable(error) from None


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise Refusal(f"unknown model: {name}")
    return MODELS[name]


def function(name: str, description: str | None, parameters: dict[str, Any] | None) -> Function:
    return Function(name, description or "", parameters or {"type": "object", "properties": {}})


def forcing(word: str) -> bool:
    if word not in ("auto", "none", "required"):
        raise Refusal(f'tool_choice must be "auto", "none", "required" or a function, not {jsontext.excerpt(word)}')
    return word == "required"


def check(request: Request) -> None:
    _check_format(request.format, request.model)
    _check_functions(request)
    _check_history(request.turns)
    if request.token_limit is not None and request.token_limit < 1:
        raise Refusal("the token limit must be at least 1")
    if request.temperature is not None and not 0 <= request.temperature <= 2:
        raise Refusal("temperature must be between 0 and 2")


def _check_format(wanted: Format, model: Model) -> None:
    if wanted.type == "text":
        return
    if wanted.type not in ("json_object", "json_schema"):
        raise Refusal(f"response_format type must be text, json_object or json_schema, not {wanted.type}")
    if not model.json_object:
        raise Refusal(f"{model.id} does not accept response_format")
    if wanted.type == "json_schema" and not model.json_schema:
        raise Refusal(f"{model.id} does not accept response_format json_schema; use json_object")
    if wanted.type == "json_schema" and wanted.schema is None:
        raise Refusal("response_format json_schema needs a schema")


def _check_functions(request: Request) -> None:
    for index, tool in enumerate(request.functions):
        if not tool.name:
            raise Refusal(f"tools[{index}]: name must not be empty")
        if tool.parameters.get("type", "object") != "object":
            raise Refusal(f"tools[{index}]: the parameters of function '{tool.name}' must have type \"object\"")
    names = [tool.name for tool in request.functions]
    if names and isinstance(request.forced, str) and request.forced not in names:
        raise Refusal(f"tool_choice names '{request.forced}', which is not one of the tools")


def _check_history(turns: list[Turn]) -> None:
    if not turns:
        raise Refusal("the conversation must hold at least one message")
    if (size := history_tokens(turns)) > CONTEXT_TOKENS:
        message = f"the conversation has {size} tokens, but the context window holds {CONTEXT_TOKENS}"
        raise Refusal(message, code="context_length_exceeded")
    waiting: dict[str, None] = {}
    for turn in [*turns, Turn("user")]:
        if turn.role == "result":
            if turn.call_id not in waiting:
                raise Refusal(f"the tool result for '{turn.call_id}' answers no call in the assistant turn before it")
            del waiting[turn.call_id]
        elif waiting:
            raise Refusal(f"each tool call must be followed by its result; none was found for: {', '.join(waiting)}")
        else:
            waiting = dict.fromkeys(call.id for call in turn.calls)
