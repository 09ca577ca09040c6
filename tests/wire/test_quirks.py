"""Departures from the three formats that real servers are known for, made by hand."""

import json

import pytest

from schemalab import wire
from tests.servers import completion, delta, sse


def reply_of(body):
    return wire.decode_body(body if isinstance(body, bytes) else json.dumps(body).encode()).reply()


def calls_of(*entries, finish="tool_calls"):
    reply = reply_of(sse(*(delta(tool_calls=[entry]) for entry in entries), delta(finish), "[DONE]"))
    return [(call.name, call.parsed_arguments()) for call in reply.calls]


def call(name=None, arguments=None, **fields):
    return {**fields, "function": {"name": name, "arguments": arguments}}


@pytest.mark.parametrize("separator", ["\u2028", "\u2029", "\u0085"])
def test_unicode_line_separators_stay_inside_a_string(separator):
    event = json.dumps(delta("stop", content=f"a{separator}b"), ensure_ascii=False)
    assert reply_of(sse(event)).text == f"a{separator}b"


@pytest.mark.parametrize("newline", [b"\n", b"\r", b"\r\n"])
def test_any_line_ending_a_bom_comments_pings_and_no_last_blank_line(newline):
    body = b"\xef\xbb\xbf: hello\n\nevent: ping\ndata: {}\n\n" + sse({"choices": []}, delta(content="a"))
    body += b"event: novel\ndata: 3\n\n" + sse(delta("stop", content="b")).rstrip()
    reply = reply_of(body.replace(b"\n", newline))
    assert (reply.text, reply.finished, reply.error) == ("ab", True, None)


def test_index_is_always_zero():
    entries = call("a", '{"x":1}', index=0, id="1"), call("a", '{"x":', index=0, id="2"), call(None, "2}", index=0)
    assert calls_of(*entries) == [("a", {"x": 1}), ("a", {"x": 2})]


def test_index_and_id_are_both_missing():
    entries = call("a", '{"x":1}', id=""), call("a", '{"x":2}', id=""), call("b", "", id="")
    assert calls_of(*entries) == [("a", {"x": 1}), ("a", {"x": 2}), ("b", {})]


def test_parallel_calls_interleave():
    entries = [call("a", '{"x"', index=1, id="1"), call("b", '{"y"', index=2, id="2")]
    entries += [call("", ":1}", index=1, id=""), call("b", ":2}", index=2, id="2")]
    assert calls_of(*entries) == [("a", {"x": 1}), ("b", {"y": 2})]


@pytest.mark.parametrize(("arguments", "parsed"), [({"x": 1}, {"x": 1}), ("", {}), (None, {}), ("{}", {}), ("{", None)])
@pytest.mark.parametrize("finish", ["tool_calls", "stop", None])
def test_every_form_of_arguments_under_any_finish_reason(arguments, parsed, finish):
    assert calls_of(call("a", arguments, index=0, id="1"), finish=finish) == [("a", parsed)]
    (whole,) = reply_of(completion(None, finish, tool_calls=[call("a", arguments, id="1")])).calls
    assert whole.parsed_arguments() == parsed


def test_a_call_cut_before_its_arguments_is_not_a_call_without_any():
    assert calls_of(call("a", "", index=0, id="1"), finish="length") == [("a", None)]


def test_calls_without_ids_get_distinct_ones():
    reply = reply_of(completion(tool_calls=[call("a", "{}", id=""), call("a", "{}", id="")]))
    assert len({each.id for each in reply.calls} - {""}) == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"reasoning_content": "hm", "content": "yes"},
        {"reasoning": "hm", "content": "yes"},
        {"reasoning": "hm", "reasoning_content": "hm", "content": "yes"},
        {"content": "<think>hm</think>yes"},
        {
            "content": [
                {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]},
                {"type": "text", "text": "yes"},
            ]
        },
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(fields):
    for reply in (reply_of(sse(delta("stop", **fields))), reply_of(completion(**fields))):
        assert (reply.reasoning, reply.text) == ("hm", "yes")


