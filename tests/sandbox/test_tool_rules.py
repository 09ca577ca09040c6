"""Rules T, C and R of the Shannon contract."""

import json
import re

import pytest

from tests.sandbox.asking import (
    ALL_EARLIER,
    ALL_HOSTED,
    ALL_MODELS,
    CURRENT,
    EARLIER,
    ENDPOINTS,
    HOSTED,
    PARIS,
    PARIS_AND_ROME,
    STOCK,
    WEATHER,
    body,
    called,
    calls_of,
    history_key,
    spell_tool,
    text_deltas,
    text_of,
    tool,
    with_results,
)

everywhere = pytest.mark.parametrize("endpoint", ENDPOINTS)
BOTH_CALLS = [("get_weather", {"city": "Paris"}), ("get_weather", {"city": "Rome"})]


def first_round(api, endpoint, prompt=PARIS, model=CURRENT, **options):
    request = body(endpoint, prompt, model, tools=[WEATHER], **options)
    return request, api.send(endpoint, request)


@everywhere
def test_T1_no_conversation_is_kept_and_the_history_must_fit(api, endpoint):
    request, reply = first_round(api, endpoint)
    following = with_results(endpoint, request, reply, ["sunny"])
    assert "sunny" in text_of(api.send(endpoint, following))
    assert called(api.send(endpoint, request)) == BOTH_CALLS[:1]
    result_alone = following | {history_key(endpoint): following[history_key(endpoint)][-1:]}
    assert "answers no call" in api.refusal(endpoint, result_alone)[1]
    assert "context window" in api.refusal(endpoint, with_results(endpoint, request, reply, ["x" * 2_000_000]))[1]


def test_T1_tools_are_not_limited(api):
    many = [tool(f"other_{number}", "Something else.", value="string") for number in range(1000)]
    assert called(api.ask("chat", PARIS, tools=[*many, WEATHER])) == BOTH_CALLS[:1]


@everywhere
def test_T2_every_model_takes_tools_that_have_a_name_and_an_object_root(api, endpoint):
    for model in ALL_MODELS:
        assert called(api.ask(endpoint, PARIS, model, tools=[WEATHER])) == BOTH_CALLS[:1]
    nameless = json.loads(json.dumps(spell_tool(endpoint, WEATHER)).replace('"name"', '"title"'))
    assert api.refusal(endpoint, body(endpoint, PARIS) | {"tools": [nameless]})[0] == 422
    assert api.refusal(endpoint, body(endpoint, PARIS, tools=[WEATHER | {"parameters": {"type": "array"}}]))[0] == 400


@pytest.mark.parametrize(("endpoint", "shape"), [("chat", "call_[0-9a-f]{32}"), ("messages", r"toolu_\w+")])
def test_T3_call_ids(api, endpoint, shape):
    ids = {call[0] for call in calls_of(first_round(api, endpoint, PARIS_AND_ROME)[1])}
    assert len(ids) == 2
    assert all(re.fullmatch(shape, each) for each in ids)


def test_T4_no_arguments_are_an_empty_object_and_no_calls_are_no_key(api):
    clock = {"name": "get_time", "description": "The current time."}
    assert calls_of(api.ask("chat", "What time is it?", tools=[clock]))[0][2] == "{}"
    assert "tool_calls" not in api.ask("chat", "Hello", tools=[clock])["choices"][0]["message"]


def test_T5_only_hosted_models_add_text_to_calls(api):
    def contents(model):
        replies = (api.ask("chat", PARIS, model, tools=[WEATHER], seed=seed) for seed in range(12))
        return {type(reply["choices"][0]["message"]["content"]) for reply in replies}

    assert contents(CURRENT) == contents(EARLIER) == {type(None)}
    assert contents(HOSTED) == {type(None), str}


