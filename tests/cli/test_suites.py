import json
import signal
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner
from junitparser import Error, Failure, JUnitXml
from msgspec.structs import replace

import schemalab
from schemalab import providers
from schemalab.cli import main
from schemalab.client.connection import Connection
from schemalab.compare import drafting, suite_drafts
from schemalab.compare.records import read_marks
from schemalab.compare.suite import Model
from schemalab.compare.suite.servers import rules_at
from schemalab.schema.worktime import TooCostlyError
from schemalab.session.drafts import CUSTOM
from tests.servers import completion, serve
from tests.sessions import new_session

PERSON = {"type": "object", "properties": {"name": {"type": "string"}, "age": {"type": "integer"}}, "required": ["age"]}
SMALLEST = """\
version: 1
schema: person.json
cases:
  - prompt: Ada Lovelace is 36.
    expect: {age: 36}
"""
RIGHT, WRONG = '{"age": 36}', '{"age": 63}'
KEY = "k7-29fq-0d8s-a1b2"


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "person.json").write_text(json.dumps(PERSON))

    def write(cases=None, **keys):
        path = tmp_path / "people.yaml"
        listed = [each if isinstance(each, dict) else {"prompt": each, "expect": {"age": 36}} for each in cases or ()]
        given = {"version": 1, "schema": "person.json", **keys, "cases": listed}
        path.write_text(json.dumps({key: value for key, value in given.items() if value}) if cases else SMALLEST)
        return str(path)

    return write


def answering(replies=None):
    """By the prompt: an answer's text, a status or a whole reply. Any other prompt is its own answer."""

    def respond(handler):
        prompt = json.loads(handler.body)["messages"][-1]["content"]
        reply = (replies or {}).get(prompt, prompt)
        if isinstance(reply, int):
            handler.reply({"error": {"message": "no"}}, reply, retry_after_ms="1")
        else:
            handler.reply(completion(reply) if isinstance(reply, str) else reply)

    return serve(respond)


def run(file, server, *options, **environment):
    named = ["--base-url", server.url, "--model", "m"] if server else []
    return CliRunner().invoke(main, ["test", file, *named, *map(str, options)], env=environment, catch_exceptions=False)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(("answer", "status"), [(RIGHT, 0), (WRONG, 1)])
def test_the_smallest_suite_sends_one_request(suite, answer, status):
    with answering({"Ada Lovelace is 36.": answer}) as server:
        result = run(suite(), server, "--json")
    [line], [request] = lines(result), server.requests
    assert (result.exit_code, line["passed"], line["verdict"]["valid"]) == (status, not status, True)
    assert line["case"] == "Ada Lovelace is 36."
    assert line["mismatches"] == [{"field": "age", "expected": 36, "got": 63, "missing": False}] * status
    assert json.loads(request.body)["response_format"]["json_schema"]["schema"] == PERSON
    assert result.stderr.startswith(f"Sending 1 request to {server.url}.")


def test_right_is_reported_beside_valid_and_field_by_field(suite):
    named = {"prompt": '{"age": 1, "name": "Bo"}', "name": "bo", "expect": {"age": 7, "name": "Bo"}}
    with answering({"down": 503}) as server:
        report = run(suite([RIGHT, named, "Sure!", {"prompt": WRONG}, "down"]), server).stdout
    assert '✗ "bo"\n      age: expected 7, got 1\n' in report
    assert "valid   3 of 4, 75% (30–95%)\n  right   1 of 3, 33% (6–79%)\n    age   1 of 3" in report
    assert "name  1 of 1" in report
    assert report.endswith("Failed: 2 passed, 2 failed, 1 got no answer. The threshold is 100%.\n")


@pytest.mark.parametrize(
    ("replies", "threshold", "status"),
    [
        ([RIGHT] * 9 + [WRONG], "90%", 0),
        ([RIGHT] * 9 + [WRONG], "0.91", 1),
        ([RIGHT, 400], "1", 1),
        *(([RIGHT, failure], "0", 2) for failure in (401, 403, 429, 500)),
        ([RIGHT, WRONG, 500], "0.6", 2),
        ([WRONG, WRONG, 500], "0.6", 1),
    ],
)
def test_the_exit_status(suite, replies, threshold, status):
    by_prompt = {f"case {number}": reply for number, reply in enumerate(replies)}
    with answering(by_prompt) as server:
        result = run(suite(list(by_prompt)), server, "--threshold", threshold, "--json")
    assert (result.exit_code, len(server.requests)) == (status, len(replies))
    unanswered = [line for line in lines(result) if line["outcome"] in ("transport", "rejected")]
    assert all((line["passed"], line["right"], line["mismatches"]) == (False, None, []) for line in unanswered)


