"""POST /chat/completions."""

import time
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct, structs

from schemalab.sandbox import request as asked
from schemalab.sandbox.answer import Answer, Event, deltas, input_tokens, text_deltas
from schemalab.sandbox.request import Call, Format, Refusal, Request, Turn


class _Part(Struct):
    type: str
    text: str = ""


class _Invocation(Struct):
    name: str
    arguments: str


class _Call(Struct):
    id: str
    function: _Invocation


class _Message(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[_Part] | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None


class _Function(Struct):
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class _Tool(Struct):
    type: Literal["function"]
    function: _Function


class _Schema(Struct):
    name: str | None = None
    strict: bool | None = None
    schema: dict[str, Any] | bool | None = None


class _Format(Struct):
    type: str
    json_schema: _Schema | None = None


class _Body(Struct):
    model: str
    messages: list[_Message]
    tools: list[_Tool] | None = None
    tool_choice: str | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    response_format: _Format | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    n: int | None = None
    stop: str | list[str] | None = None
    seed: int | None = None
    user: str | None = None
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None


def read(value: Any) -> Request:
    body = asked.typed(value, _Body)
    wanted = body.response_format or _Format("text")
    functions = [tool.function for tool in body.tools or ()]
    return Request(
        "chat",
        asked.find_model(body.model),
        [_turn(message) for message in body.messages],
        [asked.function(tool.name, tool.description, tool.parameters) for tool in functions],
        Format(wanted.type, **structs.asdict(wanted.json_schema or _Schema())),
        forced=_forced(body.tool_choice) if functions else False,
        token_limit=body.max_tokens if body.max_completion_tokens is None else body.max_completion_tokens,
        temperature=body.temperature,
        seed=body.seed,
        stream=bool(body.stream),
    )


def _forced(choice: str | dict[str, Any] | None) -> bool | str:
    return asked.typed(choice, _Tool).function.name if isinstance(choice, dict) else asked.forcing(choice or "auto")


def _turn(message: _Message) -> Turn:
    content = message.content or ""
    text = content if isinstance(content, str) else "\n".join(part.text for part in content if part.text)
    if message.role == "tool":
        if message.tool_call_id is None:
            raise Refusal("a message with role 'tool' needs a tool_call_id")
        return Turn("result", text, call_id=message.tool_call_id)
    if message.role == "assistant":
        calls = message.tool_calls or ()
        return Turn("assistant", text, tuple(Call(c.id, c.function.name, c.function.arguments) for c in calls))
    return Turn("user" if message.role == "user" else "system", text, files=asked.count_files(content))


def whole(request: Request, answer: Answer) -> Event:
    message: Event = {
        "role": "assistant",
        "content": answer.text or (None if answer.calls else ""),
        "reasoning_content": answer.reasoning or None,
    }
    if answer.calls:
        message["tool_calls"] = [_call(call) for call in answer.calls]
    finish = "length" if answer.admits_limit else _finish(answer)  # O8
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return _envelope(request, answer, "chat.completion") | {"choices": [choice], "usage": _usage(request, answer)}


def events(request: Request, answer: Answer) -> Iterator[Event]:
    envelope = _envelope(request, answer, "chat.completion.chunk")

    def chunk(finish: str | None = None, **delta: Any) -> Event:
        return envelope | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk(role="assistant")
    yield from (chunk(reasoning_content=piece) for piece in deltas(answer.reasoning))
    yield from (chunk(content=piece) for piece in text_deltas(request, answer.text))
    yield from (chunk(tool_calls=[{"index": index, **_call(call)}]) for index, call in enumerate(answer.calls))
    yield chunk("length" if answer.hit_limit else _finish(answer)) | {"usage": _usage(request, answer)}


def error(refusal: Refusal) -> Event:
    return {"error": {"message": refusal.message, "type": refusal.kind, "param": None, "code": refusal.code}}


def interruption(refusal: Refusal, sent: list[Event]) -> list[Event]:
    return [error(refusal)]


def _envelope(request: Request, answer: Answer, kind: str) -> Event:
    return {"id": answer.id("chatcmpl-"), "object": kind, "created": int(time.time()), "model": request.model.id}


def _call(call: Call) -> Event:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _finish(answer: Answer) -> str:
    return "tool_calls" if answer.calls else "stop"


def _usage(request: Request, answer: Answer) -> Event:
    prompt = input_tokens(request)
    return {
        "prompt_tokens": prompt,
        "completion_tokens": answer.tokens,
        "total_tokens": prompt + answer.tokens,
        "prompt_tokens_details": {"cached_tokens": 0},
        "completion_tokens_details": {"reasoning_tokens": asked.count_tokens(answer.reasoning)},
    }
