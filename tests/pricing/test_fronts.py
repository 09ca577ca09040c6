"""Costs where users meet them. Estimates for providers' addresses are only worked out: nothing is sent there."""

import json
import time

import pytest
from click.testing import CliRunner

import schemalab
from schemalab import probe, wire
from schemalab.cli import main
from schemalab.cli.send import command as send
from schemalab.client.connection import Connection
from schemalab.compare import drafting
from schemalab.history.store import Store
from schemalab.pricing.list_prices import list_price
from schemalab.shrink import shrink_estimate
from tests.servers import completion, serve
from tests.sessions import new_session
from tests.sessions import send as send_draft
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


def priced(handler):
    listed = {"data": [{"id": "m", "pricing": {"prompt": "0.000002", "completion": "0.00001"}}]}
    handler.reply(listed if handler.command == "GET" else completion("{}") | {"usage": USAGE})


def test_listed_prices_outlast_the_tab_and_stay_with_each_answer():
    store = Store.in_memory()
    with serve(priced) as server:
        first = new_session(store, server.url, model="m")
        first.catalogue.fetch(first.workspace.server)
        session = new_session(store, server.url, model="m")
        answer = send_draft(session, session.workspace.output)
        session.workspace.compare.repeats = 1
        assert drafting.plan_of(session).estimate().priced == 3
        drafting.start(session)
        drafting.latest(session).wait()
    assert [request.command for request in server.requests].count("GET") == 1
    assert str(new_session(store).review(answer.exchange.id).cost()) == "$0.0021 at the server's prices"
    assert drafting.latest(session).results.cost == "$0.0062"
    assert new_session(store).catalogue.prices(new_session(url=LOCAL.base_url).workspace.server) == {}


def test_a_script_is_told_of_a_comparison_that_costs_money(capsys):
    with serve(priced) as server:
        lab = schemalab.connect(server.url, model="m")
        lab.compare("Hello", {"type": "object"}, repeats=1)
        assert capsys.readouterr() == ("", "")
        lab.models()
        table = lab.compare("Hello", {"type": "object"}, repeats=1)
    assert capsys.readouterr().err.startswith(f"Sending 3 requests to {server.url}. Roughly $0.015")
    assert list(table["dollars"]) == pytest.approx([0.00205] * 3)


def test_a_suite_has_listed_prices_only_from_a_lab_that_has_loaded_them(tmp_path):
    (suite := tmp_path / "suite.yaml").write_text("version: 1\nschema: {type: object}\ncases:\n  - prompt: Hello\n")
    with serve(priced) as server:
        said = CliRunner().invoke(main, ["test", str(suite), "--base-url", server.url, "--model", "m", "--json"]).stdout
        lab = schemalab.connect(server.url, model="m")
        assert (json.loads(said)["dollars"], lab.ask("Hello").cost) == (None, None)
        assert [request.command for request in server.requests] == ["POST", "POST"]
        lab.models()
        assert list(schemalab.run_suite(suite, lab).requests["dollars"]) == pytest.approx([0.00205])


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
