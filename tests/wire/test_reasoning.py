"""The reasoning setting: spelt for each target, read back, and never changed without a word."""

import pytest
from msgspec.structs import replace

import schemalab
from schemalab import providers, wire
from schemalab.conversation.effort import LEVELS
from schemalab.conversation.task import Settings, Task
from schemalab.conversation.turns import Turn
from schemalab.doctor.body import diagnose_body
from schemalab.text.document import Document

EFFORTS = ("off", "on", *LEVELS, 3000)
ASKED = (Turn.say("user", "Hello"),)
OTHERS = ("model", "messages", "input", "contents", "stream")
MODELS = {
    "openai": "gpt-4o o1-mini o3 gpt-5 gpt-5-pro gpt-5.1 gpt-5.2-chat-latest gpt-5.3-codex gpt-5.6 gpt-6-astra",
    "azure": "gpt-4o my-deployment",
    "anthropic": "claude-3-haiku claude-haiku-4-5 claude-opus-4-5 claude-opus-4-7 claude-opus-5 claude-fable-5",
    "bedrock": "us.anthropic.claude-haiku-4-5 us.anthropic.claude-fable-5 openai.gpt-oss-120b-1:0 amazon.nova-2-lite",
    "gemini": "gemini-2.0-flash gemini-2.5-flash gemini-2.5-pro gemini-3.1-pro-preview gemini-4-neon gemma-4-31b-it",
    "groq": "qwen/qwen3-32b llama-3.3-70b-versatile",
    "moonshot": "kimi-k3 kimi-k2.7-code moonshot-v1-8k",
    "xai": "grok-4.20 grok-4.6",
    "openrouter": "anthropic/claude-haiku-4.5 google/gemini-2.5-pro",
    "generic": "claude-haiku-4-5 gpt-5",
}
TARGETS = [
    providers.target(facts.name, model, endpoint)
    for facts in providers.everyone()
    for model in (facts.default_model, *MODELS.get(facts.name, "").split())
    for endpoint in facts.endpoints
]


def at(where):
    return providers.target(*where.split())


def encoded(where, reasoning, **settings):
    return wire.encode(Task(ASKED, settings=Settings(reasoning=reasoning, **settings)), at(where))


def fields(result):
    return {name: value for name, value in result.body.items() if name not in OTHERS}


def claude(kind, **more):
    return {"thinking": {"type": kind, **more}}


def gemini(**config):
    return {"generationConfig": {"thinkingConfig": config}}