@everywhere
def test_T6_each_of_several_calls_needs_a_result(api, endpoint):
    request, reply = first_round(api, endpoint, PARIS_AND_ROME)
    assert called(reply) == BOTH_CALLS
    status, message = api.refusal(endpoint, with_results(endpoint, request, reply, ["rain"]))
    assert (status, calls_of(reply)[1][0] in message) == (400, True)


def test_T6_results_are_matched_by_id_and_not_by_order(api):
    request, reply = first_round(api, "chat", PARIS_AND_ROME)
    following = with_results("chat", request, reply, ["rain", "snow"])
    following["messages"][-2:] = following["messages"][:-3:-1]
    assert "Paris gave: rain" in text_of(api.send("chat", following))


def test_T7_hosted_models_fold_equal_calls(api):
    twice = 'Call get_weather with {"city": "Paris"} and then {"city": "Paris"}'
    assert called(first_round(api, "chat", twice, CURRENT)[1]) == BOTH_CALLS[:1] * 2
    assert called(first_round(api, "chat", twice, HOSTED)[1]) == BOTH_CALLS[:1]


def test_T8_the_assistant_turn_comes_before_its_results_with_arguments_as_a_string(api):
    following = with_results("chat", *first_round(api, "chat"), ["sunny"])
    user, assistant, result = following["messages"]
    assert api.refusal("chat", following | {"messages": [user, result, assistant]})[0] == 400
    assistant["tool_calls"][0]["function"]["arguments"] = {"city": "Paris"}
    assert api.refusal("chat", following)[0] == 422


@everywhere
def test_T9_a_result_is_text_even_a_failure_and_may_end_the_conversation(api, endpoint):
    request, reply = first_round(api, endpoint)
    assert api.refusal(endpoint, with_results(endpoint, request, reply, [{"temperature": 18}]))[0] == 422
    assert "failed" in text_of(api.send(endpoint, with_results(endpoint, request, reply, ["Error: timed out"])))


def test_T9_on_messages_a_result_may_be_text_blocks(api):
    following = with_results("messages", *first_round(api, "messages"), [[{"type": "text", "text": "sunny"}]])
    assert "sunny" in text_of(api.send("messages", following))


def test_T10_arguments_are_not_checked_against_the_schema(api):
    crates = tool("order_crates", "Order crates.", quantity={"type": "integer", "multipleOf": 5})
    assert called(api.ask("chat", "Order 7 crates.", EARLIER, tools=[crates])) == [("order_crates", {"quantity": 7})]


def test_T11_four_earlier_models_default_to_a_low_temperature_with_tools(api):
    low = {model for model in ALL_MODELS if first_round(api, "responses", PARIS, model)[1]["temperature"] == 0.2}
    assert low == set(ALL_EARLIER) - {"shannon-coder-1"}
    assert api.ask("responses", PARIS, EARLIER)["temperature"] == 1
    assert first_round(api, "responses", PARIS, EARLIER, temperature=0.7)[1]["temperature"] == 0.7


@everywhere
def test_C1_tool_choice_is_read_only_with_tools(api, endpoint):
    for choice in ("required", "no_such_tool"):
        assert text_of(api.ask(endpoint, PARIS, HOSTED, choice=choice)) == text_of(api.ask(endpoint, PARIS, HOSTED))


@everywhere
@pytest.mark.parametrize("choice", ["required", "get_weather"])
def test_C2_only_hosted_models_honour_forcing(api, endpoint, choice):
    obeying = [model for model in ALL_MODELS if called(first_round(api, endpoint, "Hello", model, choice=choice)[1])]
    assert obeying == ALL_HOSTED


@everywhere
def test_C3_the_named_tool_must_exist_and_is_the_only_one_called(api, endpoint):
    asked = {"tools": [WEATHER, STOCK], "prompt": "What is the weather in Paris, and the stock price of ACME?"}
    assert len(called(api.ask(endpoint, model=HOSTED, **asked))) == 2
    assert called(api.ask(endpoint, model=HOSTED, choice="get_stock", **asked)) == [("get_stock", {"ticker": "ACME"})]
    assert api.refusal(endpoint, body(endpoint, model=HOSTED, choice="get_time", **asked))[0] == 400


