import json

import pytest

from schemalab import wire
from schemalab.conversation.task import Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Turn
from schemalab.providers import Target
from tests.doctor.replies.judging import CITY, TOOLS, TRIP, asking, causes_of, tool, verdict_of, wanting
from tests.servers import completion, delta, sse

OSLO = '{"city": "Oslo"}'
WITH_TOOLS = asking(tools=TOOLS)
JSON_MODE = {"type": "json_object"}
DIARY = "On that day we watered the beans and moved the compost. " * 600


def calling(name, arguments, finish="tool_calls"):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return completion(None, finish, tool_calls=[{"id": "a", "function": {"name": name, "arguments": text}}])


def counted(reply, read, written, **more):
    return reply | {"usage": {"prompt_tokens": read, "completion_tokens": written, **more}}


def thinking(tokens):
    return {"completion_tokens_details": {"reasoning_tokens": tokens}}


def streamed_calls(*keys):
    entries = ({**key, "function": {"name": "get_weather", "arguments": OSLO}} for key in keys)
    return sse(*(delta(tool_calls=[entry]) for entry in entries), delta("tool_calls"), "[DONE]")


CUT = completion('{"city": "Os', "length")
LIMITED = wanting(CITY, max_tokens=300)
CASES = {
    "double-encoded": [
        (WITH_TOOLS, calling("get_weather", json.dumps(OSLO))),
        (WITH_TOOLS, calling("get_weather", json.dumps(OSLO)[1:-1])),
        (WITH_TOOLS, calling("get_weather", {"arguments": OSLO})),
        (WITH_TOOLS, calling("plan_trip", {"stops": f"[{OSLO}]"})),
        (WITH_TOOLS, calling("plan_trip", {"stops": [OSLO]})),
        (asking(tools=[tool("find", CITY | {"required": []})]), calling("find", {"input": OSLO})),
        (WITH_TOOLS, calling("plan_trip", {"stops": [], "days": "2"})),
        (wanting({"properties": {"to": {"anyOf": [CITY, {"type": "null"}]}}}), completion(json.dumps({"to": OSLO}))),
        (wanting(CITY), completion(json.dumps(OSLO))),
    ],
    "answer-in-reasoning": [
        (wanting(CITY), completion("\n\n", reasoning=f"It is Oslo. {OSLO}")),
        (wanting(CITY), completion(f"<think>{OSLO}")),
        (asking(), completion(None, reasoning_content="Yes, it is raining.")),
    ],
    "reasoning-in-answer": [
        (wanting(CITY), completion(f"<think>Hm.</think>\n{OSLO}")),
        (asking(response_format=JSON_MODE), sse(delta(content="<thi"), delta("stop", content=f"nk></think>{OSLO}"))),
        (wanting(CITY), completion(f"It must be Oslo.\n</think>\n\n{OSLO}")),
    ],
    "arguments-as-object": [
        (WITH_TOOLS, completion(None, tool_calls=[{"function": {"name": "get_weather", "arguments": {"city": "A"}}}])),
    ],
    "reasoning-used-limit": [
        (LIMITED, counted(CUT, 20, 300, **thinking(290))),
        (LIMITED, counted(CUT, 20, 6, total_tokens=320)),
        (LIMITED, counted(completion("", reasoning="Hm. " * 300), 20, 300)),
        (LIMITED, completion("<think>Let me see", "length")),
        (LIMITED, counted(completion("", "length"), 20, 300)),
    ],
    "whitespace-loop": [
        (LIMITED, completion('{"city":' + "\n" * 40, "length")),
        (LIMITED, completion('{"city": "Oslo' + "\\n" * 90, "length")),
        (LIMITED, completion(OSLO + " \t" * 90, "length")),
        (asking(response_format=JSON_MODE), completion("\n \n" * 200)),
        (WITH_TOOLS, calling("get_weather", '{"city"' + " " * 99, "length")),
        (LIMITED, sse(delta(content='{"city":' + "\r\n" * 50))),
        (LIMITED, counted(CUT, 20, 300, **thinking(0))),
    ],
    "context-truncated": [
        (asking(DIARY), counted(completion("A diary."), 2050, 4)),
        (asking(DIARY), counted(completion("A diary."), 3871, 4)),
        (LIMITED, counted(CUT, 3000, 17)),
        (wanting(CITY), counted(CUT, 4050, 46)),
        (LIMITED, counted(completion("", "length", reasoning="Hm."), 8150, 42)),
        (LIMITED, completion('{"city', "model_length")),
    ],
    "merged-stream-calls": [
        (WITH_TOOLS, streamed_calls({"index": 0, "id": "a"}, {"index": 0, "id": "b"})),
        (WITH_TOOLS, streamed_calls({"id": "a"}, {"id": "b"})),
        (WITH_TOOLS, streamed_calls({"index": 0, "id": "a"}, {"index": 1, "id": "a"})),
        (WITH_TOOLS, streamed_calls({"index": 0, "id": "a"}, {"index": 0, "id": "a"})),
    ],
    "schema-echo": [
        (wanting(CITY), completion(json.dumps(CITY))),
        (wanting(CITY), completion(f"```json\n{json.dumps(CITY)}\n```")),
        (wanting(CITY), completion(f'{{"type": "object", "properties": {OSLO}}}')),
        (wanting(CITY), completion('{"city": {"type": "string", "value": "Oslo"}}')),
        (wanting({"properties": CITY["properties"]}), completion(f'{{"properties": {OSLO}}}')),
        (WITH_TOOLS, calling("get_weather", CITY)),
        (asking(f"Answer by this schema: {json.dumps(CITY)}"), completion(f'{{"properties": {OSLO}}}')),
        (asking(f"Follow {json.dumps(CITY)}", response_format=JSON_MODE), completion(json.dumps(CITY))),
    ],
    "schema-ignored": [
        (wanting(CITY), completion("It is **Oslo**.")),
        (wanting(CITY), completion(f"```json\n{OSLO}\n```")),
        (wanting(CITY), completion('{"town": "Oslo"}')),
        (wanting(CITY, strict=False), completion('{"city": 7}')),
        (asking(response_format=JSON_MODE), completion("Oslo.")),
        (asking(tools=[tool("get_weather", CITY, strict=True)]), calling("get_weather", {})),
        (asking(text={"format": {"type": "json_schema", "name": "a", "schema": CITY}}), completion("Oslo.")),
    ],
    "": [
        (asking(), completion("<think>Hm.</think>Oslo.")),
        (wanting(CITY), completion('{"city": "</think>1"}')),
        (asking(f"Indent this: {json.dumps(CITY)}"), completion(json.dumps(CITY, indent=2))),
        (wanting(CITY), completion(json.dumps({"city": OSLO}))),
        (wanting(CITY), counted(completion(OSLO, reasoning=f"{OSLO}?"), 20, 900, **thinking(890))),
        (wanting(TRIP), completion(json.dumps({"stops": [{"city": "Oslo"}]}, indent=24))),
        (wanting({"properties": {"properties": CITY}}), completion(f'{{"properties": {OSLO}}}')),
        (wanting({"type": "integer", "minimum": 3}), completion("1")),
        (WITH_TOOLS, calling("plan_trip", {"stops": "Oslo"})),
        (WITH_TOOLS, streamed_calls({"index": 1, "id": "a"}, {"index": 2, "id": "b"})),
        (asking(DIARY), counted(completion("A diary."), 7210, 4)),
        (asking(DIARY), counted(completion("A diary."), 0, 0)),
        (asking(max_tokens=300), counted(completion("Once upon " * 99, "length"), 20, 300, **thinking(50))),
        (asking(max_tokens=9000), counted(completion("Once upon " * 2000, "length"), 20, 4096)),
        (asking(tools=[{"type": "custom", "name": "shell"}]), completion("", reasoning="I will run it.")),
    ],
}