def test_think_tags_split_over_deltas():
    reply = reply_of(sse(*(delta(content=letter) for letter in '<think>a<b</think>{"x":"<think>"}'), delta("stop")))
    assert (reply.reasoning, reply.text) == ("a<b", '{"x":"<think>"}')


def test_a_surrogate_pair_split_over_deltas_is_joined_and_a_lone_half_is_mended():
    reply = reply_of(sse(delta(content="\ud83d"), delta(content="\ude00"), delta("stop", content="\ud83d")))
    assert reply.text == "😀\ufffd"


def test_what_must_go_back_is_in_the_echo():
    signed = call("a", '{ "x": 1 }', index=0, id="1", extra_content={"google": {"thought_signature": "s"}})
    (message,) = reply_of(sse(delta(reasoning_content="hm"), delta("tool_calls", tool_calls=[signed]))).items
    assert message["reasoning_content"] == "hm"
    assert message["tool_calls"][0]["extra_content"] == signed["extra_content"]
    assert message["tool_calls"][0]["function"]["arguments"] == '{ "x": 1 }'


def test_responses_ids_change_on_each_event_and_commentary_precedes_a_call():
    item = {"type": "function_call", "call_id": "c", "name": "a"}
    reply = reply_of(
        sse(
            {
                "type": "response.output_item.added",
                "output_index": 0,
                "item": {"type": "message", "phase": "commentary"},
            },
            {"type": "response.output_text.delta", "output_index": 0, "item_id": "p", "delta": "Looking."},
            {"type": "response.output_item.added", "output_index": 1, "item": item | {"id": "q"}},
            {"type": "response.function_call_arguments.delta", "output_index": 1, "item_id": "r", "delta": '{"x"'},
            {"type": "response.function_call_arguments.delta", "output_index": 1, "item_id": "s", "delta": ":1}"},
            {"type": "response.completed", "response": {"status": "completed"}},
            "[DONE]",
        )
    )
    assert (reply.text, [(each.id, each.arguments) for each in reply.calls]) == ("Looking.", [("c", '{"x":1}')])


@pytest.mark.parametrize("error", [{"message": "boom"}, {"error": {"message": "boom"}}])
def test_a_responses_error_event_flat_or_nested(error):
    reply = reply_of(sse({"type": "response.output_text.delta", "delta": "a"}, {"type": "error", **error}))
    assert (reply.text, reply.error) == ("a", "boom")


def test_messages_blocks_overlap():
    def start(index, name):
        return {"type": "content_block_start", "index": index, "content_block": {"type": "tool_use", "name": name}}

    def piece(index, text):
        return {
            "type": "content_block_delta",
            "index": index,
            "delta": {"type": "input_json_delta", "partial_json": text},
        }

    reply = reply_of(
        sse(start(0, "a"), start(1, "b"), piece(1, '{"y":2}'), piece(0, '{"x":1}'), {"type": "message_stop"})
    )
    assert [(each.name, each.arguments) for each in reply.calls] == [("a", '{"x":1}'), ("b", '{"y":2}')]


def test_an_error_after_the_finish_reason_counts():
    assert reply_of(sse(delta("stop", content="a"), {"choices": [], "error": {"message": "late"}})).error == "late"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"error": {"message": "no", "code": 400}}, "no"),
        ({"type": "error", "error": {"type": "overloaded_error", "message": "no"}}, "no"),
        ({"code": "Client specified an invalid argument", "error": "no"}, "no"),
        ({"detail": "no"}, "no"),
        ({"message": {"detail": [{"loc": ["body", "store"], "msg": "no"}]}}, "body.store: no"),
        ([{"error": {"code": 400, "message": "no", "status": "INVALID_ARGUMENT"}}], "no"),
        ({"error": {"message": "Provider", "metadata": {"raw": '{"error":{"message":"no"}}'}}}, "Provider: no"),
    ],
)
def test_every_error_envelope_gives_its_message(body, message):
    assert wire.read_error(json.dumps(body).encode()) == message


def test_an_html_page_gives_its_words():
    page = b"<html><style>p{}</style><script>x()</script><h1>502 Bad&nbsp;Gateway</h1>\n<p>nginx</p></html>"
    assert wire.read_error(page) == "502 Bad Gateway nginx"
