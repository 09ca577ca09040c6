"""Exports of gemini, converse and ollama, which the sandbox does not speak."""

import json

import pytest

from schemalab import providers, wire
from schemalab.client.connection import Connection
from schemalab.client.job import Client
from schemalab.conversation.task import Output, Settings, Task
from schemalab.conversation.tools import Tool
from schemalab.errors import SchemaLabError
from schemalab.export import export
from tests.export.runners import run
from tests.servers import serve
from tests.wire.native import EXAMPLE_ROUND, QUESTION, WEATHER

CITY = {"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]}
KEY = "sk-test-0123456789"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("endpoint", ["gemini", "converse", "ollama"])
@pytest.mark.parametrize("format_key", ["curl", "httpx"])
def test_the_code_sends_what_the_app_sends(format_key, endpoint, stream, tmp_path):
    task = Task(QUESTION, Output("json_schema", CITY), settings=Settings(stream))
    request = wire.encode(task, providers.Target("generic", "arn:a/it's $b", endpoint)).request
    with serve(lambda handler: handler.reply({"error": "No."}, 400)) as server:
        connection = Connection("mock", "generic", f"{server.url}?team=1", KEY)
        Client(connection).send(request)
        code = export(format_key, connection=connection, request=request)
        assert run(format_key, code, tmp_path, LLM_API_KEY=KEY).error
    app, exported = (
        (each.path, json.loads(each.body), each.headers["authorization"], each.headers["x-goog-api-key"])
        for each in server.requests
    )
    assert exported == app
    assert KEY not in code


@pytest.mark.parametrize(("answer", "is_valid"), [('{"n": null}', True), ('{"n": "1"}', False)])
def test_an_answer_is_checked_against_geminis_older_dialect(answer, is_valid, tmp_path):
    schema = {"type": "OBJECT", "properties": {"n": {"type": "INTEGER", "nullable": True}}}
    request = wire.Request("gemini", {"contents": [], "generation_config": {"response_schema": schema}}, "m")
    reply = {"candidates": [{"content": {"parts": [{"text": answer}]}, "finishReason": "STOP"}]}
    with serve(lambda handler: handler.reply(reply)) as server:
        code = export("httpx", connection=Connection("mock", "generic", server.url), request=request)
        outcome = run("httpx", code, tmp_path)
    assert (bool(outcome.printed), "invalid at" in outcome.error) == (is_valid, not is_valid)


def test_a_missing_export_names_the_others():
    connection = Connection("mock", "generic", "http://localhost/v1")
    with pytest.raises(SchemaLabError, match=r"for ollama\. Choose from curl, Python \(httpx\), Notebook"):
        export("sdk", connection=connection, request=wire.Request("ollama", {}))


@pytest.mark.parametrize("stream", [False, True])
def test_a_schema_and_a_tool_call_on_the_real_ollama(stream, real_ollama_url, tmp_path):
    connection, settings = Connection("real", "ollama", f"{real_ollama_url}/v1"), Settings(stream, 0, 60)
    tool = Tool("get_weather", "Get the weather in a city.", WEATHER["parameters"])

    def printed(turns, **fields):
        target = providers.Target("ollama", "smollm2-360m", "ollama")
        request = wire.encode(Task(turns, settings=settings, **fields), target).request
        outcome = run("httpx", export("httpx", connection=connection, request=request), tmp_path)
        assert not outcome.error
        return json.loads(outcome.printed)

    assert printed(QUESTION, output=Output("json_schema", CITY))["city"] in ("Paris", "Rome")
    assert printed(EXAMPLE_ROUND + QUESTION, tools=(tool,))[0]["name"] == "get_weather"