def out_of_time(*_):
    raise TooCostlyError


@pytest.mark.parametrize("step", ["compare.expectations.field_mismatches", "verdict.answers.Validator"])
@pytest.mark.parametrize("threshold", ["0", "1"])
def test_an_answer_that_could_not_be_judged_is_neither_right_nor_wrong(suite, tmp_path, monkeypatch, step, threshold):
    monkeypatch.setattr(f"schemalab.{step}", out_of_time)
    with answering() as server:
        result = run(suite([RIGHT]), server, "--json", "--threshold", threshold, "--junit", tmp_path / "out.xml")
        report = run(suite([RIGHT]), server).stdout
        ran = schemalab.run_suite(suite([RIGHT]), schemalab.connect(server.url, model="m"))
    [line], [[test]] = lines(result), JUnitXml.fromfile(str(tmp_path / "out.xml"))
    assert (result.exit_code, line["outcome"], line["right"], line["mismatches"]) == (2, "unchecked", None, [])
    assert [(type(fault), fault.type) for fault in test.result] == [(Error, "unchecked")]
    assert read_marks(result.stdout) == []
    assert "! 1 × Not checked." in report
    assert "Undecided: 0 passed, 0 failed, 1 not checked." in report
    assert ran.rates.loc[0, ["valid", "invalid", "right", "wrong", "unchecked"]].tolist() == [0, 0, 0, 0, 1]
    assert ran.fields.empty


def test_an_invalid_answer_is_wrong_even_if_it_could_not_be_compared(suite, monkeypatch):
    monkeypatch.setattr("schemalab.compare.expectations.field_mismatches", out_of_time)
    with answering() as server:
        result = run(suite(['{"age": "old"}']), server)
    assert (result.exit_code, "right  0 of 1" in result.stdout, "  age  " in result.stdout) == (1, True, False)


@pytest.mark.parametrize(("second", "outcome"), [("{}", "unchecked"), ("{", "invalid")])
def test_calls_that_could_not_be_checked_are_invalid_only_beside_a_bad_one(suite, monkeypatch, second, outcome):
    monkeypatch.setattr("schemalab.verdict.answers.Validator", out_of_time)
    calls = [{"id": text, "type": "function", "function": {"name": "f", "arguments": text}} for text in (RIGHT, second)]
    file = suite([{"prompt": "go", "calls": ["f", "f"]}], schema=None, tools=[{"name": "f", "parameters": PERSON}])
    with answering({"go": completion(tool_calls=calls)}) as server:
        assert lines(run(file, server, "--json"))[0]["outcome"] == outcome


@pytest.mark.parametrize(
    ("error", "outcome", "status"),
    [
        ("API key not valid. Please pass a valid API key.", "transport", 2),
        ("Your credit balance is too low to access the Anthropic API.", "transport", 2),
        ("User location is not supported for the API use.", "transport", 2),
        ("Invalid schema: 'authentication' is missing from required.", "rejected", 1),
        ("The prompt is too long.", "rejected", 1),
    ],
)
def test_a_400_about_the_key_or_the_account_is_no_failed_case(suite, error, outcome, status):
    with serve(lambda handler: handler.reply({"error": {"message": error}}, 400)) as server:
        result = run(suite(), server, "--json")
    assert ([line["outcome"] for line in lines(result)], result.exit_code) == ([outcome], status)


def test_a_case_whose_attachment_cannot_be_sent_is_no_wrong_answer(suite, tmp_path):
    stored = {"prompt": WRONG, "attachments": "s3://bucket/a.png", "expect": {"age": 36}}
    with answering() as server:
        result = run(suite([RIGHT, stored]), server, "--junit", tmp_path / "out.xml")
        alone = run(suite([stored]), server)
    assert (result.exit_code, alone.exit_code, len(server.requests)) == (2, 2, 1)
    assert result.stderr.startswith("Sending 1 request")
    assert all("is not sent, since it would leave behind" in each.stderr for each in (result, alone))
    assert "Undecided: 1 passed, 0 failed, 1 not sent." in result.stdout
    [group] = JUnitXml.fromfile(str(tmp_path / "out.xml"))
    assert [[(type(fault), fault.type) for fault in test.result] for test in group] == [[], [(Error, "unsent")]]


