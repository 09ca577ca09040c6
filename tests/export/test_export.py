import json
import sys

import msgspec
import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient

from schemalab import providers, sandbox, validate, wire
from schemalab.client.connection import Connection
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.task import Output, Settings, Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Native, Result, Turn
from schemalab.errors import SchemaLabError
from schemalab.export import FORMATS, export, export_draft
from schemalab.export.formats import formats_for
from schemalab.export.literals import literal
from schemalab.session import examples
from tests.attached import image
from tests.export.runners import node_modules, proxy, run, run_command
from tests.servers import completion, serve
from tests.sessions import new_session

AWKWARD = (
    'It\'s "quoted" """ \\n\n`touch a` $(touch b) ${HOME} {{ 7*7 }} */ </script>\nJSON\n# %%\n!touch c\r'
    "Привет 世界 🙂 \u2028\u202e\x7f\U000e0001"
)
MODEL = "Kimi-K3-3BIT-REAP"
FIELDS = {"name": {"enum": [AWKWARD]}, "2": {"type": "boolean"}, "1": {"type": "integer", "maximum": 2**63 - 1}}
SCHEMA = {"type": "object", "properties": FIELDS | {"__proto__": {"type": "null"}}, "required": [*FIELDS]}
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = (Tool("get-weather", AWKWARD, CITY), Tool("get_weather", "Unused", CITY))
RESULTS = {"get-weather": AWKWARD, "get_weather": "{}"}
CODE = ["httpx", "sdk", "typescript"]
KEY = "sk-test-0123456789"


def body_for(endpoint, stream=False, tools=(), **settings):
    task = Task(
        (Turn.say("system", AWKWARD), Turn.say("user", f"{AWKWARD} Call answer last.")),
        Output("json_schema", SCHEMA),
        tools,
        ToolChoice("named", tools[0].name) if tools else None,
        Settings(stream, 0.5, extra={"unknown_field": {"b": None, "a": [1.5, True]}}, **settings),
    )
    return wire.encode(task, providers.Target("shannon", MODEL, endpoint)).body


def code_for(format_key, url, endpoint, body, **options):
    connection = Connection("Sandbox", "shannon", url, headers=((sandbox.SEED_HEADER, "1"),), simulated=True)
    answer_tool = "answer" if endpoint == "messages" else ""
    request = wire.Request(endpoint, body, MODEL, options.pop("url_stream", False))
    return export(format_key, connection=connection, request=request, answer_tool=answer_tool, **options)


def assert_same_body(format_key, sent, body):
    received = json.loads(sent)
    if format_key == "sdk":  # an SDK puts the top-level fields in an order of its own
        received = {name: received[name] for name in body} | received
    assert wire.serialise(received) == wire.serialise(body)


@pytest.mark.slow
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("endpoint", providers.load("shannon").endpoints)
@pytest.mark.parametrize("format_key", FORMATS)
def test_the_code_sends_the_same_body_and_prints_the_answer(format_key, endpoint, stream, sandbox_url, tmp_path):
    body = body_for(endpoint, stream)
    with proxy(sandbox_url) as server:
        outcome = run(format_key, code_for(format_key, sandbox_url, endpoint, body), tmp_path, LLM_BASE_URL=server.url)
    [request] = server.requests
    assert not outcome.error
    assert_same_body(format_key, request.body, body)
    assert sandbox.SEED_HEADER not in request.headers
    assert not {"a", "b", "c"} & {path.name for path in tmp_path.iterdir()}
    if format_key == "curl":
        assert outcome.printed == request.answered.decode()
    else:
        assert validate(SCHEMA, outcome.printed).valid


@pytest.mark.slow
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("endpoint", providers.load("shannon").endpoints)
@pytest.mark.parametrize("format_key", CODE)
def test_the_loop_sends_the_second_round_that_the_app_would(format_key, endpoint, stream, sandbox_url, tmp_path):
    body = body_for(endpoint, stream, TOOLS)
    with proxy(sandbox_url) as server:
        outcome = run(
            format_key, code_for(format_key, server.url, endpoint, body, loop=True, results=RESULTS), tmp_path
        )
    first, second, *_ = server.requests
    assert_same_body(format_key, first.body, body)
    reply, task = wire.decode_body(first.answered).reply(), wire.read_request(wire.Request(endpoint, body))
    results = Turn("tool", tuple(Result(call.id, RESULTS[call.name]) for call in reply.calls))
    turns = (*task.turns, Turn("assistant", reply.calls, Native(endpoint, reply.items)), results)
    task = msgspec.structs.replace(task, turns=turns, tool_choice=None)
    assert json.loads(second.body) == wire.encode(task, providers.Target("shannon", MODEL, endpoint)).body
    assert not outcome.error
    assert validate(SCHEMA, outcome.printed).valid


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "endpoint", "stream", "message"),
    [
        ("violation", "chat", False, "invalid at"),
        ("cut_off", "chat", False, "cut off"),
        ("rate_limit", "responses", True, "429"),
        *(
            ("stream_error", endpoint, True, "stream failed|APIError|APIStatusError")
            for endpoint in providers.load("shannon").endpoints
        ),
    ],
)
@pytest.mark.parametrize("format_key", CODE)
def test_a_bad_answer_fails_once_and_says_why(format_key, fault, endpoint, stream, message, sandbox_url, tmp_path):
    with proxy(sandbox_url, **{sandbox.FAULT_HEADER: fault}) as server:
        outcome = run(format_key, code_for(format_key, server.url, endpoint, body_for(endpoint, stream)), tmp_path)
    assert any(words in outcome.error for words in message.split("|"))
    assert (len(server.requests), outcome.printed) == (1, "")


