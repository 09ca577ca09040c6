"""POST /messages."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from schemalab.sandbox import request as asked
from schemalab.sandbox.answer import Answer, Event, deltas, input_tokens, text_deltas
from schemalab.sandbox.request import Call, Refusal, Request, Turn
from schemalab.text import jsontext

_ERROR_KINDS = {"server_error": "api_error"}


class _Part(Struct):
    type: str
    text: str = ""


class _Text(Struct, tag="text"):
    text: str


class _Use(Struct, tag="tool_use"):
    id: str
    name: str
    input: dict[str, Any]


class _Result(Struct, tag="tool_result"):
    tool_use_id: str
    content: str | list[_Part] = ""
    is_error: bool | None = None


class _Thinking(Struct, tag="thinking"):
    thinking: str


class _Redacted(Struct, tag="redacted_thinking"):
    data: str


class _Image(Struct, tag="image"):
    source: dict[str, Any]


class _Document(_Image, tag="document"):
    pass


class _Message(Struct):
    role: Literal["user", "assistant"]
    content: str | list[_Text | _Use | _Result | _Thinking | _Redacted | _Image | _Document]


class _Tool(Struct):
    name: str
    input_schema: dict[str, Any]
    description: str | None = None


class _Choice(Struct):
    type: Literal["auto", "any", "tool", "none"]
    name: str = ""


class _Body(Struct):
    model: str
    max_tokens: int
    messages: list[_Message]
    system: str | list[_Part] | None = None
    tools: list[_Tool] | None = None
    tool_choice: dict[str, Any] | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    stop_sequences: list[str] | None = None
    seed: int | None = None
    stream: bool | None = None


def read(value: Any) -> Request:
    body = asked.typed(value, _Body)
    choice = asked.typed(body.tool_choice, _Choice) if body.tools and body.tool_choice else _Choice("auto")
    turns = [turn for message in body.messages for turn in _turns(message)]
    return Request(
        "messages",
        asked.find_model(body.model),
        [Turn("system", _text(body.system)), *turns] if body.system and turns else turns,
        [asked.function(tool.name, tool.description, tool.input_schema) for tool in body.tools or ()],
        forced=choice.name if choice.type == "tool" else choice.type == "any",
        token_limit=body.max_tokens,
        temperature=body.temperature,
        seed=body.seed,
        stream=bool(body.stream),
    )


def _turns(message: _Message) -> Iterator[Turn]:
    blocks = [_Text(message.content)] if isinstance(message.content, str) else message.content
    text = "\n".join(block.text for block in blocks if isinstance(block, _Text))
    uses = [block for block in blocks if isinstance(block, _Use)]
    results = [block for block in blocks if isinstance(block, _Result)]
    if results if message.role == "assistant" else uses:
        raise Refusal("tool_use blocks belong in assistant messages, and tool_result blocks in user messages")
    for result in results:
        attached = asked.count_files(result.content)
        yield Turn("result", _text(result.content), (), result.tool_use_id, bool(result.is_error), attached)
    files = sum(isinstance(block, _Image) for block in blocks)
    if text or files or not results:
        calls = tuple(Call(use.id, use.name, jsontext.compact(use.input)) for use in uses)
        yield Turn(message.role, text, calls, files=files)


def _text(content: str | list[_Part]) -> str:
    return content if isinstance(content, str) else "\n".join(part.text for part in content if part.text)


def whole(request: Request, answer: Answer) -> Event:
    return {
        "id": answer.id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": request.model.id,
        "content": list(_blocks(answer)),
        "stop_reason": "max_tokens" if answer.hit_limit else "tool_use" if answer.calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": input_tokens(request), "output_tokens": answer.tokens},
    }


def _blocks(answer: Answer) -> Iterator[Event]:
    if answer.reasoning:
        yield {"type": "thinking", "thinking": answer.reasoning, "signature": answer.id("sig_")}
    if answer.text:
        yield {"type": "text", "text": answer.text}
    for call in answer.calls:
        arguments = jsontext.parse_partial(call.arguments)
        arguments = arguments if isinstance(arguments, dict) else {}
        yield {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}


def events(request: Request, answer: Answer) -> Iterator[Event]:
    message = whole(request, answer)
    begun: Event = message | {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 0}}
    yield {"type": "message_start", "message": begun}
    for index, block in enumerate(message["content"]):
        empty = {key: type(block[key])() for key in ("thinking", "signature", "text", "input") if key in block}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for delta in _deltas(request, answer, block):
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}


def _deltas(request: Request, answer: Answer, block: Event) -> Iterator[Event]:
    if block["type"] == "thinking":
        yield from ({"type": "thinking_delta", "thinking": piece} for piece in deltas(block["thinking"]))
        yield {"type": "signature_delta", "signature": block["signature"]}
    elif block["type"] == "text":
        yield from ({"type": "text_delta", "text": piece} for piece in text_deltas(request, block["text"]))
    else:
        arguments = next(call.arguments for call in answer.calls if call.id == block["id"])
        yield {"type": "input_json_delta", "partial_json": arguments}


def error(refusal: Refusal) -> Event:
    cause = {"type": _ERROR_KINDS.get(refusal.kind, refusal.kind), "message": refusal.message}
    return {"type": "error", "error": cause | {"code": refusal.code} if refusal.code else cause}


def interruption(refusal: Refusal, sent: list[Event]) -> list[Event]:
    return [error(refusal)]