@pytest.mark.slow
def test_lines_come_while_the_run_goes_on_and_in_the_order_of_the_cases(suite):
    second_came, first_was_read = threading.Event(), threading.Event()

    def respond(handler):
        prompt = json.loads(handler.body)["messages"][-1]["content"]
        is_in_time = prompt == "second" or {"first": second_came, "last": first_was_read}[prompt].wait(60)
        handler.reply(completion(RIGHT if is_in_time else WRONG))
        if prompt == "second":
            second_came.set()

    with serve(respond) as server:
        command = [sys.executable, "-m", "schemalab", "test", suite(["first", "second", "last"]), "--json"]
        with subprocess.Popen([*command, "--base-url", server.url], stdout=subprocess.PIPE) as process:
            printed = [process.stdout.readline()]
            first_was_read.set()
            printed += process.stdout
    assert (process.returncode, [json.loads(line)["case"] for line in printed]) == (0, ["first", "second", "last"])


def test_a_good_model_does_not_carry_a_bad_one(suite):
    with serve(lambda handler: handler.reply(completion(WRONG if b'"bad"' in handler.body else RIGHT))) as server:
        assert run(suite(), server, "--model", "bad", "--threshold", "0.5").exit_code == 1


def test_junit_is_read_by_a_real_parser_whatever_was_written(suite, tmp_path):
    hostile, report = '\x00\x1b[31m]]></failure>&\uffff"😀', tmp_path / "reports" / "junit.xml"
    with answering({"down": 500, "echo": json.dumps({"age": 1, "name": KEY})}) as server:
        file = suite([RIGHT, RIGHT, hostile, "echo", "down"])
        result = run(file, server, "--junit", report, "--key-env", "MY_KEY", "--json", MY_KEY=KEY)
    [group] = JUnitXml.fromfile(str(report))
    assert (group.tests, group.failures, group.errors, len({test.name for test in group})) == (5, 2, 1, 5)
    assert [list(map(type, test.result)) for test in group] == [[], [], [Failure], [Failure], [Error]]
    assert "]]></failure>&" in list(group)[2].result[0].text
    assert KEY not in report.read_text(encoding="utf-8") + result.output


def test_a_mistake_is_found_before_anything_is_sent(suite, tmp_path):
    file = suite()
    with answering() as server:
        assert run(file, server, "--junit", tmp_path / "person.json" / "a.xml").exit_code == 2
        assert run(file, server, "--junit", file).exit_code == 2
        assert run(file, server, "--since", tmp_path / "person.json").exit_code == 2
        (tmp_path / "people.yaml").write_text(SMALLEST.replace("{age", "{aeg"))
        result = run(file, server)
    assert (result.exit_code, server.requests) == (2, [])
    assert result.stderr == f"{file}:5: error: The schema has no field `aeg` here. Did you mean `age`?\n"


SIGNED = "https://files.test/a.png?X-Amz-Signature=[hidden]"


@pytest.mark.parametrize(
    ("more", "place"),
    [
        (f"    attachments:\n      - name: a\n        url: {SIGNED}\n", ":8: error: This URL"),
        (f"attachments:\n  - {SIGNED}\n", ":7: error: This URL"),
        ("settings:\n  extra:\n    api_key: '[hidden]'\n", ":8: error: `api_key`"),
        ("tools:\n  - type: mcp\n    authorization: '[hidden]'\n", ":8: error: `authorization`"),
        (None, ":3: error: a.csv, line 2: This URL"),
    ],
)
def test_a_mask_is_never_sent_for_a_credential(suite, tmp_path, more, place):
    (tmp_path / "a.csv").write_text(f"prompt,image\nWho?,{SIGNED}\n")
    (file := tmp_path / "s.yaml").write_text(SMALLEST + more if more else SMALLEST.split("\n  -")[0] + " a.csv")
    with answering() as server:
        result = run(str(file), server)
        with pytest.raises(schemalab.SchemaLabError, match=r"s\.yaml, line \d"):
            schemalab.run_suite(file, schemalab.connect(server.url, model="m"))
    assert (result.exit_code, server.requests) == (2, [])
    assert place in result.stderr


def test_hidden_is_a_word_like_any_other_in_a_prompt_or_an_expectation(suite):
    with answering() as server:
        case = {"prompt": '{"age": 1, "name": "[hidden]"}', "expect": {"name": "[hidden]"}}
        assert run(suite([case]), server).exit_code == 0


