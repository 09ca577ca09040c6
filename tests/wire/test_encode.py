import pytest

from schemalab import providers, wire
from schemalab.conversation.task import Output, Settings, Task, ToolChoice
from schemalab.conversation.turns import Call, Native, Result, Turn
from schemalab.text import document
from schemalab.wire.tools import read_tools

SCHEMA = {"type": "object", "properties": {"z": {"const": 1}, "a": {}}}
HELLO = (Turn.say("user", "Hello"),)
COMPATIBLE = ("chat", "responses", "messages")
SPELLINGS = [
    {"type": "function", "function": {"name": "f", "description": "d", "parameters": SCHEMA}},
    {"type": "function", "name": "f", "description": "d", "parameters": SCHEMA, "strict": False},
    {"name": "f", "description": "d", "input_schema": SCHEMA},
]


def encode(task, endpoint="chat", provider="shannon", model="m", server=""):
    return wire.encode(task, providers.target(provider, model, endpoint), server)


def tools(*entries):
    return read_tools(document.Document.of(list(entries)))


def test_unset_settings_are_not_sent():
    assert list(encode(Task(HELLO)).body) == ["model", "messages"]
    assert list(encode(Task(HELLO), "responses").body) == ["model", "input"]
    needing = encode(Task(HELLO), "messages")
    assert list(needing.body) == ["model", "max_tokens", "messages"]
    assert str(needing.body["max_tokens"]) in needing.notes[0]


def test_zero_is_a_setting_and_extra_fields_are_laid_over():
    settings = Settings(temperature=0, extra={"top_p": 0.5, "response_format": {"extra": 1}})
    body = encode(Task(HELLO, Output("json_object"), settings=settings)).body
    assert (body["temperature"], body["top_p"]) == (0, 0.5)
    assert body["response_format"] == {"type": "json_object", "extra": 1}


@pytest.mark.parametrize("endpoint", providers.ENDPOINTS)
def test_a_schema_goes_out_in_its_own_key_order(endpoint):
    sent = wire.serialise(encode(Task(HELLO, Output("json_schema", SCHEMA)), endpoint).body)
    assert wire.serialise(SCHEMA) in sent.replace(b"\\", b"")


def test_O4_a_schema_travels_as_a_forced_tool_on_shannons_messages():
    task = Task(HELLO, Output("json_schema", SCHEMA, "person"))
    shannon = encode(task, "messages")
    assert shannon.body["tool_choice"] == {"type": "tool", "name": "person"}
    assert shannon.body["tools"][0]["input_schema"] == SCHEMA
    assert "forced tool" in " ".join(shannon.notes)
    anthropic = encode(task, "messages", "anthropic").body
    assert (anthropic["output_config"]["format"]["schema"], "tools" in anthropic) == (SCHEMA, False)


@pytest.mark.parametrize("written", SPELLINGS)
def test_tools_in_any_spelling_reach_every_endpoint(written):
    for endpoint, expected in zip(COMPATIBLE, SPELLINGS, strict=True):
        (sent,) = encode(Task(HELLO, tools=tools(written)), endpoint).body["tools"]
        assert wire.serialise(sent).replace(b',"strict":false', b"") == wire.serialise(expected).replace(
            b',"strict":false', b""
        )


def test_responses_always_gets_strict():
    assert encode(Task(HELLO, tools=tools(SPELLINGS[0])), "responses").body["tools"][0]["strict"] is False


@pytest.mark.parametrize(
    ("choice", "spellings"),
    [
        (ToolChoice("required"), ["required", "required", {"type": "any"}]),
        (
            ToolChoice("named", "f"),
            [
                {"type": "function", "function": {"name": "f"}},
                {"type": "function", "name": "f"},
                {"type": "tool", "name": "f"},
            ],
        ),
    ],
)
def test_tool_choice_in_three_spellings(choice, spellings):
    task = Task(HELLO, tools=tools(SPELLINGS[0]), tool_choice=choice)
    assert [encode(task, endpoint).body["tool_choice"] for endpoint in COMPATIBLE] == spellings


