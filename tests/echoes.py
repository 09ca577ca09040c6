"""Streams that spell a text out in given pieces, in every format and framing."""

import json

from schemalab.wire.converse.eventstream import write_frame
from tests.servers import delta, sse

KINDS = ("text", "reasoning", "arguments")


def chat(kind, pieces):
    def fields(piece):
        call = {"index": 0, "id": "c", "function": {"name": "f", "arguments": piece}}
        return {"text": {"content": piece}, "reasoning": {"reasoning": piece}, "arguments": {"tool_calls": [call]}}[
            kind
        ]

    return sse(*(delta(**fields(piece)) for piece in pieces), delta("stop"), "[DONE]")


def responses(kind, pieces):
    whole = "".join(pieces)
    event, empty, filled = {
        "text": ("output_text", {"type": "message"}, {"content": [{"type": "output_text", "text": whole}]}),
        "reasoning": (
            "reasoning_text",
            {"type": "reasoning"},
            {"content": [{"type": "reasoning_text", "text": whole}]},
        ),
        "arguments": (
            "function_call_arguments",
            {"type": "function_call", "call_id": "c", "name": "f"},
            {"arguments": whole},
        ),
    }[kind]
    return sse(
        {"type": "response.output_item.added", "output_index": 0, "item": empty},
        *({"type": f"response.{event}.delta", "output_index": 0, "delta": piece} for piece in pieces),
        {"type": "response.completed", "response": {"status": "completed", "output": [empty | filled]}},
    )


def messages(kind, pieces):
    block, name, field = {
        "text": ({"type": "text"}, "text_delta", "text"),
        "reasoning": ({"type": "thinking"}, "thinking_delta", "thinking"),
        "arguments": ({"type": "tool_use", "id": "c", "name": "f"}, "input_json_delta", "partial_json"),
    }[kind]
    return sse(
        {"type": "content_block_start", "index": 0, "content_block": block},
        *({"type": "content_block_delta", "index": 0, "delta": {"type": name, field: piece}} for piece in pieces),
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"},
    )


def _gemini_events(kind, pieces):
    parts = [{"text": piece, "thought": kind == "reasoning"} for piece in pieces]
    if kind == "arguments":  # they come whole
        parts = [{"functionCall": {"name": "f", "args": json.loads("".join(pieces))}}]
    events = [{"candidates": [{"content": {"parts": [part], "role": "model"}, "index": 0}]} for part in parts]
    return [*events, {"candidates": [{"finishReason": "STOP"}]}]


def gemini(kind, pieces):
    return sse(*_gemini_events(kind, pieces))


def gemini_array(kind, pieces):
    return json.dumps(_gemini_events(kind, pieces), indent=1).encode()


def ollama(kind, pieces):
    said = [{"content" if kind == "text" else "thinking": piece} for piece in pieces]
    if kind == "arguments":  # they come whole
        said = [{"tool_calls": [{"function": {"name": "f", "arguments": json.loads("".join(pieces))}}]}]
    lines = [{"model": "m", "message": {"role": "assistant", "content": ""} | each, "done": False} for each in said]
    lines.append({"model": "m", "message": {"role": "assistant", "content": ""}, "done": True, "done_reason": "stop"})
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def converse(kind, pieces):
    def frame(name, **payload):
        return write_frame(b"\x0b:event-type\x07" + len(name).to_bytes(2) + name.encode(), json.dumps(payload).encode())

    def fields(piece):
        return {"reasoning": {"reasoningContent": {"text": piece}}, "arguments": {"toolUse": {"input": piece}}}.get(
            kind, {"text": piece}
        )

    start = {"toolUse": {"toolUseId": "c", "name": "f"}} if kind == "arguments" else {}
    frames = [frame("messageStart", role="assistant"), frame("contentBlockStart", contentBlockIndex=0, start=start)]
    frames += [frame("contentBlockDelta", contentBlockIndex=0, delta=fields(piece)) for piece in pieces]
    return b"".join([*frames, frame("messageStop", stopReason="end_turn"), frame("metadata", usage={})])


STREAMS = {each.__name__: each for each in (chat, responses, messages, gemini, gemini_array, ollama, converse)}
