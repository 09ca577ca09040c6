"""Every dialect of token counts means the same: input includes the cache, and output includes the reasoning."""

import json

import pytest

from schemalab import wire
from schemalab.conversation.reply import Usage

TEXT = {"role": "assistant", "content": "a"}


def chat(**usage):
    return {"choices": [{"message": TEXT, "finish_reason": "stop"}], "usage": usage}


def usage_of(payload):
    return wire.decode_body(json.dumps(payload).encode()).reply().usage


READ = Usage(1000, 80, 64, 900)
WRITTEN = Usage(1000, 80, None, 600, 300, 200)
PARTS = {"prompt_tokens_details": {"cached_tokens": 900}, "completion_tokens_details": {"reasoning_tokens": 64}}
CASES = {
    "chat": (chat(prompt_tokens=1000, completion_tokens=80, total_tokens=1080, **PARTS), READ),
    "reasoning apart": (chat(prompt_tokens=1000, completion_tokens=16, total_tokens=1080, **PARTS), READ),
    "reasoning apart, no total": (chat(prompt_tokens=1000, completion_tokens=16, **PARTS), READ),
    "cache apart": (chat(prompt_tokens=100, completion_tokens=80, total_tokens=1080, **PARTS), READ),
    "reasoning only in the total": (
        chat(prompt_tokens=1000, completion_tokens=16, total_tokens=1080, prompt_cache_hit_tokens=900),
        READ,
    ),
    "responses": (
        {
            "object": "response",
            "status": "completed",
            "output": [],
            "usage": {
                "input_tokens": 1000,
                "output_tokens": 80,
                "input_tokens_details": {"cached_tokens": 900},
                "output_tokens_details": {"reasoning_tokens": 64},
            },
        },
        READ,
    ),
    "messages": (
        {
            "type": "message",
            "content": [],
            "usage": {
                "input_tokens": 100,
                "output_tokens": 80,
                "cache_read_input_tokens": 600,
                "cache_creation_input_tokens": 300,
                "cache_creation": {"ephemeral_5m_input_tokens": 100, "ephemeral_1h_input_tokens": 200},
            },
        },
        WRITTEN,
    ),
    "gemini": (
        {
            "candidates": [],
            "usageMetadata": {
                "promptTokenCount": 950,
                "toolUsePromptTokenCount": 50,
                "cachedContentTokenCount": 900,
                "candidatesTokenCount": 16,
                "thoughtsTokenCount": 64,
            },
        },
        READ,
    ),
    "converse": (
        {
            "output": {"message": {"role": "assistant", "content": []}},
            "stopReason": "end_turn",
            "usage": {
                "inputTokens": 100,
                "outputTokens": 80,
                "cacheReadInputTokens": 600,
                "cacheWriteInputTokens": 300,
                "cacheDetails": [{"ttl": "1h", "inputTokens": 200}, {"ttl": "5m", "inputTokens": 100}],
            },
        },
        WRITTEN,
    ),
    "ollama": ({"message": TEXT, "done": True, "prompt_eval_count": 1000, "eval_count": 80}, Usage(1000, 80)),
}


@pytest.mark.parametrize(("payload", "expected"), CASES.values(), ids=CASES)
def test_counts_mean_the_same_in_every_dialect(payload, expected):
    assert usage_of(payload) == expected


@pytest.mark.parametrize(
    ("fields", "dollars"),
    [
        ({"cost": 0.002}, 0.002),
        ({"cost": 0}, 0),
        ({"cost": {"total_cost": 0.5}}, 0.5),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 1}}, 1.25),
        ({"cost": 0.25, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.25}}, 0.25),
        ({"cost_in_usd_ticks": 25_000_000}, 0.0025),
        ({"cost_in_usd_ticks": 0}, None),
        ({"cost": -1}, None),
        ({"cost": True}, None),
        ({"cost": 10**400}, None),
    ],
)
def test_the_servers_own_charge(fields, dollars):
    assert usage_of(chat(prompt_tokens=1, completion_tokens=1, **fields)).charged == dollars


def test_usage_in_words_and_as_json():
    assert str(READ) == "1,000 in (900 cached), 80 out (64 reasoning)"
    assert str(WRITTEN) == "1,000 in (600 cached, 300 written to the cache), 80 out"
    assert str(Usage(5)) == "5 in, ? out"
    assert READ.as_json() == {"input_tokens": 1000, "output_tokens": 80, "reasoning_tokens": 64, "cached_tokens": 900}
