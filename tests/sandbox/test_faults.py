import json

import httpx
import httpx_sse
import jsonschema
import pytest

from schemalab.sandbox import server
from tests.sandbox.asking import (
    ADA,
    ADA_AS_JSON,
    ENDPOINTS,
    HOSTED,
    PARIS,
    PATHS,
    PERSON,
    WEATHER,
    body,
    called,
    calls_of,
    text_deltas,
    text_of,
    tool,
)

everywhere = pytest.mark.parametrize("endpoint", ENDPOINTS)


def stream(api, endpoint, fault, events):
    request = body(endpoint, ADA, stream=True)
    with httpx_sse.connect_sse(
        api.http, "POST", PATHS[endpoint], json=request, headers={"x-sandbox-fault": fault}
    ) as source:
        for event in source.iter_sse():
            events.append({} if event.data == "[DONE]" else event.json())
    return events


def is_a_beginning(part, whole):
    return whole.startswith(part) and 0 < len(part) < len(whole)


def test_cut_off_leaves_no_sign_but_the_broken_json(api):
    reply = api.ask("chat", ADA, schema=PERSON, fault="cut_off")
    assert reply["choices"][0]["finish_reason"] == "stop"
    assert is_a_beginning(text_of(reply), json.dumps(ADA_AS_JSON))
    arguments = calls_of(api.ask("chat", PARIS, tools=[WEATHER], fault="cut_off"))[0][2]
    assert is_a_beginning(arguments, '{"city": "Paris"}')


@pytest.mark.parametrize("endpoint", ["chat", "responses"])
@pytest.mark.parametrize("seed", range(8))
def test_violation_breaks_the_schema_in_one_place(api, endpoint, seed):
    answer = api.answer(endpoint, ADA, HOSTED, schema=PERSON, fault="violation", seed=seed)
    assert len(list(jsonschema.Draft202012Validator(PERSON).iter_errors(answer))) == 1


@everywhere
def test_bad_arguments_break_the_tools_schema(api, endpoint):
    [(name, arguments)] = called(api.ask(endpoint, PARIS, tools=[WEATHER], fault="bad_arguments"))
    assert name == "get_weather"
    assert not jsonschema.Draft202012Validator(WEATHER["parameters"]).is_valid(arguments)


def test_bad_arguments_do_not_parse_where_the_schema_takes_anything(api):
    anything = tool("get_weather", "") | {"parameters": {"type": "object"}}
    with pytest.raises(json.JSONDecodeError):
        called(api.ask("chat", PARIS, tools=[anything], fault="bad_arguments"))


@everywhere
def test_rate_limit(api, endpoint):
    response = api.post(endpoint, body(endpoint, ADA), "rate_limit")
    assert (response.status_code, response.headers["retry-after"]) == (429, "1")
    assert response.json()["error"]["type"] == "rate_limit_error"


@everywhere
def test_stream_error_comes_after_part_of_the_answer(api, endpoint):
    events = stream(api, endpoint, "stream_error", [])
    assert is_a_beginning("".join(text_deltas(events)), text_of(api.ask(endpoint, ADA)))
    assert "simulated fault" in json.dumps(events[-1])
    assert api.post(endpoint, body(endpoint, ADA), "stream_error").status_code == 500


@everywhere
def test_dropped_closes_the_connection_in_mid_answer(api, endpoint):
    events = []
    with pytest.raises(httpx.RemoteProtocolError):
        stream(api, endpoint, "dropped", events)
    assert is_a_beginning("".join(text_deltas(events)), text_of(api.ask(endpoint, ADA)))
    with pytest.raises(httpx.RemoteProtocolError):
        api.post(endpoint, body(endpoint, ADA), "dropped")


@pytest.mark.parametrize("streamed", [True, False])
def test_slow_outlasts_an_impatient_client(api, monkeypatch, streamed):
    monkeypatch.setattr(server, "SLOW_SECONDS", 600)
    request = body("chat", ADA, stream=streamed)
    with pytest.raises(httpx.ReadTimeout):
        api.http.post(PATHS["chat"], json=request, headers={"x-sandbox-fault": "slow"}, timeout=0.5)


def test_slow_loses_nothing(api, monkeypatch):
    monkeypatch.setattr(server, "SLOW_SECONDS", 0.1)
    assert "".join(text_deltas(stream(api, "chat", "slow", []))) == text_of(api.ask("chat", ADA))


def test_an_unknown_fault_is_refused_with_the_known_ones(api):
    response = api.post("chat", body("chat", ADA), "gremlins")
    assert (response.status_code, "cut_off" in response.text) == (400, True)
