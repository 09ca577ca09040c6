"""Rules hold for one provider and model, and the address says which."""

import json
import shlex

import pytest

from benchmarks import real_traffic
from schemalab.doctor.request import explain, repair, target_for
from schemalab.importers.request_file import read_request_file
from tests.doctor.asking import record, target_of
from tests.doctor.request.bodies import QUESTION, STRING, closed, output, rejections, request, tool
from tests.doctor.request.model_cases import CASES, DOES_NOT_THINK, FORCED, TOOLS, a_round, chat, messages
from tests.doctor.request.native_bodies import declared, gemini

OPENAI, CLAUDE = "https://api.openai.com/v1", "https://api.anthropic.com/v1/messages"
AZURE = "https://r.openai.azure.com/openai"
SPACED = [{"type": "text", "text": text} for text in ("Yes.", " ", "No.")]
FROM_PROTOBUF = {"type": 6, "properties": {"a": {"type": 1, "enum": [], "items": None}}}
OPEN_OBJECT = output("chat", record(a=STRING))


def pasted(body, target):
    return read_request_file(json.dumps(body), endpoint=target.endpoint)


def said(body, name):
    target = target_of(name)
    return [(each.rule, each.effect, each.pointer) for each in explain(pasted(body, target), target).findings]


def curl(url, body, *headers):
    words = ["curl", url, *(word for header in headers for word in ("-H", header)), "-d", json.dumps(body)]
    file = read_request_file(shlex.join(words))
    return explain(file, target_for(file))


@pytest.mark.parametrize("url", ["$BASE_URL/v1/chat/completions", "$URL"])
def test_an_address_in_a_variable_could_be_anyone_s(url):
    assert curl(url, chat(model="acme-7b")).target.provider == "generic"


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.target} {case.rule}")
def test_a_rule_holds_for_its_model_and_its_remedy_mends_it(case):
    assert said(case.body, case.target)[0] == (case.rule, case.effect, case.pointer)
    if case.taken_by:
        assert [each for each in said(case.body, case.taken_by) if each[0] == case.rule or each[1] != "note"] == []
    target = target_of(case.target)
    if case.effect != "note" and explain(pasted(case.body, target), target).findings[0].remedy:
        repaired = repair(pasted(case.body, target), target)
        assert repaired.changes
        assert rejections(repaired.findings) == []


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("openai gpt-5.6 chat", chat(**TOOLS, reasoning_effort="none", temperature=0)),
        ("openai gpt-5", chat(temperature=1.0, top_p=1, presence_penalty=0, logprobs=False, stop=None)),
        ("openai", chat(moderation={}, prompt_cache_options={})),
        ("anthropic", messages(max_tokens=0, speed="fast", diagnostics={})),
        ("anthropic", messages({"role": "user", "content": [{"type": "hologram"}]}, tools=[{"type": "new_2027"}])),
        ("anthropic claude-fable-5", messages(tools=[tool("messages")], tool_choice={"type": "any"})),
        ("deepseek deepseek-v4-pro chat", chat(*a_round(), **FORCED, **DOES_NOT_THINK)),
        ("groq llama-3.3-70b-versatile", chat(reasoning_format="parsed")),
        ("openai", chat(tools=[tool("chat", schema={})])),
        ("openai - responses", request("responses", {"id": "msg_1"}, QUESTION)),
        ("anthropic", messages(QUESTION, {"role": "assistant", "content": SPACED}, QUESTION)),
        ("gemini - gemini", gemini(tools=declared(parameters=FROM_PROTOBUF))),
        ("groq - responses", request("responses")),
        ("anthropic - chat", chat()),
        (
            "openai - responses",
            request(
                "responses",
                QUESTION,
                {"type": "new_call", "call_id": "c"},
                {"type": "function_call_output", "call_id": "c", "output": "4"},
                {"type": "new_item", "role": "developer"},
                tools=[{"type": "new_tool", "parameters": {"depth": 2}}],
            ),
        ),
    ],
)
def test_what_is_taken_or_new_to_us_is_no_fault(name, body):
    assert said(body, name) == []


@pytest.mark.parametrize(
    ("url", "provider"),
    [
        ("https://eu.api.openai.com/v1", "openai"),
        (f"{AZURE}/v1", "azure"),
        ("https://$RESOURCE.openai.azure.com/openai/v1", "azure"),
        ("https://r.services.ai.azure.com/models", "azure"),
        ("https://bedrock-mantle.us-east-1.api.aws/v1", "bedrock"),
        ("https://dashscope.aliyuncs.com/compatible-mode/v1", "alibaba"),
        ("https://api.moonshot.cn/v1", "moonshot"),
        ("http://host.docker.internal:11434/v1", "ollama"),
        ("https://r.snowflakecomputing.com/api/v2/cortex/v1", "generic"),
        ("https://api.openai.com.example.test/v1", "generic"),
        ("http://localhost:4000", "generic"),
    ],
)
def test_the_host_decides_the_provider(url, provider):
    assert curl(f"{url}/chat/completions", chat(model="gpt-4o")).target.provider == provider


