"""POST /responses."""

import time
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from schemalab.sandbox import chat
from schemalab.sandbox import request as asked
from schemalab.sandbox.answer import Answer, Event, deltas, input_tokens, text_deltas
from schemalab.sandbox.request import Call, Format, Refusal, Request, Turn

error = chat.error


class _Part(Struct):
    type: Literal["input_text", "output_text", "reasoning_text", "refusal", "input_image", "input_file"]
    text: str = ""


class _Item(Struct):
    type: Literal["message", "function_call", "function_call_output", "reasoning"] = "message"
    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[_Part] | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: str | None = None
    output: str | list[_Part] | None = None


class _Tool(Struct):
    type: Literal["function"]
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class _Text(Struct):
    format: Format | None = None


class _Body(Struct):
    model: str
    input: str | list[_Item]
    instructions: str | None = None
    tools: list[_Tool] | None = None
    tool_choice: str | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    text: _Text | None = None
    max_output_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    store: bool | None = None
    include: list[str] | None = None
    previous_response_id: str | None = None
    stream: bool | None = None


_NEEDS = {
    "message": ("role", "content"),
    "function_call": ("call_id", "name", "arguments"),
    "function_call_output": ("call_id", "output"),
    "reasoning": (),
}


def read(value: Any) -> Request:
    body = asked.typed(value, _Body)
    if body.previous_response_id:
        raise Refusal("previous_response_id is not supported: no conversation is kept, so send the whole history")
    turns = [Turn("user", body.input)] if isinstance(body.input, str) else _turns(body.input)
    return Request(
        "responses",
        asked.find_model(body.model),
        [Turn("system", body.instructions), *turns] if body.instructions else turns,
        [asked.function(tool.name, tool.description, tool.parameters) for tool in body.tools or ()],
        (body.text and body.text.format) or Format("text"),
        forced=_forced(body.tool_choice) if body.tools else False,
        token_limit=body.max_output_tokens,
        temperature=body.temperature,
        seed=body.seed,
        stream=bool(body.stream),
        body=value,
    )


def _forced(choice: str | dict[str, Any] | None) -> bool | str:
    return asked.typed(choice, _Tool).name if isinstance(choice, dict) else asked.forcing(choice or "auto")


def _turns(items: list[_Item]) -> list[Turn]:
    turns: list[Turn] = []
    calls: list[Call] = []  # one assistant turn is spread over several items
    for index, item in enumerate(items):
        for name in _NEEDS[item.type]:
            if getattr(item, name) is None:
                raise asked.undecodable(f"Object missing required field `{name}` - at `$.input[{index}]`")
        if item.type == "function_call":
            calls.append(Call(item.call_id or "", item.name or "", item.arguments or ""))
        elif item.type == "message" and item.role == "assistant":
            turns.append(Turn("assistant", _text(item.content)))
        elif item.type != "reasoning":
            if calls:
                turns.append(Turn("assistant", calls=tuple(calls)))
                calls = []
            if item.type == "function_call_output":
                files = asked.count_files(item.output)
                turns.append(Turn("result", _text(item.output), call_id=item.call_id or "", files=files))
            else:
                files = asked.count_files(item.content)
                turns.append(Turn("user" if item.role == "user" else "system", _text(item.content), files=files))
    return [*turns, Turn("assistant", calls=tuple(calls))] if calls else turns


def _text(content: str | list[_Part] | None) -> str:
    return content if isinstance(content, str) else "\n".join(part.text for part in content or () if part.text)


def whole(request: Request, answer: Answer) -> Event:
    prompt = input_tokens(request)
    usual_temperature = request.model.tool_temperature if request.functions else 1.0
    return {
        "id": answer.id("resp_"),
        "object": "response",
        "created_at": int(time.time()),
        "model": request.model.id,
        "status": "incomplete" if answer.hit_limit else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if answer.hit_limit else None,
        "error": None,
        "output": list(_output(answer)),
        "parallel_tool_calls": True,
        "temperature": usual_temperature if request.temperature is None else request.temperature,
        "tool_choice": (request.functions and request.body.get("tool_choice")) or "auto",
        "tools": request.body.get("tools") or [],
        "usage": {
            "input_tokens": prompt,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": answer.tokens,
            "output_tokens_details": {"reasoning_tokens": asked.count_tokens(answer.reasoning)},
            "total_tokens": prompt + answer.tokens,
        },
    }


def _output(answer: Answer) -> Iterator[Event]:
    status = "incomplete" if answer.hit_limit else "completed"
    if answer.reasoning:
        summary = [{"type": "summary_text", "text": answer.reasoning}]
        yield {"type": "reasoning", "id": answer.id("rs_"), "summary": summary}
    if answer.text or not answer.calls:
        content = [{"type": "output_text", "text": answer.text, "annotations": []}]
        yield {"type": "message", "id": answer.id("msg_"), "role": "assistant", "status": status, "content": content}
    for call in answer.calls:
        named = {"type": "function_call", "id": answer.id("fc_", call.id), "call_id": call.id, "name": call.name}
        yield named | {"arguments": call.arguments, "status": status}


def events(request: Request, answer: Answer) -> Iterator[Event]:
    for number, (kind, fields) in enumerate(_events(request, whole(request, answer))):
        yield {"type": f"response.{kind}", "sequence_number": number, **fields}


def _events(request: Request, response: Event) -> Iterator[tuple[str, Event]]:
    begun: Event = response | {"status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    for index, item in enumerate(response["output"]):
        empty = {key: type(item[key])() for key in ("summary", "content", "arguments") if key in item}
        yield "output_item.added", {"output_index": index, "item": item | empty | {"status": "in_progress"}}
        for kind, fields in _item_events(request, item):
            yield kind, {"item_id": item["id"], "output_index": index, **fields}
        yield "output_item.done", {"output_index": index, "item": item}
    yield response["status"], {"response": response}


def _item_events(request: Request, item: Event) -> Iterator[tuple[str, Event]]:
    if item["type"] == "function_call":
        yield "function_call_arguments.delta", {"delta": item["arguments"]}
        yield "function_call_arguments.done", {"name": item["name"], "arguments": item["arguments"]}
        return
    where: Event
    if item["type"] == "reasoning":
        part, part_kind, text_kind = item["summary"][0], "reasoning_summary_part", "reasoning_summary_text"
        where, pieces = {"summary_index": 0}, deltas(part["text"])
    else:
        part, part_kind, text_kind = item["content"][0], "content_part", "output_text"
        where, pieces = {"content_index": 0, "logprobs": []}, text_deltas(request, part["text"])
    yield f"{part_kind}.added", where | {"part": part | {"text": ""}}
    yield from ((f"{text_kind}.delta", where | {"delta": piece}) for piece in pieces)
    yield f"{text_kind}.done", where | {"text": part["text"]}
    yield f"{part_kind}.done", where | {"part": part}


def interruption(refusal: Refusal, sent: list[Event]) -> list[Event]:
    cause = {"code": "server_error", "message": refusal.message}
    failed = sent[0]["response"] | {"status": "failed", "error": cause}
    # OpenAI's SDK types these fields flat, while its servers nest them.
    return [
        {"type": "error", "sequence_number": len(sent), "param": None, **cause, **error(refusal)},
        {"type": "response.failed", "sequence_number": len(sent) + 1, "response": failed},
    ]
