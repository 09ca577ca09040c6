"""Requests in gemini, converse and ollama."""

import json

import pytest
from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.client.connection import normalise_base_url
from schemalab.conversation.task import Output, Settings, Task, ToolChoice
from schemalab.conversation.turns import Call, Result, Text, Turn
from schemalab.doctor.request import explain, repair, target_for
from schemalab.importers.request_file import read_request_file
from schemalab.session import actions
from schemalab.text.document import Document, DocumentError
from schemalab.verdict import judge_value
from schemalab.wire.tools import as_written, read_tools
from tests.sessions import new_session
from tests.shared_data import json_lines
from tests.wire.makers import CHECKS
from tests.wire.native import WEATHER

SCHEMA = WEATHER["parameters"]
HELLO = (Turn.say("system", "Be brief."), Turn.say("user", "Hello"))
CALLS = (Call("a" * 80, "get_weather", '{"city":"Oslo"}'), Call("b|2", "now", "{oops"))
ROUND = (
    *HELLO,
    Turn("assistant", (Text("Looking."), *CALLS)),
    Turn("tool", (Result("b|2", "down", failed=True), Result("a" * 80, "cloudy"))),
    Turn.say("user", "And?"),
)
CONTENTS = [{"role": "user", "parts": [{"text": "Hi"}]}]
OLD_DIALECT = {
    "type": "OBJECT",
    "properties": {
        "type": {"type": "STRING", "nullable": True, "enum": ["A"]},
        "any_of": {"type": "ARRAY", "min_items": "1", "items": {"type": "INTEGER", "enum": ["7"]}},
    },
}
native = pytest.mark.parametrize("endpoint", CHECKS)


def tools(value):
    return read_tools(Document.of(value))


def encode(task, endpoint, provider="generic", model="m"):
    return wire.encode(task, providers.Target(provider, model, endpoint))


def edited(endpoint, body, **changes):
    return encode(replace(wire.read_request(wire.Request(endpoint, body, "m")), **changes), endpoint).body


@pytest.mark.slow
@native
@pytest.mark.parametrize("stream", [True, False])
def test_what_we_write_passes_the_makers_checks(endpoint, stream):
    listed = tools([WEATHER | {"strict": True}, {"name": "now", "description": ""}])
    choices = [None, *map(ToolChoice, ("auto", "required", "none")), ToolChoice("named", "now")]
    for output in (Output(), Output("json_object"), Output("json_schema", SCHEMA)):
        for choice in choices:
            task = Task(ROUND, output, listed, choice, Settings(stream, 0.5, 64))
            CHECKS[endpoint](encode(task, endpoint, "gemini", "gemini-3-flash").request)
    with pytest.raises(Exception, match="max_tokens"):
        CHECKS[endpoint](encode(Task(HELLO, settings=Settings(extra={"max_tokens": 1})), endpoint).request)


@pytest.mark.slow
@pytest.mark.parametrize("endpoint", ["gemini", "converse"])
def test_real_conversations_moved_to_a_native_format_pass_the_makers_checks(endpoint):
    rows = [row for row in json_lines("recorded/requests.jsonl") if row["status"] == 200 and row["format"] != endpoint]
    for row in rows[::3]:
        task = wire.read_request(wire.Request(row["format"], row["request"], row["model"]))
        own_tools = tuple(tool for tool in task.tools if not tool.built_in)
        CHECKS[endpoint](encode(replace(task, tools=own_tools), endpoint).request)


def test_gemini_pairs_results_by_name_in_the_order_of_the_calls():
    _, calls, results, _ = encode(Task(ROUND), "gemini", "gemini", "gemini-3-flash").body["contents"]
    assert [part["functionResponse"] for part in results["parts"]] == [
        {"name": "get_weather", "response": {"output": "cloudy"}},
        {"name": "now", "response": {"error": "down"}},
    ]
    assert ["thoughtSignature" in part for part in calls["parts"]] == [False, True, False]
    assert "thoughtSignature" not in json.dumps(encode(Task(ROUND), "gemini", "gemini", "gemini-2.5-flash").body)