@pytest.mark.parametrize(
    ("where", "asked", "expected"),
    [
        ("openai gpt-5.5 chat", "low", {"reasoning_effort": "low"}),
        ("openai gpt-5.5 responses", "off", {"reasoning": {"effort": "none"}}),
        ("anthropic claude-haiku-4-5 messages", 3000, {"max_tokens": 5048, **claude("enabled", budget_tokens=3000)}),
        ("anthropic claude-haiku-4-5 messages", "off", {"max_tokens": 2048, **claude("disabled")}),
        (
            "anthropic claude-opus-5 messages",
            "low",
            {"max_tokens": 4096, **claude("adaptive"), "output_config": {"effort": "low"}},
        ),
        ("gemini gemini-2.5-flash gemini", "off", gemini(thinkingBudget=0)),
        ("vertex gemini-3-flash-preview gemini", "high", gemini(thinkingLevel="high")),
        (
            "bedrock us.anthropic.claude-haiku-4-5 converse",
            3000,
            {
                "inferenceConfig": {"maxTokens": 5048},
                "additionalModelRequestFields": claude("enabled", budget_tokens=3000),
            },
        ),
        ("bedrock openai.gpt-oss-20b converse", "low", {"additionalModelRequestFields": {"reasoning_effort": "low"}}),
        ("ollama qwen3 ollama", "off", {"think": False}),
        ("openrouter anthropic/claude-haiku-4.5 chat", 3000, {"reasoning": {"max_tokens": 3000}}),
        ("deepseek deepseek-flash chat", "high", {**claude("enabled"), "reasoning_effort": "high"}),
        ("alibaba qwen3.8-max chat", 3000, {"enable_thinking": True, "thinking_budget": 3000}),
        ("llamacpp m chat", "off", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("vllm m chat", 50, {"chat_template_kwargs": {"enable_thinking": True}, "thinking_token_budget": 50}),
        ("shannon shannon-3 chat", "high", {"reasoning_effort": "high"}),
    ],
)
def test_each_target_has_its_spelling(where, asked, expected):
    assert fields(encoded(where, asked)) == expected


@pytest.mark.parametrize(
    ("where", "asked", "sent", "words"),
    [
        ("openai o3 chat", "off", "low", "cannot stop reasoning"),
        ("openai gpt-5.5 chat", 3000, "low", "does not take a budget of 3000 tokens"),
        ("openai gpt-4o chat", "high", None, "no setting for reasoning"),
        ("anthropic claude-sonnet-4-6 messages", "xhigh", "max", 'does not take "xhigh"'),
        ("generic claude-haiku-4-5 messages", "high", 16384, "a budget of 16384 tokens"),
        ("gemini gemini-2.5-pro gemini", "off", 1024, "cannot stop reasoning"),
        ("groq qwen/qwen3-32b chat", "high", "on", "the nearest is sent"),
    ],
)
def test_the_nearest_is_sent_with_a_note(where, asked, sent, words):
    result = encoded(where, asked)
    assert wire.read_request(result.request).settings.reasoning == sent
    assert words in " ".join(result.notes)


@pytest.mark.parametrize("provider", providers.names())
def test_every_spelling_reads_back_and_passes_the_doctor(provider):
    for target in (each for each in TARGETS if each.provider == provider):
        found = {}
        for asked in (None, *EFFORTS):
            result = wire.encode(Task(ASKED, settings=Settings(stream=True, reasoning=asked)), target)
            is_noted = any(target.model in note for note in result.notes)
            assert (wire.read_request(result.request).settings.reasoning == asked) != is_noted, (target, asked)
            findings = diagnose_body(Document.of(result.body), target)
            found[asked] = {each.rule for each in findings if each.effect in ("rejected", "ignored")}
        assert {asked: rules for asked, rules in found.items() if rules - found[None]} == {}, target


@pytest.mark.parametrize(("limit", "budget"), [(8000, 4000), (1500, 1024), (1024, None)])
def test_a_budget_of_ours_fits_under_the_users_limit(limit, budget):
    for settings in ({"max_tokens": limit}, {"extra": {"max_tokens": limit}}):
        result = encoded("anthropic claude-haiku-4-5 messages", "high", **settings)
        assert (result.body["max_tokens"], result.body.get("thinking", {}).get("budget_tokens")) == (limit, budget)
    assert budget or "too low" in " ".join(result.notes)


def test_the_users_own_budget_and_limit_are_sent_as_they_are():
    body = encoded("anthropic claude-haiku-4-5 messages", 5000, max_tokens=100).body
    assert (body["max_tokens"], body["thinking"]["budget_tokens"]) == (100, 5000)


PASTED = {
    "model": "claude-sonnet-4-6",
    "thinking": {"display": "omitted", "type": "adaptive"},
    "output_config": {"effort": "high"},
    "max_tokens": 9000,
    "messages": [{"role": "user", "content": "Hello"}],
}


def moved(endpoint, body, where, **settings):
    task = wire.read_request(wire.Request(endpoint, body))
    return wire.encode(replace(task, settings=replace(task.settings, **settings)), at(where))


def test_a_pasted_setting_is_left_alone_until_it_is_changed():
    here = "anthropic claude-sonnet-4-6 messages"
    assert list(moved("messages", PASTED, here).body.items()) == list(PASTED.items())
    assert moved("messages", PASTED, here, reasoning="low").body == PASTED | {"output_config": {"effort": "low"}}
    off = moved("messages", PASTED, here, reasoning="off")
    assert fields(off) == {"max_tokens": 9000, **claude("disabled")}
    assert off.left_behind == ("thinking.display from the imported messages request",)
    assert fields(moved("messages", PASTED, here, reasoning="default")) == {"max_tokens": 9000}


def test_a_draft_from_before_the_setting_still_sends_what_was_pasted():
    assert moved("messages", PASTED, "anthropic claude-sonnet-4-6 messages", reasoning=None).body == PASTED


def test_a_pasted_setting_follows_a_change_of_endpoint_or_model():
    assert moved("messages", PASTED, "openai gpt-5.5 responses").body["reasoning"] == {"effort": "high"}
    older = moved("messages", PASTED, "anthropic claude-haiku-4-5 messages")
    assert fields(older) == {"max_tokens": 9000, **claude("enabled", budget_tokens=4500)}
    body = {"model": "o3", "input": "Hello", "reasoning": {"effort": "low", "summary": "auto"}}
    assert moved("responses", body, "openai o3 responses", reasoning="high").body["reasoning"]["summary"] == "auto"
    assert moved("responses", body, "openai o3 chat").left_behind == (
        "reasoning.summary from the imported responses request",
    )


def test_an_old_spelling_does_not_stay_beside_the_new():
    body = {"model": "m", "messages": [], "enable_thinking": False}
    assert fields(moved("chat", body, "generic m chat", reasoning="high")) == {"reasoning_effort": "high"}
    body = {"contents": [], "generation_config": {"top_k": 1, "thinking_config": {"thinking_budget": 0}}}
    assert fields(moved("gemini", body, "gemini gemini-3-flash-preview gemini", reasoning="low")) == {
        "generation_config": {"top_k": 1, "thinkingConfig": {"thinkingLevel": "low"}}
    }


@pytest.mark.parametrize("value", ["eager", 1.5, [], {"type": []}, -7, 2**70])
def test_a_value_that_we_do_not_know_is_sent_as_it_was(value):
    body = {"model": "m", "messages": [], "reasoning_effort": value, "thinking": value}
    assert moved("chat", body, "generic m chat").body == body
    assert moved("chat", body, "deepseek m chat", reasoning="low").body["reasoning_effort"] == "low"


@pytest.mark.slow
@pytest.mark.parametrize("asked", EFFORTS)
def test_the_fields_pass_the_sdks_own_types(asked):
    import anthropic.types
    import ollama
    import openai.types
    from google.genai.types import GenerateContentConfig
    from pydantic import TypeAdapter

    def passes(kind, value):
        return value is None or TypeAdapter(kind).validate_python(value) == value

    assert passes(openai.types.ReasoningEffort, encoded("openai gpt-5.5 chat", asked).body["reasoning_effort"])
    assert passes(openai.types.shared_params.Reasoning, encoded("openai gpt-5.6 responses", asked).body["reasoning"])
    for model in ("claude-haiku-4-5", "claude-opus-5"):
        body = encoded(f"anthropic {model} messages", asked).body
        assert passes(anthropic.types.ThinkingConfigParam, body["thinking"])
        assert passes(anthropic.types.OutputConfigParam, body.get("output_config"))
    for model in ("gemini-2.5-flash", "gemini-3-flash-preview"):
        config = encoded(f"gemini {model} gemini", asked).body["generationConfig"]
        assert GenerateContentConfig.model_validate(config).thinking_config
    body = encoded("ollama qwen3 ollama", asked).body
    assert ollama._types.ChatRequest.model_validate(body).think == body["think"]


@pytest.mark.parametrize("endpoint", ["chat", "responses", "ollama"])
def test_a_real_ollama_reads_the_setting(real_ollama_url, endpoint):
    """Its model cannot think, so a refusal shows that the field was read."""
    lab = schemalab.connect(real_ollama_url, provider="ollama", model="smollm2-360m", endpoint=endpoint, max_tokens=2)
    assert lab.using(reasoning="off").ask("Hello").text
    assert "does not support thinking" in lab.using(reasoning="high").ask("Hello").verdict.detail
