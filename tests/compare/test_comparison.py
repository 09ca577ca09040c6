import csv
import io
import json
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab.compare import drafting
from schemalab.compare.plan import INSTRUCTION, MODES
from schemalab.compare.rates import wilson
from schemalab.compare.run import Comparison
from schemalab.compare.tables import failures_table, pass_rates, requests_table
from schemalab.errors import SchemaLabError
from schemalab.history.store import Filter
from schemalab.session.drafts import CaseDraft
from schemalab.session.hosting import Host, HostConfig, Listed
from schemalab.text import spreadsheet
from tests.servers import completion, serve
from tests.sessions import new_session, through_a_file

ADA = '{"name": "Ada", "age": 36, "city": "London"}'
HOSTED = "Kimi-K3-3BIT-REAP"


def session_with(url="", key="", **grid):
    session = new_session(url=url, key=key, stream=not url)
    for name, value in grid.items():
        setattr(session.workspace.compare, name, value)
    return session


def finished(session, concurrency=4):
    comparison = Comparison(drafting.plan_of(session), concurrency)
    assert comparison.wait(60)
    return comparison


def test_an_extra_field_cannot_put_one_model_under_the_name_of_another():
    session = session_with()
    session.workspace.server.extra = '{"model": "other", "top_p": 0.5}'
    with pytest.raises(SchemaLabError, match="requests for shannon-3 to other"):
        drafting.plan_of(session)


def test_an_extra_field_cannot_replace_the_prompts():
    session = session_with()
    session.workspace.server.extra = '{"messages": [{"role": "user", "content": "Hi"}]}'
    with pytest.raises(SchemaLabError, match="every case's prompt"):
        drafting.plan_of(session)


def in_turn(*replies):
    """A server that gives each reply once: an answer's text, or a status."""
    waiting = list(replies)

    def respond(handler):
        reply = waiting.pop(0)
        if isinstance(reply, int):
            handler.reply({"error": {"message": "no"}}, reply, retry_after_ms="1")
        else:
            handler.reply(completion(reply) if isinstance(reply, str) else reply)

    return serve(respond)


