"""Replies in the three native formats, written here from the makers' references."""

import json

from schemalab.conversation.turns import Call, Result, Turn
from schemalab.wire.converse.eventstream import write_frame
from tests.servers import sse

SIGNATURE = "c2lnbmVkLWJ5LXRoZS1tb2RlbA=="
WEATHER = {
    "name": "get_weather",
    "description": "Get the weather in a city.",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
}
QUESTION = (Turn.say("user", "What is the weather in Paris? Call get_weather."),)
# The small model on the real Ollama calls a tool only when it has seen a call.
EXAMPLE_ROUND = (
    Turn.say("user", "What is the weather in Rome? Call get_weather."),
    Turn("assistant", (Call("example", "get_weather", '{"city": "Rome"}'),)),
    Turn("tool", (Result("example", "Sunny"),)),
    Turn.say("assistant", "Sunny."),
)


def candidate(*parts, **fields):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **fields}]}


def aws_frame(payload, **headers):
    encoded = b"".join(
        bytes([len(name) + 1]) + f":{name.replace('_', '-')}\x07".encode() + len(value).to_bytes(2) + value.encode()
        for name, value in headers.items()
    )
    return write_frame(encoded, json.dumps(payload).encode())


def aws_event(name, **payload):
    return aws_frame(payload, event_type=name, content_type="application/json", message_type="event")


def aws_delta(index, **delta):
    return aws_event("contentBlockDelta", contentBlockIndex=index, delta=delta)


def ollama_line(done=False, **message):
    ending = {"done_reason": "stop", "prompt_eval_count": 5, "eval_count": 2} if done else {}
    return (
        json.dumps({"message": {"role": "assistant", "content": "", **message}, "done": done, **ending}).encode()
        + b"\n"
    )


def answer(endpoint, *pieces):
    """A streamed text."""
    if endpoint == "gemini":
        return sse(*(candidate({"text": piece}) for piece in pieces), candidate({"text": ""}, finishReason="STOP"))
    if endpoint == "ollama":
        return b"".join(ollama_line(content=piece) for piece in pieces) + ollama_line(done=True)
    return b"".join(
        [
            aws_event("messageStart", role="assistant"),
            *(aws_delta(0, text=piece) for piece in pieces),
            aws_event("messageStop", stopReason="end_turn"),
            aws_event("metadata", usage={"inputTokens": 3, "cacheReadInputTokens": 2, "outputTokens": 2}),
        ]
    )


def signed_call(endpoint):
    """A streamed call of get_weather, after reasoning that holds SIGNATURE."""
    if endpoint == "gemini":
        call = {"functionCall": {"name": "get_weather", "args": {"city": "Oslo"}}, "thoughtSignature": SIGNATURE}
        return sse(candidate({"text": "Hm.", "thought": True}), candidate(call, finishReason="STOP"))
    if endpoint == "ollama":
        call = {"function": {"name": "get_weather", "arguments": {"city": "Oslo"}}}
        return ollama_line(thinking=SIGNATURE) + ollama_line(tool_calls=[call]) + ollama_line(done=True)
    start = {"toolUse": {"name": "get_weather", "toolUseId": "tooluse_1"}}
    return b"".join(
        [
            aws_event("messageStart", role="assistant"),
            aws_delta(0, reasoningContent={"text": "Hm."}),
            aws_delta(0, reasoningContent={"signature": SIGNATURE}),
            aws_delta(1, text="\n"),
            aws_event("contentBlockStart", contentBlockIndex=2, start=start),
            aws_delta(2, toolUse={"input": '{"city":'}),
            aws_delta(2, toolUse={"input": '"Oslo"}'}),
            aws_event("messageStop", stopReason="tool_use"),
        ]
    )


def respond_with(*bodies):
    """For `serve`: each request gets the next body."""
    remaining = iter(bodies)

    def respond(handler):
        handler.begin(content_type="application/octet-stream")
        handler.wfile.write(next(remaining))

    return respond
