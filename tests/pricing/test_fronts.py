"""Costs where users meet them. Estimates for providers' addresses are only worked out: nothing is sent there."""

import json
import time

import pytest
from click.testing import CliRunner

import schemalab
from schemalab import probe, wire
from schemalab.cli.send import command as send
from schemalab.client.connection import Connection
from schemalab.pricing.list_prices import list_price
from schemalab.shrink import shrink_estimate
from tests.servers import completion, serve
from tests.shared_data import data_path

BODY = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hello"}]}
USAGE = {"prompt_tokens": 1000, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 900}}
OPENAI = Connection("OpenAI", "openai", "https://api.openai.com/v1")
LOCAL = Connection("Local", "openai", "http://127.0.0.1:9/v1")


@pytest.mark.parametrize("charge", [{"cost": 0.0025}, {}])
def test_send_and_python_show_the_servers_charge_and_no_other(tmp_path, charge):
    (tmp_path / "request.json").write_text(json.dumps(BODY))
    with serve(lambda handler: handler.reply(completion("Hi") | {"usage": USAGE | charge})) as server:
        arguments = [str(tmp_path / "request.json"), "--base-url", server.url]
        said, line = (CliRunner().invoke(send, [*arguments, *more]).output for more in ([], ["--json"]))
        answer = schemalab.connect(server.url, provider="openai", model="gpt-4o").ask("Hello")
    assert "tokens: 1,000 in (900 cached), 5 out" in said
    assert ("cost: $0.0025 as the server reports" in said) == ("$" in answer._repr_html_()) == bool(charge)
    assert json.loads(line).get("cost") == answer.cost == charge.get("cost")
    assert answer.usage["cached_tokens"] == 900


def test_a_probe_and_a_shrink_have_an_estimate_where_the_price_is_known():
    plan, request = probe.plan(["chat"]), wire.Request("chat", BODY)
    assert "if the model reasons" in probe.probe_estimate(OPENAI, "gpt-4o", plan)
    assert shrink_estimate(OPENAI, request, 100).startswith("Roughly $0.022, if every answer runs to its token limit.")
    assert probe.probe_estimate(LOCAL, "gpt-4o", plan) == shrink_estimate(LOCAL, request, 100) == ""


@pytest.mark.parametrize(
    ("name", "url", "model"),
    [
        ("chat--xai--reasoning-tool-call.sse", "https://api.x.ai/v1", "grok-3-mini"),
        ("responses--xai--tool-call.sse", "https://api.x.ai/v1", "grok-4.3"),
        ("chat--openrouter--encrypted-reasoning.sse", "https://openrouter.ai/api/v1", "openai/o3"),
        ("chat--openrouter--reasoning-details-tool-call.sse", "https://api.anthropic.com/v1", "claude-haiku-4-5"),
    ],
)
def test_list_prices_give_what_a_recorded_server_charged(name, url, model):
    usage = wire.decode_body(data_path(f"streams/{name}").read_bytes()).reply().usage
    assert list_price(url, model, {}, time.mktime((2026, 12, 1, 0, 0, 0, 0, 0, 0)))(usage) == pytest.approx(
        usage.charged
    )
