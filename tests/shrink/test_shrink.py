import json
import random

import pytest

from schemalab import wire
from schemalab.client.batch import Batch
from schemalab.client.connection import Connection
from schemalab.client.job import Client
from schemalab.importers.request_file import RequestFile, read_request_file
from schemalab.schema.walk import walk
from schemalab.shrink import shrink, shrink_budget
from schemalab.text import pointer
from tests.doctor.request.bodies import (
    OUTPUT_SCHEMA_AT,
    QUESTION,
    STRING,
    Case,
    calls,
    closed,
    output,
    rejections,
    request,
    results,
    tool,
)
from tests.servers import completion, serve

ROOT = OUTPUT_SCHEMA_AT["chat"]
KEY = "plain-key-of-this-test"


def run(body, judge, endpoint="chat", budget=None, on_progress=None, error=""):
    """`judge(body)` gives None to accept, a message for a 400, or (status, message)."""
    received = []

    def respond(handler):
        received.append(json.loads(handler.body))
        verdict = judge(received[-1])
        status, message = verdict if isinstance(verdict, tuple) else (400, verdict)
        payload = {"error": {"message": message}} if message else completion("ok")
        handler.reply(payload, status if message else 200, retry_after_ms="1")

    with serve(respond) as server:
        client = Client(Connection("mock", "generic", server.url, KEY))
        pasted = RequestFile.of(wire.Request(endpoint, body, "m"))
        batch = Batch(budget or shrink_budget(pasted.request))
        shrunk = shrink(client, pasted, batch, error=error, on_progress=on_progress and (lambda _: on_progress(batch)))
    assert shrunk.sent == len(received) <= batch.budget
    return shrunk, received


def with_fields(count, **special):
    described = {f"f{number}": STRING | {"description": f"Field {number}."} for number in range(count)}
    return request("chat", **output("chat", closed(**described | special)))


def fields_of(body):
    return body.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", {})


def needs(*names):
    return lambda body: "Invalid request." if fields_of(body).keys() >= set(names) else None


@pytest.mark.parametrize("pair", [(0, 119), (59, 60), (118, 119), (0, 1), (17, 83)])
def test_two_fields_that_fail_only_together_among_120(pair):
    names = [f"f{number}" for number in pair]
    shrunk, received = run(with_fields(120), needs(*names))
    assert fields_of(shrunk.request) == dict.fromkeys(names, STRING)
    assert set(shrunk.guilty) == {f"{ROOT}/properties/{name}" for name in names}
    assert shrunk.complete
    assert shrunk.sent <= 60
    assert {body["max_tokens"] for body in received} == {16}


def test_a_keyword_behind_a_reference_in_one_of_many_tools():
    def judge(body):
        for number, entry in enumerate(body.get("tools", ())):
            schema = entry["input_schema"]
            if "#/$defs/Tags" in str(schema) and "uniqueItems" in str(schema):
                return f"tools.{number}.custom: 'uniqueItems' is not supported (request id: req_{random.random()})"
        return None

    tags = {"type": "array", "items": STRING, "maxItems": 4, "uniqueItems": True}
    schema = closed(a=STRING, tags={"$ref": "#/$defs/Tags"}) | {"$defs": {"Other": STRING, "Tags": tags}}
    tools = [tool("messages", f"t{number}", schema if number == 21 else None) for number in range(30)]
    shrunk, _ = run(request("messages", tools=tools, temperature=1), judge, "messages")
    assert [entry["name"] for entry in shrunk.request["tools"]] == ["t21"]
    assert shrunk.request["tools"][0]["input_schema"]["$defs"] == {
        "Tags": {"type": "array", "items": STRING, "uniqueItems": True}
    }
    assert "/tools/21/input_schema/$defs/Tags/uniqueItems" in shrunk.guilty
    assert "temperature" not in shrunk.request


@pytest.mark.parametrize(
    ("provider", "endpoint"), [("openai", "chat"), ("openai", "responses"), ("anthropic", "messages")]
)
def test_every_candidate_is_a_coherent_request(provider, endpoint):
    history = [QUESTION]
    for number in range(8):
        history += [*calls(endpoint, f"a{number}", f"b{number}"), *results(endpoint, f"a{number}", f"b{number}")]
    schema = closed(x={"$ref": "#/$defs/X"}, y={"anyOf": [STRING, closed(z=STRING)]}) | {
        "$defs": {"X": closed(w=STRING)}
    }
    tools = [tool(endpoint), tool(endpoint, "other", schema)]
    body = request(endpoint, *history, model="any", tools=tools, **output(endpoint, schema))
    shrunk, received = run(body, lambda body: "No." if "'b5'" in str(body) else None, endpoint)
    assert [rejections(Case(provider, endpoint, each).explain().findings) for each in received] == [[]] * len(received)
    assert shrunk.request.get("input", shrunk.request.get("messages"))[1:] == [
        *calls(endpoint, "b5"),
        *results(endpoint, "b5"),
    ]
    assert "tools" not in shrunk.request


