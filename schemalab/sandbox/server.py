"""HTTP: routes, framing, pacing, and the faults that belong to the connection."""

import asyncio
import json
import logging
import socket
from collections.abc import AsyncIterator, Mapping
from types import ModuleType

import jiter
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from schemalab import limits
from schemalab.sandbox import FAULT_HEADER, FAULTS, PACE_HEADER, SEED_HEADER, chat, messages, responses
from schemalab.sandbox.answer import Event
from schemalab.sandbox.catalogue import MODELS
from schemalab.sandbox.model import respond
from schemalab.sandbox.request import Refusal, check
from schemalab.schema import worktime
from schemalab.text import jsontext

PACED_SECONDS = 1.0
SLOW_SECONDS = 12.0

_FORMATS: dict[str, ModuleType] = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages}
_OVERLOADED = Refusal("The server had an error while answering (simulated fault).", 500, kind="server_error")


class _Dropped(Exception):
    """Raised in mid-body, which makes uvicorn close the connection."""


def run(listener: socket.socket) -> None:
    logging.getLogger("uvicorn.error").addFilter(_is_news)
    routes = [Route(path, _complete, methods=["POST"]) for path in _FORMATS]
    routes += [Route("/v1/models", _models), Route("/v1/models/{id}", _model)]
    config = uvicorn.Config(
        Starlette(routes=routes, exception_handlers={Refusal: _refuse, HTTPException: _refuse}),
        headers=[("x-sandbox", "simulated")],
        log_config=None,  # logging belongs to the program that we run in
        loop="asyncio",
        lifespan="off",
        ws="none",
        timeout_keep_alive=75,  # longer than clients keep a connection, so that none is closed under a request
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run([listener])


def _is_news(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], _Dropped))


def _json(value: Event, status: int = 200) -> Response:
    return Response(json.dumps(value), status, media_type="application/json")


async def _refuse(http: Request, error: Exception) -> Response:
    if not isinstance(error, Refusal):
        status = error.status_code if isinstance(error, HTTPException) else 400
        error = Refusal(f"no route for {http.method} {http.url.path}", status)
    response = _json(_FORMATS.get(http.url.path, chat).error(error), error.status)
    if error.status == 429:
        response.headers["retry-after"] = "1"
    return response


async def _models(http: Request) -> Response:
    return _json({"object": "list", "data": [model.entry() for model in MODELS.values()]})


async def _model(http: Request) -> Response:
    if (name := http.path_params["id"]) not in MODELS:
        raise Refusal(f"unknown model: {name}", 404)
    return _json(MODELS[name].entry())


async def _complete(http: Request) -> Response:
    body = await _buffer(http)
    fault = http.headers.get(FAULT_HEADER, "")
    if fault and fault not in FAULTS:
        raise Refusal(f"{FAULT_HEADER} must be one of {', '.join(FAULTS)}")
    if fault == "rate_limit":
        message = "Rate limit reached; try again in 1 second (simulated fault)."
        raise Refusal(message, 429, code="rate_limit_exceeded", kind="rate_limit_error")
    return await run_in_threadpool(_reply, _FORMATS[http.url.path], body, http.headers, fault)


async def _buffer(http: Request) -> bytes:
    body, size = bytearray(), 0
    try:
        async for piece in http.stream():
            size += len(piece)
            if size <= limits.REQUEST_BYTES:  # the rest is drained, or the client would not read our answer
                body += piece
    except ClientDisconnect:
        raise Refusal("Failed to buffer the request body: the connection was closed") from None
    if size > limits.REQUEST_BYTES:
        raise Refusal("Failed to buffer the request body: length limit exceeded", 413, code="request_too_large")
    return bytes(body)


def _parse(body: bytes) -> object:
    try:
        value = jiter.from_json(body, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"Failed to parse the request body as JSON: {error}") from None
    depth, finite = jsontext.measure(value)
    if depth > limits.REQUEST_DEPTH or not finite:
        cause = "recursion limit exceeded" if finite else "number out of range"
        raise Refusal(f"Failed to parse the request body as JSON: {cause}")
    return value


def _reply(spelling: ModuleType, body: bytes, headers: Mapping[str, str], fault: str) -> Response:
    try:
        with worktime.limited():
            request = spelling.read(_parse(body))
            check(request)
            answer = respond(request, headers.get(SEED_HEADER), fault)
    except worktime.TooCostlyError as error:
        raise Refusal(f"The sandbox gave up on this request. {error}") from None
    if not request.stream:
        return _unstreamed(spelling.whole(request, answer), fault)
    events = list(spelling.events(request, answer))
    if fault in ("stream_error", "dropped"):
        events = events[: _breaking_point(events, len(answer.text))]
    if fault == "stream_error":
        events += spelling.interruption(_OVERLOADED, events)
    frames = [_frame(event) for event in events]
    if spelling is chat and fault not in ("stream_error", "dropped"):
        frames.append(b"data: [DONE]\n\n")
    seconds = SLOW_SECONDS if fault == "slow" else PACED_SECONDS if PACE_HEADER in headers else 0
    return StreamingResponse(
        _send(frames, seconds, fault), media_type="text/event-stream", headers={"cache-control": "no-cache"}
    )


def _unstreamed(reply: Event, fault: str) -> Response:
    if fault == "stream_error":
        raise _OVERLOADED
    if fault not in ("dropped", "slow"):
        return _json(reply)
    data = json.dumps(reply).encode()
    pieces = _send([data[: len(data) // 2]], 0, fault) if fault == "dropped" else _send([data], SLOW_SECONDS, fault)
    return StreamingResponse(pieces, media_type="application/json", headers={"content-length": str(len(data))})


def _breaking_point(events: list[Event], text_length: int) -> int:
    """About halfway through the text, or just before the last call ends."""
    carriers = [index for index, event in enumerate(events) if _carries_answer(event)]
    return carriers[len(carriers) // 2] + (len(carriers) < 2 and not text_length) if carriers else 1


def _carries_answer(event: Event) -> bool:
    delta = event["choices"][0]["delta"] if "choices" in event else event.get("delta")
    if isinstance(delta, dict):
        return not delta.keys().isdisjoint(("content", "tool_calls", "text", "partial_json"))
    return delta is not None and "reasoning" not in event["type"]


def _frame(event: Event) -> bytes:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {jsontext.compact(event)}\n\n".encode()


async def _send(frames: list[bytes], seconds: float, fault: str) -> AsyncIterator[bytes]:
    clock = asyncio.get_running_loop().time
    start = clock()
    for count, frame in enumerate(frames, 1):
        await asyncio.sleep(max(0, start + seconds * count / len(frames) - clock()))
        yield frame
    if fault == "dropped":
        raise _Dropped