@pytest.mark.parametrize("endpoint", providers.load("shannon").endpoints)
@pytest.mark.parametrize("format_key", ["httpx", "typescript"])
def test_the_token_limit_is_noticed(format_key, endpoint, sandbox_url, tmp_path):
    body = body_for(endpoint, stream=True, max_tokens=3)
    assert "cut off" in run(format_key, code_for(format_key, sandbox_url, endpoint, body), tmp_path).error


@pytest.mark.parametrize("format_key", CODE)
def test_bad_calls_are_reported_to_the_model_and_rounds_are_bounded(format_key, tmp_path):
    made = [("get-weather", '{"city": 1}'), ("get-weather", '{"city'), ("constructor", "{}")]
    calls = [{"id": f"c{n}", "function": {"name": name, "arguments": text}} for n, (name, text) in enumerate(made)]
    with serve(lambda handler: handler.reply(completion(tool_calls=calls))) as server:
        body = body_for("chat", tools=TOOLS) | {"tool_choice": "required"}
        outcome = run(format_key, code_for(format_key, server.url, "chat", body, loop=True, max_rounds=2), tmp_path)
        assert "after 2 rounds" in outcome.error
        assert len(server.requests) == 2
        results = [message["content"] for message in json.loads(server.requests[1].body)["messages"][-3:]]
        assert [result[:15] for result in results] == ["Error: invalid ", "Error: not JSON", "Error: unknown "]
        assert "invalid at" in run(format_key, code_for(format_key, server.url, "chat", body), tmp_path).error


@pytest.mark.parametrize("format_key", ["httpx", "typescript"])
def test_a_remote_reference_is_never_fetched(format_key, tmp_path):
    with serve(lambda handler: handler.reply(completion("{}"))) as server:
        body = body_for("chat")
        body["response_format"]["json_schema"]["schema"] = {"$ref": f"{server.url}/schema.json"}
        assert run(format_key, code_for(format_key, server.url, "chat", body), tmp_path).error
    assert [request.command for request in server.requests] == ["POST"]


@pytest.mark.slow
@pytest.mark.parametrize("endpoint", ["chat", "messages"])
@pytest.mark.parametrize("format_key", FORMATS)
def test_secrets_come_from_the_environment(format_key, endpoint, sandbox_url, tmp_path):
    headers = (("X-Team", "a'b\"$(c)`d`"), ("X-Proxy-Token", "proxy-secret-1"))
    body = body_for(endpoint) | {"user": f"my key is {KEY}"}
    with proxy(sandbox_url) as server:
        connection = Connection(AWKWARD, "shannon", f"{server.url}?api-version=1&code=url-secret-1234", KEY, headers)
        code = export(format_key, connection=connection, request=wire.Request(endpoint, body), answer_tool="answer")
        environment = {"LLM_API_KEY": "k1", "LLM_HEADER_X_PROXY_TOKEN": "k2", "OPENAI_API_KEY": "k3"}
        environment["LLM_PARAMETER_CODE"] = "k4"
        assert not run(format_key, code, tmp_path, **environment).error
    assert not any(text in code for text in (KEY, "proxy-secret-1", "url-secret", "SHANNON_API_KEY"))
    [request] = server.requests
    assert request.path.endswith("?api-version=1&code=k4")
    names = ("authorization", "x-proxy-token", "x-team", "x-api-key")
    expected = ["Bearer k1", "k2", headers[0][1], "k1" if endpoint == "messages" else None]
    assert [request.headers[name] for name in names] == expected


