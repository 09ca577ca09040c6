"""What a reply means, whichever format it came in."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab import wire
from schemalab.conversation.reply import Usage
from tests.servers import completion, delta, sse
from tests.wire.native import SIGNATURE, answer, aws_event, candidate, ollama_line, signed_call


def read(body):
    return wire.decode_body(body if isinstance(body, bytes) else json.dumps(body).encode()).reply()


def message(stop):
    return {"type": "message", "content": [{"type": "text", "text": "{}"}], "stop_reason": stop}


def response(*output, **fields):
    return {"object": "response", "status": "completed", "output": list(output), **fields}


def said(text, phase):
    return {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}


def converse(stop, *content):
    return {"output": {"message": {"role": "assistant", "content": list(content)}}, "stopReason": stop}


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (completion("a", None), "finished"),
        (completion("a", "end_turn"), "finished"),
        (completion(None, "stop", tool_calls=[{"id": "1", "function": {"name": "f"}}]), "calls"),
        (completion("a", "content_filter: PROHIBITED_CONTENT"), "refused"),
        (completion("", "function_call_filter: MALFORMED_FUNCTION_CALL"), "failed"),
        (completion("a", "never heard of"), "unknown"),
        (sse(delta(content="a")), "unfinished"),
        (message("schema_enforcement_failed"), "failed"),
        (message("pause_turn"), "unfinished"),
        (response(status="incomplete", incomplete_details={"reason": "max_messages"}), "unfinished"),
        (response(status="queued"), "unfinished"),
        (candidate(finishReason="MAX_TOKENS"), "token_limit"),
        (candidate({"functionCall": {"name": "f"}}, finishReason="UNEXPECTED_TOOL_CALL"), "failed"),
        ({"promptFeedback": {"blockReason": "OTHER"}}, "refused"),
        ({"candidates": [{"finishReason": "SAFETY"}]}, "refused"),
        (converse("guardrail_intervened", {"text": "No."}), "refused"),
        (converse("malformed_tool_use"), "failed"),
        (ollama_line(content="a"), "unfinished"),
    ],
)
def test_the_stop_reason_is_classified(body, kind):
    assert read(body).stop_kind == kind


def test_every_stop_reason_of_the_makers_types_is_known():
    from typing import get_args

    import botocore.session
    from anthropic.types import StopReason
    from google.genai.types import FinishReason

    bedrock = botocore.session.get_session().get_service_model("bedrock-runtime").shape_for("StopReason").enum
    gemini = {reason.value.lower() for reason in FinishReason} - {"finish_reason_unspecified"}
    for endpoint, words in {"messages": get_args(StopReason), "converse": bedrock, "gemini": gemini}.items():
        assert set(words) - wire.FORMATS[endpoint].stop_kinds.keys() == set()


def test_no_two_formats_mean_different_things_by_one_word():
    meanings = {pair for each in wire.FORMATS.values() for pair in each.stop_kinds.items()}
    assert len(dict(meanings)) == len(meanings)


def piece(index, text, finish=None):
    return {"choices": [{"index": index, "delta": {"content": text}, "finish_reason": finish}]}


@pytest.mark.parametrize(
    "body",
    [
        {"choices": completion("{}")["choices"] + completion("no", "length")["choices"]},
        sse(piece(1, "n"), piece(0, "{"), piece(0, "}", "stop"), piece(1, "o", "length"), "[DONE]"),
        sse(
            candidate({"text": "no"}, index=1, finishReason="MAX_TOKENS"),
            candidate({"text": "{}"}, finishReason="STOP"),
        ),
    ],
)
def test_every_choice_is_kept_with_its_own_ending(body):
    assert [(each.text, each.stop_kind) for each in read(body).choices] == [("{}", "finished"), ("no", "token_limit")]


def test_commentary_is_no_part_of_the_answer_but_goes_back():
    whole = response(said("Let me see.", "commentary"), said("{}", "final_answer"))
    streamed = sse(
        {"type": "response.output_item.added", "output_index": 0, "item": {"type": "message", "phase": "commentary"}},
        {"type": "response.output_text.delta", "output_index": 0, "delta": "Let me"},
        {"type": "response.completed", "response": whole},
    )
    for reply in (read(whole), read(streamed)):
        assert (reply.commentary, reply.text, list(reply.items)) == ("Let me see.", "{}", whole["output"])


@pytest.mark.parametrize(
    "body",
    [
        {"output": {"text": "Hello", "finish_reason": "stop"}},
        {"id": "1", "finish_reason": "COMPLETE", "message": {"content": [{"type": "text", "text": "Hello"}]}},
        {"choices": [{"text": "Hello", "finish_reason": "stop"}]},
        {"model": "m", "response": "Hello", "done": True},
        {"completion": "Hello", "stop_reason": "stop_sequence"},
        [{"generated_text": "Hello"}],
        sse({"token": {"text": "Hello"}}, "[DONE]"),
        sse({"token": {"text": "Hello"}}),
    ],
)
def test_a_reply_in_an_unknown_format_says_so(body):
    reply = read(body)
    assert reply.endpoint is None
    assert "unknown" in reply.error


def test_the_known_format_comes_first():
    both = json.dumps(completion("chat's") | message("end_turn")).encode()
    for expected, text in (("chat", "chat's"), ("messages", "{}"), ("converse", "chat's")):
        decoder = wire.Decoder(expected)
        decoder.feed(both)
        decoder.close()
        assert decoder.reply().text == text


def test_a_signed_part_goes_back_as_it_came_and_plain_text_is_joined():
    last = {"text": "", "thoughtSignature": SIGNATURE}
    body = sse(*(candidate({"text": text}) for text in ("a", "b", "")), candidate(last, finishReason="STOP"))
    assert read(body).items == ({"role": "model", "parts": [{"text": "ab"}, last]},)


def test_usage_counts_cached_input_and_thinking():
    counts = {"promptTokenCount": 5, "candidatesTokenCount": 2, "thoughtsTokenCount": 7}
    assert read(candidate(finishReason="STOP") | {"usageMetadata": counts}).usage == Usage(5, 9, 7)
    assert read(answer("converse", "a")).usage == Usage(5, 2, cached_tokens=2)
    assert read(answer("ollama", "a")).usage == Usage(5, 2)


def test_a_tool_that_bedrock_runs_is_no_call_of_ours():
    own = {"toolUse": {"toolUseId": "1", "name": "nova_grounding", "input": {}, "type": "server_tool_use"}}
    reply = read(converse("end_turn", own, {"text": "Found."}))
    assert (reply.calls, reply.stop_kind, reply.items[0]["content"][0]) == ((), "finished", own)


_NAMES = (
    "candidates content parts text thought functionCall name args id finishReason index usageMetadata output message "
    "toolUse toolUseId input toolResult reasoningContent reasoningText signature stopReason usage done tool_calls "
    "function arguments thinking delta start contentBlockIndex type"
)
_ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["", "a", "STOP"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_NAMES.split()), inner, max_size=4),
    max_leaves=12,
)


@given(_ANYTHING, _ANYTHING)
def test_any_shape_of_native_event_is_read_without_an_exception(one, other):
    stop = aws_event("messageStop", stopReason="end_turn")
    events = aws_event("contentBlockStart", start=one) + aws_event("contentBlockDelta", delta=other)
    bodies = [
        sse(candidate(one, other), one, candidate(finishReason="STOP")),
        signed_call("converse") + events + stop,
        converse("end_turn", one, other),
        ollama_line(tool_calls=[one], thinking=other) + ollama_line(done=True),
    ]
    assert all(read(body).finished for body in bodies)
