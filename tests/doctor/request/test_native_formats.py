"""Explaining and repairing requests in Gemini's, Converse's and Ollama's own formats."""

import json
import shlex

import httpx
import pytest

from schemalab import wire
from schemalab.doctor.request import explain, repair, target_for
from schemalab.doctor.subjects import replaced
from schemalab.importers.request_file import read_request_file
from tests.doctor.asking import fixed, loud, target_of
from tests.doctor.request.bodies import rejections
from tests.doctor.request.native_bodies import (
    CALL,
    CHAT_FORMAT,
    FAULTS,
    OLLAMA,
    PARAMETERS,
    RESPONSE,
    SCHEMA,
    SOUND,
    B,
    G,
    V,
    capital,
    content,
    declared,
    gemini,
    ollama,
    spec,
)
from tests.shared_data import json_lines


def pasted(body, target):
    return read_request_file(json.dumps(body, indent=1), endpoint=target.endpoint)


def repaired(body, name):
    return repair(pasted(body, target_of(name)), target_of(name)).body


@pytest.mark.parametrize("name", [G, V, B, OLLAMA])
def test_a_sound_request_is_left_alone(name):
    target = target_of(name)
    result = repair(pasted(SOUND[target.endpoint], target), target)
    assert (result.body, result.changes) == (SOUND[target.endpoint], [])
    assert {finding.effect for finding in result.findings} <= {"note"}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.target} {fault.rule}")
def test_a_typical_fault_is_found_at_its_line_and_repaired(fault):
    target = target_of(fault.target)
    request = pasted(fault.body, target)
    for error in {fault.error} if fault.needs_error else {fault.error, ""}:
        explanation = explain(request, target, error)
        first = explanation.findings[0]
        assert (first.rule, first.pointer, explanation.recognised) == (fault.rule, fault.pointer, True)
        assert (first.line, first.effect != "note") == (request.document.line(fault.pointer), True)
        result = repair(request, target, error)
        if fault.has_repair:
            assert result.changes
            assert [finding.rule for finding in result.findings if finding.effect != "note"] == []
            assert repaired(result.body, fault.target) == result.body
    assert not fault.needs_error or rejections(explain(request, target).findings) == []


def test_what_the_subset_refuses_moves_to_the_field_for_json_schema_with_nothing_lost():
    body = gemini(tools=declared(parameters=capital(nullable=True, min_length="2") | {"additionalProperties": False}))
    schema = {"type": "object", "properties": {"a": {"type": ["string", "null"], "minLength": 2}}}
    assert repaired(body, G)["tools"] == declared(parametersJsonSchema=schema | {"additionalProperties": False})
    assert repaired(body, V) == body


@pytest.mark.parametrize("written", [json.dumps(SCHEMA), CHAT_FORMAT, CHAT_FORMAT["json_schema"]])
def test_a_broken_format_becomes_its_schema(written):
    assert repaired(ollama(format=written), OLLAMA)["format"] == SCHEMA


def test_a_renamed_function_is_renamed_in_the_choice_and_the_turns():
    def named(name):
        return json.loads(json.dumps(SOUND["gemini"]).replace('"f"', f'"{name}"'))

    assert repaired(named("3d"), G) == named("_3d")


def test_a_model_newer_than_we_know_gets_its_nearest_family_s_rule_as_a_note():
    body = gemini(content("model", CALL), content("user", RESPONSE))
    for model, effects in [("gemini-3-pro", ["rejected"]), ("gemini-7-pro", ["note"]), ("gemini-2.5-pro", [])]:
        target = target_of(f"gemini {model} gemini")
        assert [finding.effect for finding in explain(pasted(body, target), target).findings] == effects


def test_a_call_with_no_response_is_rejected_only_where_another_has_one():
    def effects(*turns):
        target = target_of("vertex gemini-2.5-pro gemini")
        return [(each.rule, each.effect) for each in explain(pasted(gemini(*turns), target), target).findings]

    partly = effects(content("model", CALL, CALL), content("user", RESPONSE))
    assert partly == [("request.call-without-result", "rejected")]
    assert effects(content("model", CALL), content("user", {"text": "No."})) == [(partly[0][0], "note")]


def test_an_empty_list_for_a_group_of_settings_becomes_an_object():
    assert repaired(gemini(generationConfig={"thinkingConfig": []}), G)["generationConfig"] == {"thinkingConfig": {}}