def test_token_limit_and_usage_fields_follow_the_provider():
    streamed, whole = (Task(HELLO, settings=Settings(stream, max_tokens=5)) for stream in (True, False))
    assert encode(streamed, provider="openai").body["stream_options"] == {"include_usage": True}
    assert list(encode(whole, provider="openai").body) == ["model", "messages", "max_completion_tokens"]
    assert list(encode(whole, provider="generic").body) == ["model", "messages", "max_tokens"]


def test_a_signature_goes_back_to_its_origin_alone():
    thinking = {"role": "assistant", "content": [{"type": "thinking", "thinking": "hm", "signature": "sig-1"}]}
    native = Native("messages", (thinking,), "here", "m", ("signed thinking",))
    task = Task((*HELLO, Turn("assistant", (Call("a.1", "f", "{}"),), native), Turn("tool", (Result("a.1", "ok"),))))
    home = encode(task, "messages", server="here")
    assert (home.body["messages"][1], home.left_behind) == (thinking, ())
    for away in ({"server": "there"}, {"server": "here", "model": "other"}, {"server": "here", "endpoint": "chat"}):
        encoded = encode(task, **{"endpoint": "messages", **away})
        assert b"sig-1" not in wire.serialise(encoded.body)
        assert encoded.left_behind == ("signed thinking from m on messages",)


def test_without_a_store_reasoning_is_asked_for_encrypted_and_a_bare_id_stays_behind():
    turn = Turn("assistant", (), Native("responses", ({"type": "reasoning", "id": "rs_1", "summary": []},)))
    encoded = encode(Task((*HELLO, turn), settings=Settings(extra={"store": False})), "responses")
    assert encoded.body["include"] == ["reasoning.encrypted_content"]
    assert (len(encoded.body["input"]), len(encoded.left_behind)) == (1, 1)


def test_T9_a_failure_is_sent_as_result_text():
    task = Task((Turn("assistant", (Call("1", "f", "{}"),)), Turn("tool", (Result("1", "down", failed=True),))))
    assert encode(task).body["messages"][-1] == {"role": "tool", "tool_call_id": "1", "content": "Error: down"}
    assert encode(task, "responses").body["input"][-1]["output"] == "Error: down"
    assert encode(task, "messages").body["messages"][-1]["content"][0]["is_error"] is True


@pytest.mark.parametrize(
    ("provider", "given", "moved"),
    [("shannon", {}, True), ("shannon", {"strict": False}, False), ("openai", {}, False)],
)
def test_an_absent_strict_keeps_its_meaning_in_another_format(provider, given, moved):
    output = {"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "object"}, **given}}
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "response_format": output}
    task = wire.read_request(wire.Request("chat", body))
    assert wire.encode(task, providers.target(provider, "m", "chat")).body == body
    assert wire.encode(task, providers.target(provider, "m", "responses")).body["text"]["format"]["strict"] is moved


def blocks(*texts):
    return [{"type": "text", "text": text} for text in texts]


def test_a_prompt_s_blocks_stay_apart_in_another_format_and_an_answer_s_run_on():
    call = {"type": "tool_use", "id": "c", "name": "f", "input": {}}
    turns = [
        {"role": "user", "content": blocks("Total 12", "34 came back. ", "Why?")},
        {"role": "assistant", "content": [*blocks("It is o", "dd."), call]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": blocks("1", "2")}]},
    ]
    body = {"model": "m", "max_tokens": 9, "system": blocks("Be brief", "Use JSON"), "messages": turns}
    task = wire.read_request(wire.Request("messages", body))
    said = [turn["content"] for turn in encode(task).body["messages"]]
    assert said == ["Be brief\nUse JSON", "Total 12\n34 came back. Why?", "It is odd.", "1\n2"]
    assert encode(task, "messages").body == body
