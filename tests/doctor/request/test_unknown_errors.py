"""Errors in words that no provider's file has, from a server that we do not know. All the wordings are made up."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab import providers
from schemalab.doctor.request import explain, explain_error, repair
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile, read_request_file, schema_instead
from schemalab.text import pointer
from schemalab.text.document import parse
from schemalab.wire import Request
from tests.doctor.request.bodies import QUESTION, STRING, Case, calls, closed, output, request, results, tool
from tests.doctor.request.native_bodies import SOUND

GONE = object()
PICTURE = {"type": "image_url", "image_url": {"url": "https://pictures.test/a.png"}}
SCHEMA = closed(size=STRING | {"maxLength": 9}, kind={"const": "box"})
AT = "/tools/0/function/parameters/properties"
BODY = request(
    "chat",
    {"role": "developer", "content": "Answer in JSON."},
    {"role": "user", "content": [{"type": "text", "text": "Look."}, PICTURE], "mood": "calm"},
    *calls("chat", "call-7"),
    *results("chat", "call-7"),
    {"role": "user", "content": [{"type": "text", "text": "And?"}]},
    tools=[tool("chat", schema=SCHEMA), {"type": "abacus"}],
    tool_choice="required",
    temperature=1.8,
    top_p=0.5,
    max_tokens=9000,
    stop=["a", "b", "c"],
    reasoning_effort="xhigh",
    user="",
    **output("chat", closed(a=STRING)),
)

# The error, its complaint, where it points, and what the repair leaves there
CASES = [
    ("`top_p` is deprecated here", "unsupported", "/top_p", GONE),
    ("topP is not accepted when temperature is set", "unsupported", "/top_p", GONE),
    ("Unknown argument max_tokens. Use 'token_cap' instead.", "unsupported", "/max_tokens", GONE),
    ("Our models can't accept pictures: vision is unavailable", "unsupported", "/messages/1/content/1", GONE),
    ("Turbo mode does not allow forcing a tool", "unsupported", "/tool_choice", GONE),
    ("body.messages.1.UserTurn.mood: extra fields are refused", "unsupported", "/messages/1/mood", GONE),
    ("The role 'developer' is unknown to us", "unsupported", "/messages/0/role", "system"),
    ("Keyword maxLength is not implemented", "unsupported", f"{AT}/size/maxLength", GONE),
    ("The schema of look_up uses const, which is not allowed", "unsupported", f"{AT}/kind/const", GONE),
    ("Structured outputs and tools are mutually exclusive", "conflict", "/response_format", GONE),
    ("temperature has to lie between 0 and 1.5", "range", "/temperature", 1.5),
    ("We allow at most 4,096 output tokens", "range", "/max_tokens", 4096),
    ("stop takes at most 2 items", "too-long", "/stop", ["a", "b"]),
    ("Reasoning effort has to be one of: low, medium, high", "one-of", "/reasoning_effort", "high"),
    ("Each of tools[1] has to be one of 'function', 'mcp'", "one-of", "/tools/1/type", GONE),
    ("messages[4].content has to be a string", "type", "/messages/4/content", "And?"),
    ("In messages.4 we found: messages.4.content has to be a string", "type", "/messages/4/content", "And?"),
    ("The name 'look_up' is not allowed", "unsupported", "/tools/0/function/name", "look_up"),
    ("The schema of `look_up` is malformed", "invalid", "/tools/0/function/parameters", SCHEMA),
    ("'user' may not be blank", "empty", "/user", GONE),
    ("Could not download the picture at its URL", "unreadable", "/messages/1/content/1", PICTURE),
    ("Tool use needs the flag --with-tools", "server-setting", "/tools", BODY["tools"]),
]
WRAPPINGS = [
    "{}".format,
    lambda said: f"12:00 INFO sending temperature and tools\n12:01 ERROR {said}\n12:01 DEBUG stream is not supported",
    lambda said: f'Traceback (most recent call last):\n  File "a.py"\n    send(top_p=1)\nacme.ApiError: 400 {said}',
    lambda said: json.dumps({"error": {"message": f"Upstream failed: {json.dumps({'detail': said})}"}}),
]


def value_at(body, place):
    try:
        return pointer.lookup(body, place)
    except LookupError:
        return GONE


@pytest.mark.slow
@pytest.mark.parametrize(("error", "complaint", "place", "after"), CASES)
def test_the_error_s_words_lead_to_the_place_and_the_repair(error, complaint, place, after):
    case = Case("generic", "chat", BODY)
    for wrap in WRAPPINGS:
        explanation = case.explain(wrap(error))
        first = explanation.findings[0]
        assert (first.rule, first.pointer, explanation.recognised) == (f"error.{complaint}", place, True)
        assert error in first.message
    assert value_at(case.repair(error).body, place) == after


def test_a_repair_takes_along_what_depends_on_it():
    case = Case("generic", "chat", BODY)
    assert case.repair("Unknown argument max_tokens. Use 'token_cap' instead.").body["token_cap"] == 9000
    assert not {"tools", "tool_choice"} & case.repair("Function calling is switched off: unavailable").body.keys()
    assert value_at(case.repair("'const' is not allowed").body, f"{AT}/kind") == {"enum": ["box"]}
    turns = case.repair("The id call-7 has to be alphanumeric, with a length of 12").body["messages"]
    assert turns[2]["tool_calls"][0]["id"] == turns[3]["tool_call_id"]
    assert (turns[3]["tool_call_id"].isalnum(), len(turns[3]["tool_call_id"])) == (True, 12)


@pytest.mark.parametrize(
    ("roles", "error", "index", "after"),
    [
        ("user user", "Speakers have to take alternate turns", 1, "user assistant user"),
        ("user assistant", "The final turn has to be the user's", 1, "user assistant user"),
        ("assistant user", "A chat needs to begin with a user", 0, "user assistant user"),
        ("user system", "A system prompt belongs at the start", 1, "user user"),
    ],
)
def test_an_error_about_order_finds_the_turn(roles, error, index, after):
    case = Case("generic", "chat", request("chat", *(QUESTION | {"role": role} for role in roles.split())))
    assert case.explain(error).findings[0].pointer == f"/messages/{index}"
    assert [turn["role"] for turn in case.repair(error).body["messages"]] == after.split()


@pytest.mark.parametrize(
    ("fields", "error", "place"),
    [
        (
            {"content": [{"type": "thinking"}, {"type": "text", "text": "A"}]},
            "Thinking input is unavailable",
            "content/0",
        ),
        ({"content": "A", "reasoning_content": "Hm"}, "We do not accept reasoning history", "reasoning_content"),
        ({"content": ""}, "A text's length has to be more than 0", "content"),
    ],
)
def test_an_error_about_an_earlier_reply_finds_and_mends_it(fields, error, place):
    body = request("chat", QUESTION, {"role": "assistant", **fields}, QUESTION, reasoning_effort="low")
    case, place = Case("generic", "chat", body), f"/messages/1/{place}"
    assert case.explain(error).findings[0].pointer == place
    assert value_at(case.repair(error).body, place) != value_at(body, place)


@pytest.mark.parametrize("endpoint", providers.ENDPOINTS)
def test_a_feature_is_found_in_every_format(endpoint):
    is_native = endpoint in ("gemini", "converse")
    body = SOUND[endpoint] if is_native else request(endpoint, tools=[tool(endpoint.replace("ollama", "chat"))])
    case, error = Case("generic", endpoint, body), "Function calling is unavailable on your plan"
    place = case.explain(error).findings[0].pointer
    assert place == ("/toolConfig/tools" if endpoint == "converse" else "/tools")
    assert value_at(case.repair(error).body, place) is GONE


@pytest.mark.parametrize(
    "error", ["Invalid request.", "Bad input: a parameter is not supported", "The model failed, message lost", "seed?"]
)
def test_an_error_that_names_nothing_in_the_request_stays_unrecognised(error):
    assert not Case("generic", "chat", BODY).explain(error).recognised
    assert not explain_error(error).recognised


NAMES = [
    "messages",
    "messages[1]",
    "content",
    "'role'",
    "tools.0",
    "tools[1].type",
    "'type'",
    "'name'",
    "stop.0",
    "image",
]
NAMES += ["'maxLength'", "'size'", "response_format", "tool_choice", "call-7", "'arguments'", "'model'", "'properties'"]
SAYINGS = ["is unsupported", "is unknown, use 'a.b'", "must be a string", "must be a list", "must be an object"]
SAYINGS += ["must be one of 01, 2.", "has at most 1 item", "is empty", "must be <= 0", "must alternate", "must be a-z"]


@pytest.mark.slow
@given(st.sampled_from([("chat", BODY), *SOUND.items()]), st.sampled_from(NAMES), st.sampled_from(SAYINGS))
def test_any_complaint_about_anything_gives_a_sound_repair(sample, name, saying):
    case = Case("generic", *sample)
    repaired = case.repair(f"{name} {saying}")
    assert case.file.body == sample[1]
    assert repaired.changes or repaired.body == sample[1]
    assert "None" not in repaired.changes


@pytest.mark.parametrize(
    ("error", "rule", "words"),
    [
        ("Error code: 429 - {'error': {'message': 'Slow down.'}}", "error.rate-limit", "rate limit"),
        ("Invalid schema for function 'f': In context=(), 'contains' is not permitted.", "openai.", "`contains`"),
        ("`warp_factor` is deprecated", "error.unsupported", "`warp_factor`"),
    ],
)
def test_an_error_alone_names_its_cause(error, rule, words):
    (finding,) = explain_error(error).findings
    assert finding.rule.startswith(rule)
    assert words in finding.message


def test_an_error_alone_that_several_rules_share_is_not_pinned_on_one():
    first, *others = explain_error("Invalid schema for function 'f': In context=(), 'oneOf' is not permitted.").findings
    assert (first.rule, "`oneOf`" in first.message) == ("error.unsupported", True)
    assert [each.message.partition(":")[0] for each in others] == ["Possibly", "Possibly"]


@pytest.mark.parametrize("owner", ["function 'f'", "response_format 'r'"])
def test_an_error_with_just_a_schema_points_into_it(owner):
    schema = closed(site=STRING | {"format": "uri"}, link=STRING | {"format": "uri"})
    error = f"Invalid schema for {owner}: In context=('properties', 'link'), 'uri' is not a valid format."
    first = explain_error(error, parse(json.dumps(schema, indent=1))).findings[0]
    assert (first.pointer, first.line, first.effect) == ("/properties/link/format", 10, "rejected")


def test_an_error_with_just_a_pydantic_class_points_at_its_field():
    code = "from pydantic import BaseModel, Field\nclass B(BaseModel):\n    a: int\n    b: str = Field(max_length=3)\n"
    assert explain_error("maxLength is not implemented", schema_instead(code)).findings[0].line == 4


def test_an_error_with_just_the_tools_points_into_them():
    tools = parse(json.dumps([tool("messages"), tool("messages", "pack", SCHEMA)]))
    first = explain_error("maxLength is not implemented", tools).findings[0]
    assert first.pointer == "/1/input_schema/properties/size/maxLength"


def first_finding(body, error):
    pasted = RequestFile.of(Request("messages" if "system" in body else "chat", body))
    target = providers.target(providers.GENERIC, endpoint=pasted.endpoint)
    return explain(pasted, target, error).findings[0], repair(pasted, target, error).body


BARE = {"type": "function", "function": {"name": "reset"}}
CUT_OFF = {"id": "c", "type": "function", "function": {"name": "look_up", "arguments": '{"a": "b'}}
ANSWER = {"role": "assistant", "content": "Yes."}
CACHED = {"role": "user", "content": [{"type": "text", "text": "Hi", "cache_control": {}}]}


@pytest.mark.parametrize(
    ("fields", "error", "rule", "place"),
    [
        ({"top_p": 0}, "top_p取值无效", "error.invalid", "/top_p"),
        ({"render_mode_args": {}}, "render_mode is unsupported", "error.unsupported", "/render_mode_args"),
        ({"messages": [QUESTION, ANSWER]}, "We refuse chats ending in an assistant turn", "error.order", "/messages/1"),
        ({"messages": [QUESTION, ANSWER]}, r"messages\[1\]: malformed", "error.invalid", "/messages/1"),
        ({"messages": [ANSWER]}, "Send at least one user message", "error.no-user-turn", "/messages"),
        ({}, "`prompt` tokens + `max_tokens` must be <= 99", "error.context-length", "/messages"),
        ({"messages": [ANSWER | {"content": ""}]}, "Turns must have a text", "error.empty", "/messages/0/content"),
        ({}, "jinja failed: 'x' is undefined", "error.chat-template", "/messages"),
        ({"tools": [tool("chat"), BARE]}, "'parameters' is required", "error.required", "/tools/1/function"),
        (
            {"top_p": 1, "seed": 1},
            "app-1 | top_p: 1\napp-1 | ApiError: seed is unsupported",
            "error.unsupported",
            "/seed",
        ),
        (
            {"system": "Be brief.", "messages": [CACHED]},
            "messages.0.content.0.text.cache_control: not allowed",
            "error.unsupported",
            "/messages/0/content/0/cache_control",
        ),
    ],
)
def test_other_ways_to_name_a_fault(fields, error, rule, place):
    found, _ = first_finding(request("chat", QUESTION) | fields, error)
    assert (found.rule, found.pointer) == (rule, place)


def test_a_server_s_guess_at_a_name_is_not_followed():
    _, repaired = first_finding(request("chat", QUESTION, store=False), "'store' is unsupported, did you mean 'stop'?")
    assert not repaired.keys() & {"store", "stop"}


def test_arguments_that_were_cut_off_are_found_and_kept():
    body = request("chat", QUESTION, {"role": "assistant", "tool_calls": [CUT_OFF]}, *results("chat", "c"))
    found, repaired = first_finding(body, "Unterminated string starting at: line 1 column 7 (char 6)")
    assert found.rule == "request.arguments-not-json"
    assert json.loads(pointer.lookup(repaired, found.pointer)) == {"unparsed": '{"a": "b'}


def test_another_api_s_body_is_not_judged_as_one_of_ours():
    with pytest.raises(SchemaLabError, match="format of this request is unknown"):
        read_request_file("""curl https://llm.test/v1beta/interactions -d '{"model": "m", "input": "Hi"}'""")