def test_converse_alternates_roles_and_keeps_calls_paired_under_ids_that_it_takes():
    messages = encode(Task(ROUND), "converse").body["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant", "user"]
    calls = [block["toolUse"]["toolUseId"] for block in messages[1]["content"][1:]]
    assert [block["toolResult"]["toolUseId"] for block in messages[2]["content"][:2]] == calls[::-1]
    assert all(len(each) <= 64 and "|" not in each for each in calls)


@native
def test_calls_without_ids_are_paired_when_read(endpoint):
    def without_ids(value):
        if isinstance(value, dict):
            return {key: without_ids(each) for key, each in value.items() if key not in ("id", "tool_call_id")}
        return [without_ids(each) for each in value] if isinstance(value, list) else value

    request = encode(Task(ROUND), endpoint).request
    turns = wire.read_request(request.with_body(without_ids(request.body))).turns
    names = {call.id: call.name for turn in turns for call in turn.calls}
    answered = {
        names[result.call_id]: result.content.removeprefix("Error: ") for turn in turns for result in turn.results
    }
    assert answered == {"get_weather": "cloudy", "now": "down"}


def test_what_a_format_cannot_say_is_listed():
    task = Task(HELLO, tools=tools([WEATHER, {"googleSearch": {}}]), tool_choice=ToolChoice("none"))
    assert encode(task, "gemini").left_behind == ()
    for endpoint in ("converse", "ollama"):
        search, choice = encode(task, endpoint).left_behind
        assert "googleSearch" in search
        assert "tool choice" in choice
    imported = wire.read_request(wire.Request("gemini", {"contents": CONTENTS, "generationConfig": {"topK": 3}}))
    assert encode(imported, "chat").left_behind == ("generationConfig.topK from the imported gemini request",)


def test_ollama_streams_unless_told_not_to():
    body = {"model": "m", "messages": []}
    assert wire.read_request(wire.Request("ollama", body)).settings.stream
    assert edited("ollama", body) == body
    assert edited("ollama", body, settings=Settings(stream=False)) == body | {"stream": False}


@pytest.mark.parametrize(
    ("endpoint", "body", "group", "expected"),
    [
        ("gemini", {"generation_config": {"top_k": 3}}, "generation_config", {"top_k": 3, "maxOutputTokens": 9}),
        ("gemini", {"generationConfig": {"max_output_tokens": 1}}, "generationConfig", {"max_output_tokens": 9}),
        (
            "converse",
            {"inferenceConfig": {"topP": 1, "temperature": 0}},
            "inferenceConfig",
            {"topP": 1, "maxTokens": 9},
        ),
        ("ollama", {"model": "m", "stream": False, "options": {"seed": 1}}, "options", {"seed": 1, "num_predict": 9}),
    ],
)
def test_an_edit_keeps_the_rest_of_its_group_and_the_imported_spelling(endpoint, body, group, expected):
    assert edited(endpoint, body, settings=Settings(max_tokens=9)) == body | {group: expected}


def test_adding_a_schema_keeps_the_verbosity_beside_it():
    body = edited(
        "responses", {"model": "m", "input": "Hi", "text": {"verbosity": "low"}}, output=Output("json_object")
    )
    assert body["text"] == {"verbosity": "low", "format": {"type": "json_object"}}


def test_the_older_dialect_is_judged_by_its_meaning_and_kept_until_edited():
    config = {"response_mime_type": "application/json", "response_schema": OLD_DIALECT}
    body = {"contents": CONTENTS, "generationConfig": config}
    schema = wire.read_request(wire.Request("gemini", body)).output.schema
    answers = [{"type": None, "any_of": [7]}, {"type": "B"}, {"any_of": []}, {"any_of": ["7"]}]
    assert [judge_value(schema, each).kind for each in answers] == ["valid", "invalid", "invalid", "invalid"]
    assert edited("gemini", body, settings=Settings(temperature=1))["generationConfig"] == config | {"temperature": 1}
    assert edited("gemini", body, output=Output("json_schema", SCHEMA))["generationConfig"] == {
        "response_mime_type": "application/json",
        "responseJsonSchema": SCHEMA,
    }


