import json

import pytest

from schemalab import limits, providers
from schemalab.client.batch import Batch
from schemalab.client.connection import Connection
from schemalab.client.job import Client
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.finding import Measurement
from schemalab.errors import SchemaLabError
from schemalab.probe import FEATURES, failures, grid, label, plan, run_probe
from schemalab.providers import Capabilities
from schemalab.text.document import Document
from tests.servers import completion, serve

ENDPOINTS = providers.load("shannon").endpoints
KEYWORDS = {feature.removeprefix("keyword:") for feature in FEATURES if feature.startswith("keyword:")}
HOSTED, NO_SCHEMA, NO_MODE = "Kimi-K3-3BIT-REAP", "inkling-W4A16-AUTOROUND-REAP", "Laguna-S-2.1-W4A16-AUTOROUND-REAP"


def measure(url, model="m", endpoints=("chat",), only=(), provider="generic"):
    planned = plan(endpoints, only)
    batch = Batch(planned.budget)
    return run_probe(Client(Connection("test", provider, url)), model, planned, batch), batch


def results(probed):
    return {(each.measurement.feature, each.measurement.endpoint): each.measurement.result for each in probed}


def against(answer, *features):
    """`answer(body)` gives a reply, or (status, message). Returns the results, the batch and the bodies sent."""

    def respond(handler):
        given = answer(json.loads(handler.body))
        status, payload = (given[0], {"error": {"message": given[1]}}) if isinstance(given, tuple) else (200, given)
        handler.reply(payload, status, retry_after_ms="1")

    with serve(respond) as server:
        probed, batch = measure(server.url, only=features)
    return probed, batch, [json.loads(each.body) for each in server.requests]