def strict_server(body):
    """Says only what is wrong first, and where, as OpenAI does."""
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    for place, node in walk(schema):
        if isinstance(node, dict) and node.get("type") == "object":
            context = f"In context={tuple(pointer.split(place))},"
            if node.get("additionalProperties") is not False:
                return f"{context} 'additionalProperties' is required to be supplied and to be false."
            if missing := [name for name in node["properties"] if name not in node.get("required", ())]:
                return f"{context} 'required' must include every key in properties. Missing '{missing[0]}'."
    return None


@pytest.mark.parametrize(
    ("node", "culprit"),
    [
        ({"type": "object", "properties": {"a": STRING}, "required": ["a"]}, "/properties/f31"),
        (closed(a=STRING, b=STRING) | {"required": ["a"]}, "/properties/f31/properties/b"),
    ],
)
def test_cutting_does_not_cause_the_same_error_in_an_innocent_place(node, culprit):
    body = with_fields(40, f31=node)
    shrunk, _ = run(body, strict_server)
    assert shrunk.guilty == (ROOT + culprit,)
    assert shrunk.error == strict_server(body) == strict_server(shrunk.request)


@pytest.mark.parametrize(
    ("error", "other"), [("Bad field.", "Too few fields."), ("Failed: E17", "Failed: E18"), ("Not f7.", "Not f2.")]
)
def test_another_400_is_not_the_fault(error, other):
    def judge(body):
        names = fields_of(body)
        return error if "f7" in names else other if len(names) < 5 else None

    shrunk, _ = run(with_fields(30), judge)
    assert (list(fields_of(shrunk.request)), shrunk.error) == (["f7"], error)


def test_the_same_words_of_another_keyword_are_not_the_fault():
    def judge(body):
        return next(
            (f"'{word}' is not permitted." for word in ("format", "pattern") if f"'{word}':" in str(body)), None
        )

    shrunk, _ = run(with_fields(20, f2=STRING | {"pattern": "a"}, f15=STRING | {"format": "uri"}), judge)
    assert shrunk.guilty == (f"{ROOT}/properties/f15/format",)


@pytest.mark.parametrize("status", [429, 500, 503])
def test_passing_trouble_is_neither_the_fault_nor_its_absence(status):
    turns = iter(range(1000))
    shrunk, _ = run(
        with_fields(40), lambda body: (status, "Invalid request.") if next(turns) % 3 == 0 else needs("f9")(body)
    )
    assert (list(fields_of(shrunk.request)), shrunk.status, shrunk.complete) == (["f9"], 400, True)


@pytest.mark.parametrize(
    "answer", [(401, "No."), (400, "Incorrect API key provided"), (429, "Slow down."), (502, "Down.")]
)
def test_a_server_that_never_judges_the_request_gives_no_result(answer):
    body = with_fields(40)
    shrunk, _ = run(body, lambda body: answer)
    assert (shrunk.request, shrunk.status, shrunk.accepted, shrunk.guilty) == (body, None, False, ())
    assert f"HTTP {answer[0]}" in shrunk.reason
    assert shrunk.sent <= 7


@pytest.mark.parametrize("answer", [(401, "Invalid request."), (503, "Invalid request.")])
def test_trouble_that_lasts_ends_with_the_smallest_so_far(answer):
    turns = iter(range(1000))
    shrunk, _ = run(with_fields(60), lambda body: answer if next(turns) > 5 else needs("f9")(body))
    assert "f9" in fields_of(shrunk.request)
    assert len(fields_of(shrunk.request)) < 60
    assert (shrunk.complete, shrunk.status) == (False, 400)
    assert "ended early" in shrunk.report


def test_the_budget_and_stop_keep_a_request_that_fails():
    spent, _ = run(with_fields(60), needs("f9"), budget=5)
    stopped, _ = run(with_fields(60), needs("f9"), on_progress=lambda batch: batch.sent == 5 and batch.stop())
    assert (spent.sent, spent.reason, stopped.reason) == (5, "The budget of 5 requests is spent.", "Stopped.")
    assert spent.request == stopped.request
    assert "f9" in fields_of(spent.request)


def test_an_accepted_request_is_left_alone():
    body = with_fields(5)
    shrunk, received = run(body, lambda body: None)
    assert (shrunk.accepted, shrunk.request) == (True, body)
    assert [each["max_tokens"] for each in received] == [16]


def test_the_token_limit_itself_can_be_guilty():
    body = with_fields(5) | {"max_tokens": 900_000}
    shrunk, _ = run(body, lambda body: "max_tokens is too large" if body["max_tokens"] > 9000 else None)
    assert (shrunk.guilty, shrunk.request.keys()) == (("/max_tokens",), {"model", "messages", "max_tokens"})