@pytest.mark.parametrize("endpoint", ["chat", "messages"])
def test_an_sdk_does_not_send_its_vendors_key_to_another_server(endpoint, sandbox_url, tmp_path):
    environment = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), KEY)
    with proxy(sandbox_url) as server:
        assert not run("sdk", code_for("sdk", server.url, endpoint, body_for(endpoint)), tmp_path, **environment).error
    assert KEY not in str(server.requests[0].headers)


@pytest.mark.parametrize("format_key", FORMATS)
def test_a_presets_key_goes_to_its_own_address_alone(format_key):
    connection = Connection("Shannon", "shannon", providers.load("shannon").base_url)
    code = export(format_key, connection=connection, request=wire.Request("chat", body_for("chat")))
    assert "SHANNON_API_KEY" in code
    assert "LLM_BASE_URL" not in code


@pytest.mark.slow
def test_the_notebook_is_valid_and_runs_in_a_kernel(sandbox_url):
    code = code_for("notebook", sandbox_url, "chat", body_for("chat", True, TOOLS), loop=True, results=RESULTS)
    notebook = nbformat.reads(code, 4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=60).execute()
    assert validate(SCHEMA, notebook.cells[-1].outputs[0].text).valid


def variants(format_key):
    for endpoint in (endpoint for endpoint in wire.FORMATS if format_key in formats_for(endpoint)):
        for stream in (False, True):
            prose = {"model": MODEL, "max_tokens": 9, "messages": [], "input": "Hi", "stream": stream}
            for body in (prose, body_for(endpoint, stream), body_for(endpoint, stream, TOOLS)):
                for loop in (False, True):
                    yield code_for(format_key, "http://localhost/v1", endpoint, body, loop=loop, url_stream=stream)


def test_every_typescript_variant_passes_the_strict_compiler(tmp_path):
    for number, code in enumerate(variants("typescript")):
        (tmp_path / f"v{number}.ts").write_text(code)
    (tmp_path / "node_modules").symlink_to(node_modules())
    options = {"strict": True, "noEmit": True, "module": "nodenext", "types": ["node"], "skipLibCheck": True}
    (tmp_path / "tsconfig.json").write_text(json.dumps({"compilerOptions": options | {"moduleDetection": "force"}}))
    assert run_command([node_modules() / ".bin" / "tsc"], tmp_path).error == ""


def test_no_python_variant_has_an_unused_or_undefined_name(tmp_path):
    pytest.importorskip("ruff")
    for number, code in enumerate([*variants("httpx"), *variants("sdk")]):
        (tmp_path / f"v{number}.py").write_text(code)
    assert run_command([sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F"], tmp_path).error == ""


def test_a_schema_stands_once_in_the_code_unless_it_has_to_be_respelt():
    def copies(day):
        schema = {"$schema": "http://json-schema.org/draft-07/schema#", "items": {"$ref": "#/$defs/Day"}}
        spelt = {"type": "json_schema", "json_schema": {"schema": schema | {"$defs": {"Day": day}}}}
        return code_for("httpx", "http://localhost/v1", "chat", {"response_format": spelt}).count('"Day"')

    assert (copies({"format": "date"}), copies({"items": [{}]})) == (1, 2)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()


@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=20))
def test_a_literal_reads_back_as_its_value(value):
    assert repr(eval(literal(value, "python"))) == repr(json.loads(literal(value, "json"))) == repr(value)


def test_what_an_sdk_cannot_send_is_refused():
    with pytest.raises(SchemaLabError, match="without max_tokens"):
        code_for("sdk", "http://localhost/v1", "messages", {"model": "m", "messages": []})


@pytest.mark.parametrize("failed", [True, False])
def test_a_drafts_loop_keeps_the_mark_of_its_saved_result(failed, tmp_path):
    draft = examples.tools("One call")
    draft.saved_results, draft.saved_failed = {"get_weather": "Closed"}, {"get_weather": failed}
    outcome = run("httpx", export_draft(new_session(), "httpx", draft, loop=True), tmp_path)
    assert "Closed" in outcome.printed
    assert ("failed" in outcome.printed) is failed


@pytest.mark.parametrize("format_key", ["httpx", "sdk", "typescript", "notebook"])
def test_a_loop_says_that_it_leaves_out_the_files_of_a_saved_result(format_key):
    draft = examples.tools("One call")
    draft.saved_results = {"get_weather": "Rain"}
    plain = export_draft(new_session(), format_key, draft, loop=True).splitlines()
    draft.saved_files = {"get_weather": (Attachment.of(image()),) * 2}
    lines = export_draft(new_session(), format_key, draft, loop=True).splitlines()
    [said] = [line for line in lines if line not in plain]
    assert f"{'//' if format_key == 'typescript' else '#'} Left out: the saved result's 2 files." in said