@pytest.mark.parametrize(
    ("kind", "body", "reply"),
    [pytest.param(kind, *case, id=f"{kind}{index}") for kind in CASES for index, case in enumerate(CASES[kind])],
)
def test_a_reply_gets_just_its_own_cause(kind, body, reply):
    assert causes_of(body, reply) == [kind] * bool(kind)


def test_a_loop_is_not_told_to_raise_the_limit():
    verdict = verdict_of(*CASES["whitespace-loop"][0])
    assert (verdict.kind, "Raise" in verdict.advice) == ("cut_off", False)


def test_a_call_inside_the_reasoning_has_both_causes():
    reply = completion("", reasoning=f'So:\n<tool_call>{{"name": "get_weather", "arguments": {OSLO}}}</tool_call>')
    assert causes_of(WITH_TOOLS, reply) == ["answer-in-reasoning", "call-as-text"]


def test_reasoning_alone_is_no_text_answer():
    assert verdict_of(*CASES["answer-in-reasoning"][2]).kind == "empty"


def test_each_choice_has_its_own_causes():
    choices = [completion(text)["choices"][0] for text in (OSLO, "Oslo.")]
    verdict = verdict_of(wanting(CITY), {"choices": choices})
    assert [len(each.causes) for each in (verdict, *verdict.choices)] == [1, 0, 1]


def test_cached_input_is_no_cut_prompt():
    usage = {"input_tokens": 300, "cache_read_input_tokens": 7000, "output_tokens": 3}
    reply = {"type": "message", "content": [{"type": "text", "text": "A diary."}], "stop_reason": "end_turn"}
    assert causes_of(asking(DIARY), reply | {"usage": usage}, "messages") == []


def native_reply(endpoint, text="", arguments=None):
    call = arguments and {"name": "get_weather"}
    if endpoint == "gemini":
        part = {"functionCall": call | {"args": arguments}} if call else {"text": text}
        return {"candidates": [{"content": {"parts": [part]}, "finishReason": "STOP"}]}
    if endpoint == "converse":
        block = {"toolUse": call | {"toolUseId": "a", "input": arguments}} if call else {"text": text}
        return {"output": {"message": {"content": [block]}}, "stopReason": "end_turn"}
    calls = [{"function": call | {"arguments": arguments}}] if call else []
    return {"message": {"content": text, "tool_calls": calls}, "done": True, "done_reason": "stop"}


@pytest.mark.parametrize("endpoint", ["gemini", "converse", "ollama"])
def test_the_native_formats_have_causes_too(endpoint):
    task = Task((Turn.say("user", "Oslo?"),), tools=(Tool("get_weather", parameters=CITY),))
    body = wire.encode(task, Target("generic", "m", endpoint)).body
    assert causes_of(body, native_reply(endpoint, '[get_weather(city="Oslo")]'), endpoint) == ["call-as-text"]
    assert causes_of(body, native_reply(endpoint, arguments=OSLO), endpoint) == ["double-encoded"]
    assert causes_of(body, native_reply(endpoint, arguments=json.loads(OSLO)), endpoint) == []