def contract(model, endpoint):
    """Tables M, S, K and C of the Shannon API."""
    is_hosted, is_earlier = not model.startswith("shannon-"), model.startswith(("shannon-1", "shannon-2"))
    forcing = "enforced" if is_hosted else "ignored"
    expected = dict.fromkeys(("tools", "parallel_calls", "tool_choice_auto"), "enforced")
    expected |= {"tool_choice_required": forcing, "tool_choice_named": forcing}
    expected |= {"tool_choice_none": "ignored", "parallel_calls_off": "ignored"}
    if endpoint == "messages":
        expected |= {"json_object": "inconclusive", "json_schema": forcing}
    else:
        expected["json_object"] = "rejected" if model == NO_MODE else "enforced"
        expected["json_schema"] = "rejected" if model in (NO_MODE, NO_SCHEMA) else "enforced"
    lost = {"additionalProperties", "const", "multipleOf", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum"}
    if is_earlier and endpoint == "messages":
        lost.add("$ref")
    elif is_hosted or endpoint != "chat":
        lost = set()
    otherwise = "inconclusive" if expected["json_schema"] == "rejected" else "enforced"
    return expected | {f"keyword:{name}": "ignored" if name in lost else otherwise for name in KEYWORDS}


@pytest.mark.slow
@pytest.mark.parametrize("model", ["shannon-3", "shannon-2-pro", HOSTED, NO_SCHEMA, NO_MODE])
def test_it_rediscovers_the_contract_from_the_sandbox(sandbox_url, model):
    probed, batch = measure(sandbox_url, model, ENDPOINTS, provider="shannon")
    expected = {(name, endpoint): found for endpoint in ENDPOINTS for name, found in contract(model, endpoint).items()}
    assert results(probed) == expected
    assert not batch.halt_reason
    proved = [each for each in probed if each.measurement.result in ("enforced", "rejected")]
    assert {each.measurement.feature for each in proved if len(each.exchanges) != 2} == {"tools", "parallel_calls"}
    rows = grid("shannon", model, Capabilities(), [each.measurement for each in probed])
    assert [row for row in rows if row.disagrees] == []
    assert sum(row.documented == row.measured for row in rows) >= 30


def test_llama_cpp_enforces_a_schema_on_chat_and_ignores_it_on_responses(real_server_url):
    probed, _ = measure(real_server_url, "smollm2-360m", ("chat", "responses"), ["json_schema"])
    assert results(probed) == {("json_schema", "chat"): "enforced", ("json_schema", "responses"): "ignored"}


def is_trial(body):
    return "maxLength" in str(body)


KEPT, BROKE = completion('{"value": "ban"}'), completion('{"value": "banana"}')


@pytest.mark.parametrize(
    ("trial", "control", "result", "sent"),
    [
        (KEPT, BROKE, "enforced", 2),
        (KEPT, KEPT, "inconclusive", 2),
        (KEPT, completion("Sure!"), "inconclusive", 2),
        (KEPT, (500, "Down."), "inconclusive", 2),
        (completion('{"value": "ban", "more": 1}'), BROKE, "enforced", 2),
        (BROKE, BROKE, "ignored", 1),
        (completion('```json\n{"value": "ban"}\n```'), BROKE, "ignored", 1),
        (completion('{"value": "ban"} Anything else?'), BROKE, "ignored", 1),
        (completion('{"value": "bana'), BROKE, "inconclusive", 1),
        (completion(refusal="No."), BROKE, "inconclusive", 1),
        ((400, "maxLength is not supported"), BROKE, "rejected", 2),
        ((400, "Bad temperature."), (400, "Bad temperature."), "inconclusive", 2),
        ((429, "Slow down."), BROKE, "inconclusive", 1),
        ((500, "Down."), BROKE, "inconclusive", 1),
    ],
)
def test_what_a_trial_and_its_control_prove(trial, control, result, sent):
    (probed,), batch, _ = against(lambda body: trial if is_trial(body) else control, "keyword:maxLength")
    assert (probed.measurement.result, batch.sent, len(probed.exchanges)) == (result, sent, sent)
    assert probed.reason


def test_prose_that_the_limit_cut_off_might_have_ended_in_a_call():
    at_limit = completion("Well, ") | {"usage": {"prompt_tokens": 9, "completion_tokens": 96}}
    for reply, result in (
        (completion("Well, ", "length"), "inconclusive"),
        (at_limit, "inconclusive"),
        (completion("Hi"), "ignored"),
    ):
        assert against(lambda body, reply=reply: reply, "tool_choice_required")[0][0].measurement.result == result


def test_a_model_that_does_not_use_a_tool_has_violated_nothing():
    probed, _, _ = against(lambda body: completion("Sunny."), "tools", "parallel_calls", "tool_choice_auto")
    assert set(results(probed).values()) == {"inconclusive"}


def test_a_call_is_proof_of_tools_whatever_the_model_says_without_them():
    call = completion(tool_calls=[{"id": "c", "function": {"name": "get_weather", "arguments": "{}"}}])
    (probed,), batch, _ = against(lambda body: call if "tools" in body else completion("Well, ", "length"), "tools")
    assert (probed.measurement.result, batch.sent) == ("enforced", 1)


@pytest.mark.parametrize("answer", [(500, "Out of memory."), (404, "Not Found"), (400, "No template.")])
def test_a_broken_server_gives_its_reason(answer):
    probed, _, _ = against(lambda body: answer, "tools", "json_schema")
    assert failures(probed) == f"Nothing could be measured. HTTP {answer[0]}: {answer[1]}"


def test_a_server_that_is_broken_for_some_features_says_for_how_many():
    probed, _, _ = against(lambda body: (500, "Down.") if "tools" in body else BROKE, "tools", "keyword:maxLength")
    assert (failures(probed), failures(probed[1:])) == ("1 of 2 features could not be measured. HTTP 500: Down.", "")


@pytest.mark.parametrize(
    ("endpoint", "lacking"),
    [
        ("chat", ""),
        ("messages", "json_object"),
        ("gemini", "parallel_calls_off"),
        ("converse", "json_object parallel_calls_off tool_choice_none"),
        ("ollama", "parallel_calls_off tool_choice_required tool_choice_named tool_choice_none"),
    ],
)
def test_what_a_format_cannot_say_is_not_sent(endpoint, lacking):
    with serve(lambda handler: handler.reply(BROKE)) as server:
        probed, _ = measure(server.url, endpoints=[endpoint])
    assert [each.measurement.feature for each in probed if not each.exchanges] == lacking.split()
    assert any(b"parallel" in each.body for each in server.requests) == ("parallel_calls_off" not in lacking)
    assert len(grid("generic", "m", Capabilities(), [each.measurement for each in probed])) >= len(FEATURES)


def test_the_real_ollama_on_its_own_endpoint(real_ollama_url):
    probed, _ = measure(f"{real_ollama_url}/v1", "smollm2-360m", ["ollama"], ["json_schema"], "ollama")
    assert results(probed) == {("json_schema", "ollama"): "enforced"}


def test_a_model_that_reasons_gets_room_for_it():
    def answer(body):
        if body["max_tokens"] < 1000:
            return completion("", "length", reasoning_content="Hm.")
        return KEPT if is_trial(body) else BROKE

    (probed,), _, sent = against(answer, "keyword:maxLength")
    assert (probed.measurement.result, [body["max_tokens"] for body in sent]) == ("enforced", [96, 2048, 2048])


@pytest.mark.parametrize("answer", [(401, "No."), (400, "unknown model: m"), (402, "Pay first.")])
def test_it_gives_up_when_nothing_can_be_measured(answer):
    probed, batch, _ = against(lambda body: answer)
    assert (probed, batch.halt_reason) == ([], f"HTTP {answer[0]}: {answer[1]}")
    assert batch.sent <= batch.concurrency


def test_a_missing_endpoint_is_asked_only_once_by_each_worker():
    probed, batch, _ = against(lambda body: (404, "Not Found"))
    assert list(results(probed).values()) == ["inconclusive"] * len(FEATURES)
    assert batch.sent <= batch.concurrency


def test_stop_keeps_what_finished(sandbox_url):
    planned, seen = plan(["chat"]), []
    batch = Batch(planned.budget, concurrency=1)

    def on_result(probed):
        seen.append(probed)
        if len(seen) == 3:
            batch.stop()

    assert run_probe(Client(Connection("test", "shannon", sandbox_url)), "shannon-3", planned, batch, on_result) == seen
    assert [each.measurement.feature for each in seen] == list(FEATURES[:3])


def test_plans():
    assert plan(providers.ENDPOINTS).budget <= limits.BATCH_REQUESTS
    assert len({label(feature) for feature in FEATURES}) == len(FEATURES)
    with pytest.raises(SchemaLabError, match="did you mean keyword:pattern"):
        plan(["chat"], ["pattern"])


def test_the_grid_marks_what_disagrees():
    measured = [
        Measurement("json_schema", "chat", "enforced", "2026-01-01"),
        Measurement("json_schema", "messages", "ignored", "2026-01-01"),
        Measurement("keyword:enum", "chat", "ignored", "2026-01-01"),
        Measurement("keyword:enum", "chat", "inconclusive", "2026-02-01"),
        Measurement("tools", "chat", "inconclusive", "2026-01-01"),
    ]
    rows = [row for row in grid("shannon", "shannon-3", Capabilities(json_schema=True), measured) if row.measured]
    assert [
        (row.feature, row.endpoint, row.advertised, row.documented, row.measured, row.disagrees) for row in rows
    ] == [
        ("json_schema", "chat", "yes", "enforced", "enforced", False),
        ("json_schema", "messages", "yes", "ignored", "ignored", True),
        ("tools", "chat", "", "enforced", "inconclusive", False),
        ("keyword:enum", "chat", "", "enforced", "ignored", True),
    ]
    assert {row.documented for row in grid("generic", "m", Capabilities(), [])} == {""}


def test_a_measurement_becomes_the_doctor_s_evidence():
    (probed,), _, _ = against(lambda body: BROKE, "keyword:maxLength")
    schema = Document.of({"type": "object", "properties": {"code": {"type": "string", "maxLength": 2}}})
    first = diagnose(schema, providers.target("generic"), measured=[probed.measurement]).findings[0]
    assert (first.pointer, first.effect) == ("/properties/code/maxLength", "ignored")
    assert first.evidence.startswith("measured here")


def test_keywords_are_documented_where_a_schema_travels_as_text():
    documented = {
        row.feature: row.documented for row in grid("bedrock", "anthropic.claude-sonnet-4-6", Capabilities(), [])
    }
    # The sources disagree about minLength.
    assert [documented[f"keyword:{name}"] for name in ("enum", "minimum", "minLength")] == ["enforced", "rejected", ""]