# As scipy.stats.binomtest(valid, answers).proportion_ci(method="wilson") gives them.
@pytest.mark.parametrize(
    ("valid", "answers", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_the_interval_is_wilsons(valid, answers, interval):
    assert wilson(valid, answers) == pytest.approx(interval, abs=5e-5)


@given(st.integers(0, 500), st.integers(1, 500))
def test_the_interval_holds_the_share_and_is_symmetric(valid, invalid):
    (low, high), mirrored = wilson(valid, valid + invalid), wilson(invalid, valid + invalid)
    assert 0 <= low <= valid / (valid + invalid) < high <= 1
    assert mirrored == pytest.approx((1 - high, 1 - low))


@pytest.mark.slow
def test_the_stated_number_is_sent_and_all_of_it_is_in_history():
    session = session_with(
        cases={"1": CaseDraft("Ada is 36."), "2": CaseDraft(" "), "3": CaseDraft("Bo is 7.")},
        candidates=[("sandbox", "", "", HOSTED)] * 2,
        endpoints=["chat", "responses", "messages"],
        modes=list(MODES),
        repeats=2,
    )
    plan = drafting.plan_of(session)
    assert [case.prompt for case in plan.cases] == ["Ada is 36.", "Bo is 7."]
    assert (plan.requests, session.store.revision()[0]) == (48, 0)
    comparison = finished(session)
    entries, total = session.store.find(Filter())
    assert (total, {entry.source for entry in entries}, comparison.results.cut_short) == (48, {"compare"}, "")
    rates = pass_rates(requests_table(comparison.results))
    assert list(rates["mode"]) == list(MODES) * 3
    assert list(rates[rates["mode"].isin(["json_schema", "tool"])]["valid"]) == [4] * 6
    assert rates["median_first_delta"].le(rates["median_seconds"]).all()
    assert rates["mean_output_tokens"].gt(0).all()


def test_each_mode_asks_in_its_own_way_and_schema_mode_is_the_pages_request():
    session = session_with(modes=list(MODES))
    plan = drafting.plan_of(session)
    bodies = {cell.mode: plan.encode(cell).body for cell in plan.cells}
    schema = json.loads(session.workspace.output.schema.text)
    assert bodies["json_schema"] == session.prepare(session.workspace.output).encoded.body
    for mode in ("prompt", "json_object"):
        system, _, stated = bodies[mode]["messages"][0]["content"].partition(f"\n\n{INSTRUCTION}\n")
        assert (system, json.loads(stated)) == (session.workspace.output.system, schema)
    assert [body.get("response_format", {}).get("type") for body in bodies.values()] == [None, *list(MODES)[1:3], None]
    assert bodies["tool"]["tools"][0]["function"]["parameters"] == schema
    assert bodies["tool"]["tool_choice"]["function"] == {"name": "person"}


def test_failures_are_grouped_and_what_is_no_answer_is_counted_apart():
    wrong = ADA.replace("36", '"36"')
    with in_turn(ADA, wrong, f"```json\n{wrong}\n```", "Sure!", "{}", ADA[:9], 429, 500, 404, 400) as server:
        comparison = finished(session_with(server.url, modes=["prompt"], repeats=10), concurrency=1)
    [rate] = pass_rates(requests_table(comparison.results)).to_dict("records")
    assert [rate[name] for name in ("valid", "invalid", "rejected", "transport")] == [1, 5, 1, 3]
    assert (rate["share"], rate["low"], rate["high"]) == pytest.approx((1 / 6, *wilson(1, 6)), abs=1e-4)
    assert not rate["simulated"]
    assert failures_table(comparison.results)[["outcome", "schema_path", "cause", "requests"]].to_numpy().tolist() == [
        ["invalid", "/properties/age/type", "type", 2],
        ["invalid", "", "JSON in a code fence", 1],
        ["invalid", "", "Not JSON", 1],
        ["invalid", "/required", "required", 1],
        ["invalid", "", "Cut off", 1],
        *(["transport", "", f"HTTP {status}", 1] for status in (429, 500, 404)),
        ["rejected", "", "HTTP 400", 1],
    ]
    assert (len(server.requests), comparison.batch.rate_limits) == (10, 1)


def test_a_forced_tool_is_judged_by_its_arguments():
    def calling(*arguments, name="person"):
        return completion(
            tool_calls=[{"id": text, "function": {"name": name, "arguments": text}} for text in arguments]
        )

    with in_turn(calling(ADA), calling(ADA, "{}"), calling(ADA, name="other"), ADA) as server:
        comparison = finished(session_with(server.url, modes=["tool"], repeats=4), concurrency=1)
    assert [trial.verdict.kind for trial in comparison.results.trials] == ["valid", "invalid", "no_call", "no_call"]


def test_the_sandbox_varies_is_labelled_and_its_slips_are_predicted():
    comparison = finished(session_with(modes=["json_schema"], repeats=20))
    results, failures = requests_table(comparison.results), failures_table(comparison.results)
    assert set(results["outcome"]) == {"valid", "invalid"}
    assert "additionalProperties" in failures["predicted"].item()
    for table in (results, pass_rates(results), failures):
        rows = csv.DictReader(io.StringIO(spreadsheet.to_csv(table).decode("utf-8-sig")))
        assert {row["simulated"] for row in rows} == {"True"}


def test_stop_keeps_what_finished_and_has_sampled_every_cell():
    hanging = threading.Event()

    def respond(handler):
        if len(handler.server.requests) <= 3:
            return handler.reply(completion(ADA))
        hanging.set()
        return handler.await_hang_up()

    with serve(respond) as server:
        comparison = Comparison(drafting.plan_of(session_with(server.url)), concurrency=1)
        assert hanging.wait(20)
        comparison.stop()
        assert comparison.wait(20)
        assert server.hung_up.wait(20)
    assert list(pass_rates(requests_table(comparison.results))["valid"]) == [1, 1, 1]
    assert (len(server.requests), comparison.results.cut_short) == (
        4,
        "Stopped. 3 of 15 requests finished, and are kept.",
    )


def test_a_second_start_while_one_runs_sends_nothing():
    with serve(lambda handler: handler.await_hang_up()) as server:
        session = session_with(server.url)
        drafting.start(session)
        first = session.batches["compare"]
        drafting.start(session)
        assert session.batches["compare"] is first
        while len(server.requests) < 4:  # concurrently, since none of them is answered
            time.sleep(0.01)
        first.stop()
        assert first.wait(20)
    assert pass_rates(requests_table(first.results)).empty
    assert failures_table(first.results).empty


def test_a_chosen_model_keeps_its_connection_and_a_key_stays_at_its_own_address(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-environment")
    with in_turn(ADA) as own, in_turn(ADA) as other:
        session = session_with(own.url, "sk-typed-key", modes=["json_schema"], repeats=1)
        session.workspace.compare.candidates = [drafting.choice_of(session, "m"), ("openai", other.url, "", "m")]
        session.workspace.server.preset = "sandbox"
        session.workspace = through_a_file(session.workspace)
        assert len(finished(session).results.trials) == 2
    assert [server.requests[0].headers["authorization"] for server in (own, other)] == ["Bearer sk-typed-key", None]


def test_shared_mode_keeps_to_the_hosts_list_and_budget():
    with in_turn(ADA, ADA) as listed:
        session = session_with(candidates=[("custom", listed.url, "generic", "m")])
        session.access.host = Host(HostConfig((Listed("Class", base_url=listed.url),), visitor_requests=2))
        with pytest.raises(SchemaLabError, match="not offered here"):
            drafting.plan_of(session)
        session.workspace.compare.candidates = [("Class", "", "", "m")]
        with pytest.raises(SchemaLabError, match="budget leaves you 2"):
            drafting.start(session)
        session.workspace.compare.modes, session.workspace.compare.repeats = ["json_schema"], 2
        assert len(finished(session).results.trials) == len(listed.requests) == 2


def test_what_cannot_be_measured_is_refused_before_anything_is_sent():
    with pytest.raises(SchemaLabError, match="1500 requests"):
        drafting.start(session_with(repeats=500))
    session = session_with()
    session.workspace.output.schema.text = '{"type": "text"}'
    with pytest.raises(SchemaLabError, match="schema is invalid"):
        drafting.start(session)


def test_an_expected_rejection_is_named_and_still_sent():
    comparison = finished(session_with(candidates=[("sandbox", "", "", "inkling-W4A16-AUTOROUND-REAP")], repeats=1))
    rejected = [trial.slot.cell for trial in comparison.results.trials if trial.outcome == "rejected"]
    assert [cell.mode for cell in rejected] == ["json_schema"]
    assert list(comparison.plan.expected_rejections()) == rejected
