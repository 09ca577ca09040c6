import json
from itertools import pairwise

import httpx
import pytest
from httpx_sse import EventSource
from hypothesis import given
from hypothesis import strategies as st

from schemalab import wire
from schemalab.wire.sse import ServerSentEvents
from schemalab.wire.timeline import Timeline, describe_step
from tests.servers import sse

values = st.text("ab :{}\u2028é😀", min_size=1, max_size=6)
lines = st.tuples(st.sampled_from(["data: ", "data:", "event: x", ": ", "other: "]), values).map("".join)
events = st.lists(lines, max_size=3).map(lambda rest: [*rest, "data: z"])


@given(st.lists(events, max_size=5), st.sampled_from(["\n", "\r\n", "\r"]), st.sets(st.integers(0, 200)))
def test_frames_agree_with_another_parser_however_they_are_split(stream, newline, cuts):
    body = "".join(newline.join([*event, "", ""]) for event in stream).encode()
    response = httpx.Response(200, headers={"content-type": "text/event-stream"}, content=body)
    expected = [(event.event, event.data) for event in EventSource(response).iter_sse()]
    parser, edges = ServerSentEvents(), [0, *sorted(cuts), len(body) + 200]
    frames = [frame for start, end in pairwise(edges) for frame in parser.feed(body[start:end])]
    assert [
        (frame.name or "message", frame.data.decode()) for frame in frames + parser.close() if frame.data
    ] == expected


NAMES = (
    "type choices delta message content tool_calls function name arguments index id item output response error usage"
)
NAMES += " content_block partial_json text output_index finish_reason reasoning_details input stop_reason thinking"
KINDS = ["function_call", "tool_use", "message", "input_json_delta", "text_delta", "error", "\ud83d", "{"]
KINDS += [f"content_block_{step}" for step in ("start", "delta", "stop")] + ["message_stop", "message_delta"]
KINDS += [f"response.{step}" for step in ("output_item.added", "output_item.done", "output_text.delta", "completed")]
names = st.sampled_from(NAMES.split())
misshapen = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from(KINDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=4),
    max_leaves=12,
)
payloads = st.builds(
    lambda kind, rest: {"type": kind, **rest}, st.sampled_from(KINDS), st.dictionaries(names, misshapen)
)


@pytest.mark.slow
@given(st.lists(payloads, min_size=1, max_size=6))
def test_events_of_any_shape_give_a_reply_that_can_be_printed(stream):
    for body in (sse(*stream), json.dumps(stream[0]).encode()):
        reply = wire.decode_body(body).reply()
        assert json.loads(json.dumps(reply.as_json(), ensure_ascii=False).encode())["text"] == reply.text
        assert all(describe_step(step).encode() for step in Timeline.of_body(body).steps)