def test_a_count_as_the_fault():
    body = request("chat", tools=[tool("chat", f"t{number}") for number in range(30)])
    shrunk, _ = run(body, lambda body: f"{n} tools is too many" if (n := len(body.get("tools", ()))) > 20 else None)
    assert (len(shrunk.request["tools"]), shrunk.complete) == (21, True)


def test_the_report_has_the_request_and_the_error_but_no_key():
    shrunk, _ = run(with_fields(5), lambda body: needs("f3")(body) and f"```Bad field, for {KEY}")
    assert json.dumps(shrunk.request, indent=2) in shrunk.report
    assert "````text\n```Bad field" in shrunk.report
    assert KEY not in repr(shrunk)


@pytest.mark.parametrize("status", [500, 502, 200])
def test_a_crash_that_comes_every_time_is_shrunk(status):
    shrunk, _ = run(with_fields(40), lambda body: needs("f9")(body) and (status, "Failed to parse input"))
    assert (list(fields_of(shrunk.request)), shrunk.status, shrunk.complete) == (["f9"], status, True)


def test_a_passing_crash_is_not_taken_for_the_lasting_one():
    turns = iter(range(1000))
    shrunk, _ = run(with_fields(40), lambda body: (next(turns) % 4 == 3 or needs("f9")(body)) and (500, "Oops."))
    assert (list(fields_of(shrunk.request)), shrunk.complete) == (["f9"], True)


def test_a_crash_that_our_tiny_limit_causes_is_not_the_requests():
    shrunk, _ = run(with_fields(5), lambda body: "max_tokens" in body and (500, "Failed to parse input"))
    assert shrunk.accepted


SAID = "Unsupported parameter: 'top_p' is not supported with this model (request id: req_81)."


@pytest.mark.parametrize(
    ("pasted", "is_same"),
    [
        (json.dumps({"error": {"message": SAID.replace("81", "7")}}).replace("'", "\\u0027"), True),
        (f"Traceback:\n  File app.py, line 3\nopenai.BadRequestError: Error code: 400 - { {'message': SAID} }", True),
        ("'top_p' is not supported", True),
        ("12:01 ERROR llm: Unsupported parameter: 'top_p' is not", True),
        (SAID.replace("top_p", "temperature"), False),
        ("Invalid schema for response_format 'answer'.", False),
    ],
)
def test_only_the_pasted_error_is_shrunk_for(pasted, is_same):
    shrunk, _ = run(with_fields(5), lambda body: SAID, error=pasted)
    assert (shrunk.status, "fails alike" in shrunk.reason) == (400 if is_same else None, is_same)
    assert is_same or "another error than the pasted one: HTTP 400: Unsupported" in shrunk.reason


def test_a_pasted_error_is_not_called_gone_until_the_request_went_as_written():
    shrunk, _ = run(with_fields(5), lambda body: "max_tokens" not in body and "Too long.", error="Too long.")
    assert (shrunk.accepted, shrunk.status) == (False, 400)


@pytest.mark.parametrize(
    ("path", "ending", "words"),
    [
        ("/v1/chat/completions", "", ""),
        ("/chat/completions", "", ""),
        ("", "", "to /v1/chat/completions, while the command goes to"),
        ("/v1/chat/completions", ",", "as valid JSON"),
        ("/v1/chat/completions", ', "stream": False', "as valid JSON"),
    ],
)
def test_a_request_that_we_mended_is_not_called_accepted(path, ending, words):
    with serve(lambda handler: handler.reply(completion("ok"))) as server:
        body = json.dumps(request("chat"))[:-1] + ending + "}"
        pasted = read_request_file(f"curl {server.url.removesuffix('/v1')}{path} -d '{body}'")
        shrunk = shrink(Client(Connection("mock", "generic", pasted.base_url)), pasted, Batch(5))
    assert (shrunk.accepted, "accepted" in shrunk.reason, words in shrunk.reason) == (not words, not words, True)


def test_an_unanchored_pattern_among_50_fields_on_the_real_server(real_server_url):
    body = with_fields(50, f37=STRING | {"pattern": "[A-Z]{3}", "maxLength": 9}) | {"max_tokens": 1}
    pasted, client = RequestFile.of(wire.Request("chat", body)), Client(Connection("real", "llamacpp", real_server_url))
    shrunk = shrink(client, pasted, Batch(shrink_budget(pasted.request)))
    assert fields_of(shrunk.request) == {"f37": STRING | {"pattern": "[A-Z]{3}"}}
    assert shrunk.guilty == (f"{ROOT}/properties/f37/pattern",)
    assert "Pattern must start with" in shrunk.error
    assert shrunk.sent <= 25
