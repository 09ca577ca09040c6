"""Shrinking gemini, converse and ollama."""

import json
from itertools import pairwise

import pytest

from schemalab import providers, wire
from schemalab.client.batch import Batch
from schemalab.client.connection import Connection
from schemalab.client.job import Client
from schemalab.conversation.task import Output, Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call, Result, Turn
from schemalab.importers.request_file import RequestFile
from schemalab.shrink import shrink, shrink_budget
from schemalab.shrink.parts import Parts
from tests.doctor.request.bodies import STRING, closed
from tests.servers import completion, serve
from tests.shared_data import json_lines

ENDPOINTS = ["gemini", "converse", "ollama"]
FIELDS = {f"f{number}": STRING | {"description": "A field."} for number in range(12)}


def target(endpoint):
    return providers.Target("generic", "the-model", endpoint)


def long_request(endpoint):
    turns = [Turn.say("system", "Be brief.")]
    for number in range(4):
        calls = tuple(
            Call(f"{letter}{number}", f"t{number}", json.dumps({"q": f"{letter}-{number}"})) for letter in "ab"
        )
        turns += [Turn.say("user", f"Question {number}."), Turn("assistant", calls)]
        turns += [Turn("tool", tuple(Result(call.id, "ok") for call in calls)), Turn.say("assistant", "Done.")]
    schema = closed(**FIELDS | {"f7": STRING | {"pattern": "bad", "maxLength": 3}})
    tools = tuple(Tool(f"t{number}", "A tool.", closed(q=STRING)) for number in range(4))
    task = Task((*turns, Turn.say("user", "More.")), Output("json_schema", schema), tools, ToolChoice("named", "t3"))
    return wire.encode(task, target(endpoint)).request


def run(request, *marks):
    """Against a server that refuses a body with all of these in it."""

    def respond(handler):
        is_refused = all(mark.encode() in handler.body for mark in marks)
        handler.reply({"message": "No."} if is_refused else completion("ok"), 400 if is_refused else 200)

    with serve(respond) as server:
        client = Client(Connection("mock", "generic", server.url))
        shrunk = shrink(client, RequestFile.of(request), Batch(shrink_budget(request)))
    assert shrunk.complete
    assert all(b"the-model" in each.path.encode() + each.body for each in server.requests)
    return shrunk, [request.with_body(json.loads(each.body)) for each in server.requests]


@pytest.mark.parametrize("endpoint", ENDPOINTS)
def test_a_keyword_is_found_in_the_output_schema(endpoint):
    shrunk, sent = run(request := long_request(endpoint), "pattern")
    smallest = wire.read_request(request.with_body(shrunk.request))
    assert smallest.output.schema["properties"] == {"f7": STRING | {"pattern": "bad"}}
    assert (smallest.tools, smallest.tool_choice, [turn.text for turn in smallest.turns]) == ((), None, ["Hi"])
    assert shrunk.guilty == (f"{smallest.output.schema_pointer}/properties/f7/pattern",)
    assert {wire.read_request(each).settings.max_tokens for each in sent} == {16}
    assert wire.path_of(request) in shrunk.report


@pytest.mark.parametrize("endpoint", ENDPOINTS)
def test_every_candidate_is_a_coherent_request(endpoint):
    _, sent = run(long_request(endpoint), "b-2", "Question 0", "Question 1")
    for request in sent:
        layout = wire.layout_of(request.body, target(endpoint))
        pairing, roles = wire.Pairing(layout), [turn["role"] for turn in layout.turns if turn["role"] != "system"]
        assert all(call.partner for call in pairing.calls)
        assert not pairing.strays
        assert (roles[0], roles[-1] in ("user", "tool")) == ("user", True)
        assert not layout.choice or layout.choice.name in [tool.name for tool in layout.tools]
        assert endpoint == "ollama" or all(one != other for one, other in pairwise(roles))
        assert endpoint != "converse" or layout.tools or not pairing.calls
        assert b"responseJsonSchema" not in (data := wire.serialise(request.body)) or b"responseMimeType" in data


def test_geminis_other_spelling_and_dialect_keep_their_signature():
    calls = [{"function_call": {"name": "a"}, "thought_signature": "c2ln"}, {"function_call": {"name": "culprit"}}]
    results = [{"function_response": {"name": name, "response": {}}} for name in ("a", "culprit")]
    schema = {"type": "OBJECT", "properties": FIELDS, "property_ordering": list(FIELDS)}
    contents = [
        {"role": "user", "parts": [{"text": "Go."}]},
        {"role": "model", "parts": calls},
        {"role": "user", "parts": results},
    ]
    config = {"response_mime_type": "application/json", "response_schema": schema, "top_k": 3, "max_output_tokens": 99}
    shrunk, _ = run(
        wire.Request("gemini", {"contents": contents, "generation_config": config}, "the-model"),
        "culprit",
        "f4",
        "property_ordering",
    )
    assert shrunk.request["contents"][1:] == contents[1:]
    assert shrunk.request["generation_config"] == {
        "response_mime_type": "application/json",
        "response_schema": {"type": "OBJECT", "properties": {"f4": STRING}, "property_ordering": ["f4"]},
        "max_output_tokens": 16,
    }


@pytest.mark.slow
def test_real_requests_of_every_format_come_apart_and_go_together_again():
    for row in json_lines("recorded/requests.jsonl")[::5]:
        request = wire.Request(row["format"], row["request"])
        parts = Parts(request)
        whole, bare = (request.with_body(parts.build(chosen, parts.frames)) for chosen in (parts.ordered, []))
        if request.endpoint == "converse":  # its schema is text, which is spaced anew
            assert wire.read_request(whole).output == wire.read_request(request).output
        assert whole.body | {"outputConfig": None} == request.body | {"outputConfig": None}, row["id"]
        assert (wire.read_request(bare).tools, wire.read_request(bare).output.mode) == ((), "text"), row["id"]


def test_tools_that_the_real_ollama_refuses(real_ollama_url):
    request = long_request("ollama")
    request = request.with_body(request.body | {"model": "no-tools", "options": {"num_predict": 1}})
    client = Client(Connection("real", "ollama", f"{real_ollama_url}/v1"))
    shrunk = shrink(client, RequestFile.of(request), Batch(shrink_budget(request)))
    assert (shrunk.guilty, "does not support tools" in shrunk.error) == (("/tools/0",), True)
