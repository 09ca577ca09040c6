"""The client against llama.cpp with a small real model. Its wording varies, so these assert shapes."""

import json

import pytest

from schemalab import providers
from schemalab.client.models import fetch_models
from schemalab.session import examples
from tests.sessions import new_session, send

WEATHER = {
    "name": "get_weather",
    "description": "Get the current weather in a city.",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
}


@pytest.fixture
def session(real_server_url):
    session = new_session(url=real_server_url, rules="llamacpp", temperature=0, max_tokens=64)
    session.workspace.server.model = fetch_models(session.access.connection(session.workspace.server)).models[0].id
    return session


@pytest.mark.parametrize("stream", [True, False])
def test_a_schema_answer_on_chat(session, stream):
    session.workspace.server.stream = stream
    review = send(session, examples.output("Person"))
    assert (review.verdict.kind, review.exchange.simulated) == ("valid", False)
    assert review.reply.usage.output_tokens > 0
    assert (review.first_delta is not None) == stream


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("endpoint", providers.load("shannon").endpoints)
def test_a_two_round_tool_loop(session, endpoint, stream):
    server, draft = session.workspace.server, examples.tools("One call")
    server.endpoint, server.stream, draft.text = endpoint, stream, json.dumps([WEATHER])
    first = send(session, draft)
    assert first.verdict.kind == "calls"
    second = send(session, draft)
    assert (second.exchange.status, second.gave_a_turn) == (200, True)
    assert second.exchange.request.count(first.reply.calls[0].id.encode()) >= 2
    assert b"cloudy" in second.exchange.request