DECLARED = WEATHER | {"parameters": SCHEMA | {"type": "OBJECT"}}
SPEC = {"toolSpec": {"name": WEATHER["name"], "description": WEATHER["description"], "inputSchema": {"json": SCHEMA}}}


@pytest.mark.parametrize(
    "written",
    [
        [{"functionDeclarations": [DECLARED]}],
        {"function_declarations": [WEATHER]},
        {"tools": {"functionDeclarations": DECLARED}},
        [DECLARED],
        {"name": WEATHER["name"], "description": WEATHER["description"], "parameters_json_schema": SCHEMA},
        [SPEC],
        SPEC,
        {"toolConfig": {"tools": [SPEC]}},
    ],
)
def test_a_tool_list_in_a_native_spelling_is_read(written):
    listed = tools(written)
    assert encode(Task(HELLO, tools=listed), "chat").body["tools"] == [{"type": "function", "function": WEATHER}]
    assert listed[0].written == tools(as_written(listed))[0].written
    assert json.dumps(listed[0].written) in json.dumps(encode(Task(HELLO, tools=listed), listed[0].spelling).body)


GOOGLE, VERTEX = "https://generativelanguage.googleapis.com/v1beta", "https://x-aiplatform.googleapis.com/v1"
PROJECT, AWS = f"{VERTEX}/projects/p/locations/x", "https://bedrock-runtime.eu-west-1.amazonaws.com"


@pytest.mark.parametrize(
    ("endpoint", "url", "pasted"),
    [
        ("gemini", f"{GOOGLE}/models/m:generateContent", [GOOGLE, f"{GOOGLE}/openai/", f"{GOOGLE}/models"]),
        ("gemini", f"{GOOGLE}/models/m:generateContent", [f"{GOOGLE}/models/other:streamGenerateContent?alt=sse"]),
        ("gemini", f"{VERTEX}/publishers/google/models/m:generateContent", [VERTEX, "x-aiplatform.googleapis.com"]),
        ("gemini", f"{PROJECT}/publishers/google/models/m:generateContent", [PROJECT, f"{PROJECT}/endpoints/openapi"]),
        ("converse", f"{AWS}/model/m/converse", [AWS, f"{AWS}/openai/v1", f"{AWS}/model/a:b/c/converse-stream"]),
        ("converse", "http://gateway:1/v1/model/m/converse", []),
        ("ollama", "http://box:1/api/chat", ["box:1", "http://box:1/v1", "box:1/api", "box:1/api/tags"]),
        ("ollama", "https://gateway.example/llm/api/chat?team=a", []),
        ("chat", "http://box:1/v1/chat/completions", ["box:1/api/chat"]),
    ],
)
def test_base_urls_as_people_paste_them(endpoint, url, pasted):
    request = encode(Task(HELLO), endpoint).request
    for given in (url, *pasted):
        base_url = normalise_base_url(given)
        assert wire.url_of(request, base_url) == wire.url_of(request, normalise_base_url(base_url)) == url, given


def test_a_model_stays_one_step_of_the_path():
    assert wire.path_of(wire.Request("converse", {}, "arn:aws:x/../y?z")) == "/model/arn:aws:x%2F..%2Fy%3Fz/converse"
    assert wire.path_of(wire.Request("gemini", {}, "models/m", True)) == "/models/m:streamGenerateContent?alt=sse"


def test_a_pasted_url_gives_the_model_and_the_preset_but_never_its_key():
    body = json.dumps({"contents": CONTENTS})
    file = read_request_file(f"curl '{GOOGLE}/models/m:streamGenerateContent?alt=sse&key=abc123XYZ' -d '{body}'")
    assert (file.model, file.url_stream, file.base_url) == ("m", True, providers.load("gemini").base_url)
    assert read_request_file(f"curl \"{GOOGLE}/models/${{MODEL}}:generateContent\" -d '{body}'").model == ""
    assert read_request_file('{"modelId": "m", "messages": []}').model == "m"