def test_C4_a_forced_turn_can_still_be_text(api):
    request, reply = first_round(api, "chat", PARIS, HOSTED, choice="required")
    reply = api.send("chat", with_results("chat", request, reply, ["sunny"]))
    assert (reply["choices"][0]["finish_reason"], called(reply)) == ("stop", [])


@everywhere
@pytest.mark.parametrize("model", [CURRENT, HOSTED])
def test_C5_none_and_parallel_tool_calls_do_nothing(api, endpoint, model):
    _, reply = first_round(api, endpoint, PARIS_AND_ROME, model, choice="none", parallel_tool_calls=False)
    assert called(reply) == BOTH_CALLS
    assert called(api.ask(endpoint, PARIS_AND_ROME, model)) == []


def two_calls(api, endpoint):
    return api.events(endpoint, body(endpoint, PARIS_AND_ROME, tools=[WEATHER]))


def call_pieces(chunks):
    return [pieces for chunk in chunks if (pieces := chunk["choices"][0]["delta"].get("tool_calls"))]


def test_R1_arguments_arrive_whole_and_calls_count_from_0(api):
    pieces = [pieces[0] for pieces in call_pieces(two_calls(api, "chat"))]
    arrived = [(piece["index"], json.loads(piece["function"]["arguments"])) for piece in pieces]
    assert arrived == [(0, {"city": "Paris"}), (1, {"city": "Rome"})]


def test_R2_chat_has_one_chunk_a_call_and_usage_in_the_last(api):
    chunks = two_calls(api, "chat")
    assert {chunk["object"] for chunk in chunks} == {"chat.completion.chunk"}
    assert list(map(len, call_pieces(chunks))) == [1, 1]
    assert chunks[-1]["choices"][0]["finish_reason"] == "tool_calls"
    assert [chunk for chunk in chunks if "usage" in chunk] == chunks[-1:]


def test_R3_responses_has_four_events_a_call(api):
    events = two_calls(api, "responses")[-9:-1]
    kinds = ["output_item.added", "function_call_arguments.delta", "function_call_arguments.done", "output_item.done"]
    assert [event["type"].removeprefix("response.") for event in events] == kinds * 2
    added, delta, done, item = events[:4]
    assert added["item"]["arguments"] == ""
    assert delta["delta"] == done["arguments"] == item["item"]["arguments"] == '{"city": "Paris"}'


def test_R4_messages_has_three_events_a_call(api):
    *events, ending, _ = two_calls(api, "messages")[-8:]
    assert [event["type"].removeprefix("content_block_") for event in events] == ["start", "delta", "stop"] * 2
    assert events[0]["content_block"]["input"] == {}
    assert events[1]["delta"] == {"type": "input_json_delta", "partial_json": '{"city": "Paris"}'}
    assert (ending["type"], ending["delta"]["stop_reason"]) == ("message_delta", "tool_use")


@everywhere
def test_R5_with_tools_earlier_models_send_their_text_in_one_delta(api, endpoint):
    def is_held_back(model, tools):
        return len(text_deltas(api.events(endpoint, body(endpoint, "Hello", model, tools=tools)))) == 1

    assert [model for model in ALL_MODELS if is_held_back(model, [WEATHER])] == ALL_EARLIER
    assert not is_held_back(EARLIER, [])


def test_R6_the_fields_of_an_unstreamed_chat_reply(api):
    reply = api.ask("chat", PARIS)
    usage = reply["usage"]
    assert reply.keys() == {"id", "object", "created", "model", "choices", "usage"}
    assert isinstance(reply["choices"][0]["message"]["reasoning_content"], str)
    assert usage["total_tokens"] == usage["prompt_tokens"] + usage["completion_tokens"]
    assert usage["prompt_tokens_details"] == {"cached_tokens": 0}
    assert 0 < usage["completion_tokens_details"]["reasoning_tokens"] < usage["completion_tokens"]