def test_changes_follow_cases_through_reordering_and_edits(suite, tmp_path):
    named, own = {"name": "n", "expect": {"age": 36}}, {"expect": {"age": 63}}
    with answering({"a": RIGHT, "b": WRONG, "c": RIGHT, "d": RIGHT, "e": RIGHT, "f": RIGHT}) as server:
        before = run(suite(["a", "b", {"prompt": "c", **named}, {"prompt": "d", **own}, "e", "f"]), server, "--json")
    (tmp_path / "before.jsonl").write_text(before.stdout)
    with answering({"a": WRONG, "b": RIGHT, "C": WRONG, "D": WRONG, "e": 500, "f": RIGHT, "new": WRONG}) as server:
        file = suite(["f", "new", "e", {"prompt": "D", **own}, {"prompt": "C", **named}, "b", "a"])
        report = run(file, server, "--since", tmp_path / "before.jsonl").stdout
    assert report.split("Since the earlier run: ")[1].splitlines()[:5] == [
        "2 worse, 2 better, 1 the same.",
        '  worse   "n": passed 1 of 1, now 0 of 1 (the case was edited)',
        '  worse   "a": passed 1 of 1, now 0 of 1',
        '  better  "D": passed 0 of 1, now 1 of 1 (the case was edited)',
        '  better  "b": passed 0 of 1, now 1 of 1',
    ]


def test_expected_calls(suite):
    def calling(arguments):
        return completion(tool_calls=[{"id": "1", "function": {"name": "remember", "arguments": arguments}}])

    calls = [{"name": "remember", "arguments": {"age": 36}}]
    cases = [{"prompt": prompt, "calls": calls} for prompt in ("right", "wrong", "invalid", "text")]
    cases += [{"prompt": "Hello there", "calls": [], "expect": {"$contains": "Hello"}}]
    with answering({"right": calling(RIGHT), "wrong": calling(WRONG), "invalid": calling("{}")}) as server:
        result = run(suite(cases, schema=None, tools=[{"name": "remember", "parameters": PERSON}]), server, "--json")
    assert [(line["outcome"], [each["field"] for each in line["mismatches"]]) for line in lines(result)] == [
        ("valid", []),
        ("valid", ["remember().age"]),
        ("invalid", ["remember().age"]),
        ("valid", ["(calls)"]),
        ("valid", []),
    ]


@pytest.mark.parametrize("mode", ["json_schema", "prompt"])
def test_the_validators_of_a_model_count_and_what_they_print_is_kept_apart(suite, tmp_path, mode):
    (tmp_path / "models.py").write_text(
        "from pydantic import BaseModel, field_validator\n"
        "class Person(BaseModel):\n"
        "    age: int\n"
        "    @field_validator('age')\n"
        "    def young(cls, age):\n"
        "        print('checking')\n"
        "        assert age < 50, 'too old'\n"
    )
    with answering() as server:
        result = run(suite([RIGHT, {"prompt": WRONG}], schema="models.py:Person", modes=[mode]), server, "--json")
    assert [line["verdict"]["kind"] for line in lines(result)] == ["valid", "invalid"]
    assert "too old" in lines(result)[1]["verdict"]["problems"][0]["message"]


def test_a_key_goes_only_to_its_provider_or_where_the_command_says(suite, monkeypatch):
    file, load = suite([RIGHT], models=[{"provider": "groq", "model": "m"}]), providers.load
    keys = {"GROQ_API_KEY": KEY, "OTHER": "another-secret-1"}
    with answering() as own, answering() as named:
        moved = replace(load("groq"), base_url=own.url)
        monkeypatch.setattr(providers, "load", lambda name: moved if name == "groq" else load(name))
        assert run(file, None, **keys).exit_code == 0
        assert run(file, None, "--key-env", "OTHER", **keys).exit_code == 2
        assert run(file, named, **keys).exit_code == 0
        assert run(file, named, "--key-env", "OTHER", **keys).exit_code == 0
    assert [each.headers["authorization"] for each in own.requests] == [f"Bearer {KEY}"]
    assert [each.headers["authorization"] for each in named.requests] == [None, "Bearer another-secret-1"]