def test_claude_s_dropped_thinking_is_noted_on_converse():
    thinks = {"thinking": {"type": "enabled", "budget_tokens": 1024}}
    body = SOUND["converse"] | {"additionalModelRequestFields": thinks, "inferenceConfig": {"maxTokens": 2000}}
    target = target_of("bedrock us.anthropic.claude-sonnet-4-5-20250929-v1:0 converse")
    first = explain(pasted(body, target), target).findings[0]
    assert (first.rule, first.effect, first.pointer) == ("request.thinking-dropped", "note", "/messages/1")
    assert repair(pasted(body, target), target, "Expected `thinking` here").body["additionalModelRequestFields"] == {}


def test_check_and_fix_read_a_schema_or_a_tool_list_in_the_format_s_own_spelling():
    assert loud(capital(max_length="3"), G) == set()
    assert fixed(capital(), G).value == capital()
    assert ("unknown-type", "rejected", "/type") in loud(capital(), "openai")
    tools = {"tools": declared(parameters=SCHEMA)}
    assert loud(tools, G) == {("gemini.outside-subset", "rejected", f"{PARAMETERS}/additionalProperties")}
    assert rejections(fixed(tools, G).findings) == []
    assert loud(declared(parametersJsonSchema=SCHEMA), G) == set()
    assert loud(spec(name="a b")["tools"], B) == {("bedrock.tool-name", "rejected", "/0/toolSpec/name")}


@pytest.mark.parametrize(
    ("url", "endpoint", "provider"),
    [
        ("", "gemini", "gemini"),
        ("", "converse", "bedrock"),
        ("https://europe-west4-aiplatform.googleapis.com/v1/models/gemini-3:generateContent", "gemini", "vertex"),
        ("https://bedrock-runtime.eu-west-1.amazonaws.com/model/m/converse", "converse", "bedrock"),
        ("http://gpu.example.test/api/chat", "ollama", "ollama"),
    ],
)
def test_the_format_and_the_host_tell_the_provider(url, endpoint, provider):
    body = json.dumps(SOUND[endpoint])
    target = target_for(read_request_file(f"curl {url} -d {shlex.quote(body)}" if url else body))
    assert (target.provider, target.endpoint) == (provider, endpoint)


def recorded(accepted):
    for row in json_lines("recorded/requests.jsonl"):
        if row["format"] in SOUND and (row["status"] == 200) == accepted:
            request = read_request_file(f"curl {shlex.quote(row['url'])} -d {shlex.quote(json.dumps(row['request']))}")
            yield row, request, target_for(request, row["error"] or "")


@pytest.mark.slow
def test_no_accepted_request_is_called_rejected_or_damaged_by_a_repair():
    count = 0
    for row, request, target in recorded(accepted=True):
        findings, result = explain(request, target).findings, repair(request, target)
        assert (target.provider, rejections(findings)) == (row["provider"], []), row["id"]
        # Only a schema of which the server ignores or changes something may differ.
        lossy = {
            place: None
            for place in wire.layout_of(request.body, target).schema_pointers
            if any(finding.effect != "note" and finding.pointer.startswith(place) for finding in findings)
        }
        assert replaced(result.body, lossy) == replaced(request.body, lossy), row["id"]
        count += 1
    assert count == 782


def test_every_recorded_refusal_is_explained_at_a_line():
    explained = [explain(request, target, row["error"]) for row, request, target in recorded(accepted=False)]
    assert [(each.recognised, each.findings[0].line > 0) for each in explained] == [(True, True)] * 29


@pytest.mark.parametrize(
    "fault", [each for each in FAULTS if each.target == OLLAMA and each.has_repair], ids=lambda fault: fault.rule
)
def test_a_real_ollama_refuses_what_we_call_rejected_and_takes_the_repair(fault, real_ollama_url):
    def send(body):
        return httpx.post(f"{real_ollama_url}/api/chat", json=body, timeout=120)

    body = fault.body | {"model": "smollm2-360m", "stream": False, "options": {"num_predict": 1}}
    target, response = target_of(OLLAMA), send(body)
    error = "" if response.is_success else response.text
    explanation = explain(pasted(body, target), target, error)
    first = explanation.findings[0]
    assert (first.rule, first.effect, explanation.recognised) == (fault.rule, "rejected" if error else "ignored", True)
    assert send(repair(pasted(body, target), target, error).body).is_success
