"""Vertex can stream a call's arguments in pieces. These streams are written here from google-genai's types."""

import json

import pytest
from google.genai import types

from schemalab import providers, wire
from schemalab.client.connection import Connection
from schemalab.conversation.task import Settings, Task
from schemalab.conversation.tools import Tool
from schemalab.export import export
from tests.export.runners import run
from tests.servers import serve, sse
from tests.wire.native import QUESTION, SIGNATURE, answer, candidate, respond_with


def pieces(*arguments, **fields):
    return candidate({"functionCall": {"partialArgs": list(arguments), "willContinue": True, **fields}})


CHUNKS = [
    candidate({"functionCall": {"name": "plan", "willContinue": True}, "thoughtSignature": SIGNATURE}),
    pieces({"jsonPath": "$.city", "stringValue": "San ", "willContinue": True}),
    pieces({"jsonPath": "$.city", "stringValue": "José", "willContinue": True}),
    pieces({"jsonPath": "$.city"}, {"jsonPath": "$['a.b']", "nullValue": "NULL_VALUE"}),
    pieces({"jsonPath": "$.days[0].high", "numberValue": 0}, {"jsonPath": "$.days[1].dry", "boolValue": False}),
    candidate({"functionCall": {}}),
    pieces({"jsonPath": "$.city", "stringValue": "Oslo"}, name="plan", willContinue=False),
    candidate({"text": ""}, finishReason="STOP"),
]
ARGUMENTS = [{"city": "San José", "a.b": None, "days": [{"high": 0}, {"dry": False}]}, {"city": "Oslo"}]
ECHO = {
    "role": "model",
    "parts": [
        {"functionCall": {"name": "plan", "args": ARGUMENTS[0]}, "thoughtSignature": SIGNATURE},
        {"functionCall": {"name": "plan", "args": ARGUMENTS[1]}},
    ],
}


def test_the_pieces_become_whole_calls():
    for chunk in CHUNKS:
        types.GenerateContentResponse.model_validate_json(json.dumps(chunk))
    reply = wire.decode_body(sse(*CHUNKS)).reply()
    assert [call.parsed_arguments() for call in reply.calls] == ARGUMENTS
    assert (reply.error, reply.stop_kind, reply.items) == (None, "calls", (ECHO,))


@pytest.mark.parametrize("ending", [[], [candidate(finishReason="MAX_TOKENS")]])
def test_a_call_that_is_cut_off_does_not_look_whole(ending):
    reply = wire.decode_body(sse(*CHUNKS[:2], *ending)).reply()
    assert [call.arguments for call in reply.calls] == ['{"city":"San ']


@pytest.mark.parametrize("path", ["", "$", "city", "$[0]", "$.a[999999999]", "$.city.name", "$.a[x]", "$" + ".a" * 500])
def test_a_path_that_leads_nowhere_is_an_error(path):
    stream = sse(*CHUNKS[:2], pieces({"jsonPath": path, "numberValue": 1}), CHUNKS[-1])
    assert "partialArgs cannot be read" in wire.decode_body(stream).reply().error


def test_exported_code_reads_them_too(tmp_path):
    task = Task(QUESTION, tools=(Tool("plan", None, {"type": "object"}),), settings=Settings(stream=True))
    request = wire.encode(task, providers.Target("generic", "m", "gemini")).request
    with serve(respond_with(sse(*CHUNKS), answer("gemini", "Done."))) as server:
        connection = Connection("mock", "generic", server.url)
        code = export("httpx", connection=connection, request=request, loop=True, results={"plan": "Planned."})
        assert not run("httpx", code, tmp_path).error
    assert json.loads(server.requests[1].body)["contents"][1] == ECHO
