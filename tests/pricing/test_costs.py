"""Exchanges are made up here: nothing is sent to these addresses."""

import base64
import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

from schemalab import wire
from schemalab.client.connection import Connection
from schemalab.client.models import Listing, read_models
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.reply import Reply, Usage
from schemalab.pricing import Cost, Planned, describe_dollars, estimate, exchange_cost, listed_prices, total_cost
from schemalab.text import folding

OPENAI, ANTHROPIC = "https://api.openai.com/v1", "https://api.anthropic.com/v1"
BEDROCK = "https://bedrock-runtime.us-east-1.amazonaws.com"
LOCAL = "http://127.0.0.1:9/v1"
DECEMBER_2026 = 1_798_000_000
PLAIN = Usage(100_000, 10_000)


def cost(url, model, usage=PLAIN, listing=None, *, finished=True, simulated=False, **fields):
    body = json.dumps({"model": model, **fields}).encode()
    exchange = Exchange("id", DECEMBER_2026, "", "openai", "chat", f"{url}/chat/completions", body, simulated=simulated)
    exchange = replace(exchange, prices=listing and listed_prices(listing).get(model))
    return exchange_cost(exchange, Reply(usage=usage, finished=finished))


def listing(**entry):
    return Listing(tuple(read_models({"data": [{"id": "m", **entry}]}, wire.FORMATS["chat"].model_list)))


def test_cached_and_reasoning_tokens_are_paid_for_once():
    """gpt-4o: $2.50 in, $1.25 cached and $10 out, a million."""
    assert cost(OPENAI, "gpt-4o") == Cost(pytest.approx(0.35), "list price")
    assert cost(OPENAI, "gpt-4o", Usage(100_000, 10_000, 9000, 80_000)).dollars == pytest.approx(0.25)


def test_cache_writes_cost_more():
    """Haiku 4.5: $1 in, $0.10 cached, $1.25 or for an hour $2 written, and $5 out."""
    usage = Usage(100_000, 1000, None, 50_000, 40_000, 10_000)
    assert cost(ANTHROPIC, "claude-haiku-4-5", usage).dollars == pytest.approx(0.01 + 0.005 + 0.0375 + 0.02 + 0.005)


def test_a_service_tier_has_its_own_price():
    assert cost(OPENAI, "gpt-5", service_tier="flex").dollars == pytest.approx(cost(OPENAI, "gpt-5").dollars / 2)


@pytest.mark.parametrize(
    ("url", "model"),
    [
        (OPENAI, "gpt-4o-2024-08-06"),
        ("https://API.openai.com:443/v1", "GPT-4o"),
        (ANTHROPIC, "claude-haiku-4-5-20251001"),
        (BEDROCK, "us.anthropic.claude-sonnet-4-6"),
        (BEDROCK, "eu.anthropic.claude-3-7-sonnet-20250219-v1:0"),
        ("https://mine.openai.azure.com/openai/v1", "gpt-4o"),
        ("https://api.moonshot.ai/v1", "kimi-k2.6"),
    ],
)
def test_a_model_and_its_snapshots_have_a_list_price(url, model):
    assert cost(url, model).dollars > 0


@pytest.mark.parametrize(
    ("url", "model"),
    [
        (ANTHROPIC, "claude-sonnet-4-6-turbo"),
        (ANTHROPIC, "claude-sonnet-4-67"),
        (OPENAI, "o4-mini-mine"),
        (OPENAI, "claude-haiku-4-5"),
        (OPENAI, "text-embedding-3-small"),
        (OPENAI, ""),
        (BEDROCK, "us.anthropic.claude-sonnet-4-6-invented"),
        (LOCAL, "gpt-4o"),
        ("https://gateway.example/v1", "gpt-4o"),
        ("https://api.openai.com.example/v1", "gpt-4o"),
        ("https://api.openai.com@gateway.example/v1", "gpt-4o"),
        ("https://api.moonshot.gateway.example/v1", "kimi-k2.6"),
    ],
)
def test_without_an_exact_match_there_is_no_cost(url, model):
    assert cost(url, model) is None


def test_there_is_no_cost_without_final_counts_or_in_the_sandbox():
    assert cost(OPENAI, "gpt-4o", None) is None
    assert cost(OPENAI, "gpt-4o", Usage(5)) is None
    assert cost(OPENAI, "gpt-4o", finished=False) is None
    assert cost(OPENAI, "gpt-4o", simulated=True) is None


def test_counts_that_contradict_each_other_still_give_a_cost():
    assert cost(OPENAI, "gpt-4o", Usage(10, 1, 50, 50, 50, 99)).dollars > 0


def test_the_servers_charge_comes_first_and_then_its_list():
    prices = listing(pricing={"prompt": "0.000001", "completion": "0.000002", "input_cache_read": "0.0000001"})
    assert cost(LOCAL, "m", Usage(1, 1, charged=0.5), prices) == Cost(0.5, "charged")
    assert cost(LOCAL, "m", Usage(1000, 100, 90, 500), prices) == Cost(pytest.approx(0.00075), "model list")
    assert cost(LOCAL, "m", listing=listing(pricing={"input": 1, "output": 2})).dollars == pytest.approx(0.12)


def test_a_price_that_varies_is_none():
    cheap, dear = {"pricing": {"input": 1, "output": 2}}, {"pricing": {"input": 3, "output": 4}}
    assert cost(LOCAL, "m", listing=listing(pricing={"prompt": "-1", "completion": "-1"})) is None
    assert cost(LOCAL, "m", listing=listing(providers=[cheap, dear])) is None
    assert cost(LOCAL, "m", listing=listing(providers=[cheap])).dollars == pytest.approx(0.12)


def planned(url=OPENAI, times=10, text="word " * 800, **fields):
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": text}], **fields}
    return Planned(Connection("", "openai", url), wire.Request("chat", body), times)


def test_an_estimate_says_what_is_a_guess():
    assert str(estimate([planned()])) == (
        "Roughly $0.075, guessing 500 tokens an answer. No token limit is set, and reasoning can take many times that."
    )
    assert str(estimate([planned(max_tokens=2000), planned(LOCAL, 5)])) == (
        "Roughly $0.075 for the 10 of 15 requests with a known price, guessing 500 tokens an answer; "
        "$0.23 if every answer runs to its token limit."
    )
    assert str(estimate([planned(max_tokens=50, n=2)])) == "Roughly $0.036, if every answer runs to its token limit."
    assert estimate([planned(LOCAL)]) is None


def test_a_file_is_not_counted_as_text():
    image = "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(500_000)).decode()
    for text in (image, folding.fold(json.dumps(image))):
        assert estimate([planned(times=1, text=text)]).dollars == pytest.approx(0.005 + 1500 * 2.5e-6, rel=0.02)


def test_amounts_and_totals_in_words():
    amounts = [describe_dollars(each) for each in (0, 1e-9, 0.000314, 0.0456, 1234.5)]
    assert amounts == ["$0", "under $0.000001", "$0.00031", "$0.046", "$1,234.50"]
    assert total_cost([Cost(1, "charged"), None, Cost(0.5, "list price")]) == "$1.50 for 2 of 3 requests"
    assert total_cost([None]) == ""


@pytest.mark.slow
def test_the_price_table_is_not_loaded_for_a_local_server():
    program = (
        "import sys, schemalab.history.review; from schemalab import pricing, wire\n"
        f"to = schemalab.client.connection.Connection('', 'openai', {LOCAL!r})\n"
        "pricing.estimate([pricing.Planned(to, wire.Request('chat', {'model': 'gpt-4o'}))])\n"
        "sys.exit('genai_prices' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