def test_behind_a_gateway_the_maker_s_rules_are_notes():
    body = chat(model="gpt-4o", **OPEN_OBJECT)
    direct, behind = (curl(f"{url}/chat/completions", body).findings for url in (OPENAI, "https://gateway.test/v1"))
    assert {each.effect for each in behind} == {"note"}
    assert sorted((each.rule, each.pointer) for each in behind) == sorted(rejections(direct)) != []


@pytest.mark.parametrize(
    ("name", "strict", "effect"),
    [("generic", False, "note"), ("generic", True, "rejected"), ("openai", False, "rejected")],
)
def test_an_invalid_tool_is_called_rejected_only_where_it_is_known_to_be_read(name, strict, effect):
    body = chat(tools=[tool("chat", schema=closed(a={"type": "str"}), strict=strict)])
    assert said(body, name) == [("unknown-type", effect, "/tools/0/function/parameters/properties/a/type")]


def test_on_azure_only_openai_s_models_get_its_rules():
    def refused(deployment):
        url = f"{AZURE}/deployments/{deployment}/chat/completions?api-version=2025-01-01"
        return rejections(curl(url, {"messages": [QUESTION], **OPEN_OBJECT}).findings)

    assert [rule for rule, _ in refused("gpt-4o")] == ["openai.open-object", "openai.optional-property"]
    assert refused("Mistral-Large-3") == []


@pytest.mark.parametrize(
    ("url", "model"),
    [
        ("https://bedrock-runtime.eu-west-1.amazonaws.com/model/eu.anthropic.{}-v1%3A0/invoke", "eu.anthropic.{}-v1:0"),
        ("https://aiplatform.googleapis.com/v1/publishers/anthropic/models/{}@20250929:rawPredict", "{}@20250929"),
    ],
)
def test_claude_in_a_cloud_has_its_model_in_the_url(url, model):
    version = "vertex-2023-10-16" if "googleapis" in url else "bedrock-2023-05-31"
    body = {"anthropic_version": version, "max_tokens": 9, "messages": [QUESTION], "tools": [tool("messages", "1st")]}
    explanation = curl(url.format("claude-sonnet-4-5"), body)
    assert (explanation.target.model, explanation.findings) == (model.format("claude-sonnet-4-5"), [])


@pytest.mark.parametrize(
    ("fields", "beta"),
    [
        ({"output_format": {"type": "json_schema", "schema": closed()}}, "structured-outputs-2025-11-13"),
        ({"thinking": {"type": "enabled", "budget_tokens": 9000}}, "a-1,interleaved-thinking-2025-05-14"),
    ],
)
def test_a_beta_header_counts(fields, beta):
    body = messages(model="claude-sonnet-4-5", **fields)
    assert rejections(curl(CLAUDE, body, "anthropic-beta: other-1").findings)
    assert curl(CLAUDE, body, f"Anthropic-Beta: {beta}").findings == []


def test_azure_s_version_counts():
    def rules(version):
        url = f"{AZURE}/deployments/gpt-4o/chat/completions?api-version={version}"
        return [each.rule for each in curl(url, chat(**output("chat", closed(a=STRING)))).findings]

    assert (rules("2024-06-01"), rules("2024-10-21")) == (["azure.old-version"], [])


def test_schemas_under_functions_are_checked_and_repaired():
    body = chat(model="gpt-4o", functions=[{"name": "f", "parameters": closed(a={"type": "array"})}])
    assert said(body, "openai") == [("openai.array-items", "rejected", "/functions/0/parameters/properties/a")]
    repaired = repair(pasted(body, target_of("openai")), target_of("openai"))
    assert "items" in repaired.body["functions"][0]["parameters"]["properties"]["a"]
    assert "tools" not in repaired.body


@pytest.mark.slow
def test_accepted_requests_are_not_called_rejected():
    row = real_traffic.accepted_requests()
    assert row.total == 3631
    assert len(row.misses) <= 3, row.misses


@pytest.mark.slow
def test_refusals_and_reports_are_found_with_no_error_given():
    assert real_traffic.refusals_foreseen().right >= 72
    assert real_traffic.reports_without_error().right >= 22


def test_a_field_that_another_rule_explains_is_not_called_unknown_too():
    assert [rule for rule, _, _ in said(chat(max_completion_tokens=9), "mistral")] == ["request.new-token-limit"]


def test_what_a_gateway_s_upstream_refuses_comes_before_the_gateway_s_own_notes():
    body = chat(**OPEN_OBJECT) | {"model": "openai/gpt-4o"}
    assert curl("https://openrouter.ai/api/v1/chat/completions", body).findings[0].rule.startswith("openai.")


@pytest.mark.parametrize(("version", "rules"), [("2024-10-21", ["azure.old-version"]), ("2025-04-01-preview", [])])
def test_responses_needs_a_late_version_of_azure(version, rules):
    found = curl(f"{AZURE}/responses?api-version={version}", request("responses")).findings
    assert [each.rule for each in found if each.effect == "rejected"] == rules


def test_a_broken_history_comes_before_the_routine_closing_of_objects():
    body = chat(QUESTION, a_round()[-1], tools=[tool("chat", schema=record(a=STRING))])
    assert said(body, "llamacpp")[0][0] == "request.result-without-call"