@pytest.mark.parametrize(
    "body", [{}, {"model": "m", "prompt": "Hi"}, {"inputs": "Hi"}, {"message": "Hi", "chat_history": []}, SCHEMA]
)
def test_detection_may_answer_unknown(body):
    assert wire.detect_endpoint(body) is None


@pytest.mark.parametrize(
    ("fields", "endpoint"),
    [
        ({}, "chat"),
        ({"options": {"num_ctx": 8000}, "temperature": 0}, "chat"),
        ({"options": {"num_ctx": 8000}, "keep_alive": "5m", "temperature": 0}, "ollama"),
        ({"messages": [{"tool_calls": [{"id": "a", "function": {"index": 0, "arguments": {}}}]}]}, "ollama"),
    ],
)
def test_a_bare_body_for_an_ollama_model_is_in_the_format_with_more_signs(fields, endpoint):
    file = read_request_file(json.dumps({"model": "llama3.2:3b", "messages": []} | fields))
    assert (file.provider, file.endpoint) == ("ollama", endpoint)


@pytest.mark.parametrize("base_url", ["http://box:1", "https://gateway.example/llm"])
@pytest.mark.parametrize("path", ["/responses", "/chat/completions", "/models/m:generateContent"])
def test_an_opened_command_goes_where_it_went(base_url, path):
    file, session = read_request_file(f"curl {base_url}{path} -d '{{}}'"), new_session()
    actions.open_pasted(session, file, "generic")
    assert wire.url_of(file.request, session.access.base_url(session.workspace.server)) == base_url + path


@pytest.mark.parametrize("endpoint", ["chat", "responses", "messages", "converse", "ollama"])
def test_a_repair_carries_geminis_contents_over_to_another_format(endpoint):
    file = read_request_file(json.dumps({"model": "m", "contents": CONTENTS}), endpoint=endpoint)
    body = repair(file, providers.target("generic", "m", endpoint), "Unknown parameter: 'contents'.").body
    assert [turn.text for turn in wire.read_request(wire.Request(endpoint, body)).turns] == ["Hi"]


@pytest.mark.parametrize("url", [f"{PROJECT}/endpoints/12:generateContent", f"{GOOGLE}/tunedModels/a:generateContent"])
def test_a_tuned_model_keeps_its_address(url):
    file = read_request_file(f"curl {url} -d '{{}}'")
    assert file.model in ("endpoints/12", "tunedModels/a")
    assert wire.url_of(file.request, file.base_url) == url


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/embeddings", {"model": "m", "input": "Hi"}),
        ("/messages/count_tokens?beta=true", {"model": "claude-x", "messages": []}),
        ("/models/m:countTokens", {"contents": CONTENTS}),
    ],
)
def test_another_operation_is_in_no_format_that_we_know(path, body):
    with pytest.raises(DocumentError, match="unknown"):
        read_request_file(f"curl 'https://gateway.example/v1{path}' -d '{json.dumps(body)}'")


def test_a_token_limit_joins_the_settings_in_their_own_spelling():
    request = wire.Request("gemini", {"generation_config": {"seed": 1}}, "m")
    assert wire.with_token_limit(request, 9, "gemini").body == {"generation_config": {"seed": 1, "maxOutputTokens": 9}}


@pytest.mark.parametrize(("model", "effect"), [(None, "note"), ("gemini-3-flash-preview", "rejected")])
def test_a_body_that_names_no_model_is_not_refused_for_what_only_some_models_demand(model, effect):
    call, result = {"functionCall": {"name": "f"}}, {"functionResponse": {"name": "f", "response": {}}}
    contents = [*CONTENTS, {"role": "model", "parts": [call]}, {"role": "user", "parts": [result]}]
    file = read_request_file(json.dumps({"contents": contents}))
    findings = explain(file, target_for(file, model=model)).findings
    assert [(each.rule, each.effect) for each in findings] == [("request.no-thought-signature", effect)]