@pytest.mark.parametrize(("preset", "rules"), [("vllm", "generic"), (CUSTOM, "vllm"), ("openai", "generic")])
def test_a_saved_suite_sends_what_the_app_sends_and_no_key(tmp_path, monkeypatch, preset, rules):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with answering() as server:
        settings = {"preset": preset, "rules": rules, "model": "m", "reasoning": "off", "max_tokens": 9}
        session = new_session(url=server.url, **settings)
        session.workspace.compare.modes, session.workspace.compare.repeats = ["json_schema"], 1
        (file := tmp_path / "s.yaml").write_text(suite_drafts.suite_text(session, suite_drafts.suite_of(session)))
        plan = drafting.plan_of(session)
        assert "--base-url" in run(str(file), None).stderr  # and not to the provider's own address
        run(str(file), server)
        schemalab.run_suite(file, schemalab.connect(server.url, model="m"))
        run(str(file), server, "--provider", "generic")
        schemalab.run_suite(file, schemalab.connect(server.url, model="m", provider="generic"))
    apps, bodies = plan.encode(*plan.cells).body, [json.loads(each.body) for each in server.requests]
    assert [body == apps for body in bodies] == [True, True, False, False]
    assert {each.headers["authorization"] for each in server.requests} == {None}
    suite_drafts.take_files(elsewhere := new_session(url=server.url), {"s.yaml": file.read_bytes()})
    assert (reopened := drafting.plan_of(elsewhere)).encode(*reopened.cells).body == apps


def test_a_providers_rules_hold_at_another_address(suite):
    file = suite([RIGHT], models=[{"provider": "vllm", "model": "m"}], settings={"reasoning": "off"})
    with answering() as server:
        assert "vLLM" in run(file, server).stdout
        assert run(file, None, "--provider", "vllm").exit_code == 2
    assert [json.loads(each.body)["chat_template_kwargs"] for each in server.requests] == [{"enable_thinking": False}]


def test_a_hosted_providers_address_outranks_the_suites_rules():
    assert rules_at(Connection("", "groq", providers.load("groq").base_url), Model(rules="vllm")) == "groq"


def test_the_sandbox_runs_only_a_suite_that_names_it_and_says_that_it_is_simulated(suite):
    assert run(suite(), None).exit_code == 2
    assert "(simulated)" in run(suite(["Ada is 36."], models=[{"provider": "sandbox"}]), None).stdout


@pytest.mark.slow
def test_ctrl_c_keeps_what_ran(suite, tmp_path):
    hanging = threading.Event()

    def respond(handler):
        if len(handler.server.requests) == 1:
            return handler.reply(completion(RIGHT))
        hanging.set()
        return handler.await_hang_up()

    with serve(respond) as server:
        options = ["--base-url", server.url, "--model", "m", "--json", "--concurrency", "1", "--junit", tmp_path / "j"]
        command = [sys.executable, "-m", "schemalab", "test", suite(["a", "b", "c"]), *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert hanging.wait(60)
            process.send_signal(signal.SIGINT)
            output, _ = process.communicate(timeout=60)
    report = JUnitXml.fromfile(str(tmp_path / "j"))
    assert (process.returncode, json.loads(output)["passed"], report.tests, report.errors) == (2, True, 3, 2)


def test_python_runs_a_suite_and_shows_it(suite):
    file = suite([RIGHT, {"prompt": "<b>", "expect": {"age": 36}}])
    with answering({"<b>": RIGHT}) as good, answering({"<b>": WRONG}) as bad:
        before = schemalab.run_suite(file, schemalab.connect(good.url, model="m"))
        now = schemalab.run_suite(file, schemalab.connect(bad.url, model="other"), since=before)
    assert (bool(before), now.passed, before.mismatches.empty, before.changes.empty) == (True, False, True, True)
    assert now.rates[["share", "right_share", "right", "wrong"]].to_numpy().tolist() == [[1, 0.5, 1, 1]]
    assert now.fields[["field", "share"]].to_numpy().tolist() == [["age", 0.5]]
    assert now.mismatches[["case", "expected", "got"]].to_numpy().tolist() == [["<b>", "36", "63"]]
    assert now.changes[["case", "change"]].to_numpy().tolist() == [["<b>", "worse"]]
    assert "&lt;b&gt;" in now._repr_html_()
    assert "age: expected 36, got 63" in now._repr_html_()
    assert JUnitXml.fromstring(now.junit().encode()).failures == 1


def test_the_cost_is_summed_where_it_is_known(suite):
    priced = completion(RIGHT) | {"usage": {"prompt_tokens": 9, "completion_tokens": 5, "cost": 0.02}}
    with answering({"a": priced, "b": priced}) as server:
        file = suite(["a", "b", RIGHT])
        assert "Cost: $0.04" in (report := run(file, server).stdout)
        rates = schemalab.run_suite(file, schemalab.connect(server.url, model="m")).rates
    assert "for 2 of 3 requests" in report
    assert list(rates["dollars"]) == [0.04]


def test_a_row_is_named_by_the_mode_that_was_sent():
    table = schemalab.connect().compare("Hi", PERSON, endpoints=["chat", "messages"], modes=["json_object"], repeats=1)
    assert list(schemalab.pass_rates(table)["mode_sent"]) == ["json_object", "prompt"]
