"""The rendered prompt: on the real servers, and on loopback servers that must never be made to generate."""

import json

import pytest
from click.testing import CliRunner

import schemalab
from benchmarks.real_traffic import rendered_by_ollama, tools_as_ollama_renders_them
from schemalab import wire
from schemalab.cli import main
from schemalab.client.batch import Batch
from schemalab.client.connection import Connection, sandbox_connection
from schemalab.client.job import Client
from schemalab.errors import SchemaLabError
from schemalab.render import MOST_REQUESTS, carried_by, render_prompt, why_not_rendered
from schemalab.session.hosting import Allowance, Listed
from schemalab.session.hosting.budget import Budget
from schemalab.session.hosting.config import HostConfig
from tests.servers import completion, serve
from tests.shared_data import json_lines

CITY = {"type": "string", "minLength": 2, "title": "Town"}
SCHEMA = {"type": "object", "properties": {"city": CITY}}
BODY = {
    "model": "smollm2-360m",
    "messages": [{"role": "user", "content": "Is it warm in Zürich?"}],
    "tools": [{"type": "function", "function": {"name": "forecast", "description": "By day.", "parameters": SCHEMA}}],
    "stream": True,
}
REQUEST = wire.Request("chat", BODY)
KNOWS_THE_SWITCH = "json: cannot unmarshal string into Go struct field ChatRequest._debug_render_only of type bool"


def run(url, body, *options):
    arguments = ["render", "-", "--base-url", url, *options]
    return CliRunner().invoke(main, arguments, input=json.dumps(body, indent=1))


def rendered(url, provider="generic", gate=None, request=REQUEST):
    return render_prompt(Client(Connection("Test", provider, url), gate), request, Batch(MOST_REQUESTS))


def answering(answers):
    def respond(handler):
        status, payload = answers.get(handler.path, (404, {"error": "Not found"}))
        handler.reply(payload, status)

    return serve(respond)


def conversations_sent(server):
    return [each.path for each in server.requests if "messages" in json.loads(each.body)]


def test_llama_cpp_renders_the_tools_whole(real_server_url):
    result = run(real_server_url, BODY)
    assert result.exit_code == 0
    assert result.stdout.startswith("<|im_start|>system")
    assert "Is it warm in Zürich?" in result.stdout
    assert "whole in the prompt: 1 of 1" in result.stderr


@pytest.mark.parametrize("endpoint", ["chat", "ollama"])
def test_ollama_renders_them_with_losses(real_ollama_url, endpoint):
    result = run(real_ollama_url, BODY | {"_debug_render_only": False}, "--endpoint", endpoint, "--json")
    answer = json.loads(result.stdout)
    assert '"city":{"type":"string"}' in answer["prompt"]
    assert [(each["effect"], each["message"], each["line"]) for each in answer["findings"]] == [
        ("ignored", "`forecast.city` lost `minLength`.", 20),
        ("note", "`forecast.city` lost `title`.", 21),
    ]


@pytest.mark.parametrize(("model", "words"), [("no-tools", "does not support tools"), ("absent", "not found")])
def test_a_refusal_comes_in_the_words_of_the_server(real_ollama_url, model, words):
    result = run(real_ollama_url, BODY | {"model": model})
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_what_is_received_is_what_ollama_renders(real_ollama_url):
    row = tools_as_ollama_renders_them()
    assert (row.total, row.misses) == (405, [])


def test_so_it_is_for_schemas_that_were_not_written_as_tools(real_ollama_url):
    odd = {"Type": ["string"], "enum": [], "description": "", "items": {"maximum": 2**63 - 1}, "anyOf": [CITY]}
    schemas = [
        {},
        {"properties": {"a": odd, "b": None}},
        *(each["schema"] for each in json_lines("schemas.jsonl")[::40]),
    ]
    checks = [(schema, schemalab.check(schema, "ollama", role="tool")) for schema in schemas]
    taken = [
        pair
        for pair in checks
        if all("ollama" not in each.rule or each.effect != "rejected" for each in pair[1].findings)
    ]
    assert len(taken) > 45
    assert rendered_by_ollama([schema for schema, _ in taken]) == [check.received for _, check in taken]


def test_vllm_is_asked_for_tokens_and_then_for_their_text():
    with answering({"/tokenize": (200, {"tokens": [5, 7]}), "/detokenize": (200, {"prompt": "<s>hi"})}) as server:
        assert rendered(server.url, "vllm") == "<s>hi"
    assert [json.loads(each.body).get("tools") for each in server.requests] == [BODY["tools"], None]
    assert json.loads(server.requests[1].body) == {"tokens": [5, 7], "model": BODY["model"]}


@pytest.mark.parametrize("provider", ["generic", "ollama"])
def test_a_server_that_ignores_the_switch_is_given_nothing_to_run(provider):
    answers = {"/v1/chat/completions": (200, completion("That will be 3 cents."))}
    with answering(answers) as server, pytest.raises(SchemaLabError, match="cannot render a request without"):
        rendered(server.url, provider)
    assert conversations_sent(server) == ["/apply-template", "/tokenize"]
    assert {json.loads(each.body)["max_tokens"] for each in server.requests} == {1}


@pytest.mark.parametrize("details", [{"modelfile": "FROM x", "remote_host": "https://cloud.test"}, {}])
def test_a_model_that_runs_elsewhere_is_not_sent_the_request(details):
    answers = {"/v1/chat/completions": (400, {"error": KNOWS_THE_SWITCH}), "/api/show": (200, details)}
    with answering(answers) as server, pytest.raises(SchemaLabError, match="runs on another server"):
        rendered(server.url, "ollama")
    assert "/v1/chat/completions" not in conversations_sent(server)


@pytest.mark.parametrize(
    ("connection", "endpoint", "words"),
    [
        (sandbox_connection("http://sandbox.test/v1"), "chat", "The sandbox has no model"),
        (Connection("", "generic", "https://api.openai.com/v1"), "chat", "OpenAI has no way"),
        (Connection("", "ollama", "http://box.test/v1"), "messages", "Use chat or ollama"),
    ],
)
def test_what_cannot_work_is_known_without_asking(connection, endpoint, words):
    assert words in why_not_rendered(connection, wire.Request(endpoint, BODY))


def test_the_bounds_and_the_budget_of_a_host_hold():
    with answering({"/apply-template": (200, {"prompt": "hi"})}) as server:
        listed = Listed(name="Class", base_url=server.url, models=(BODY["model"],))
        gate = Allowance(listed, Budget(HostConfig(visitor_requests=1)), "ada")
        for field in ({"model": "dearer"}, {"chat_template": "{{ secrets }}"}):
            with pytest.raises(SchemaLabError, match="The host"):
                rendered(server.url, gate=gate, request=REQUEST.with_body(BODY | field))
        assert rendered(server.url, gate=gate) == "hi"
        with pytest.raises(SchemaLabError):
            rendered(server.url, gate=gate)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("prompt", "messages"),
    [
        (f'{{"name": broken <tools>{json.dumps(BODY["tools"], indent=2)}</tools>', []),
        ("user: Is it warm?", ["The tool `forecast` is not in the prompt at all."]),
        ("// Town\ntype forecast = (_: {city?: string}) => any;", ["`forecast.city` lost `minLength`."]),
    ],
)
def test_losses_are_told_whatever_the_form_of_the_template(prompt, messages):
    assert [each.message for each in carried_by(prompt, wire.read_request(REQUEST)).losses] == messages
