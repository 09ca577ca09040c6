"""gemini, converse and ollama from the session and the command line, against loopback servers."""

import json

import pytest
from click.testing import CliRunner

from schemalab import connect, providers, wire
from schemalab.cli import main
from schemalab.client.connection import SANDBOX, Connection
from schemalab.client.models import describe_capability, fetch_models
from schemalab.compare import drafting
from schemalab.compare.run import Comparison
from schemalab.session import actions, examples
from schemalab.session.drafts import CUSTOM
from tests.servers import serve
from tests.sessions import new_session, send
from tests.wire.makers import CHECKS
from tests.wire.native import SIGNATURE, WEATHER, answer, respond_with, signed_call

KEY = "kq8Zr3Tn5Vw1Xy7Bc2Df9Gh4"
PATHS = {
    "gemini": "/v1/models/m:streamGenerateContent?alt=sse",
    "converse": "/model/m/converse-stream",
    "ollama": "/api/chat",
}


@pytest.mark.parametrize("second", PATHS)
@pytest.mark.parametrize("first", PATHS)
def test_a_tool_round_echoes_signatures_to_their_origin_alone(first, second):
    with serve(respond_with(signed_call(first), answer(second, "Cloud", "y."))) as server:
        session = new_session(url=server.url, key=KEY, model="m", endpoint=first, stream=True)
        draft = examples.tools("One call")
        draft.text = json.dumps([WEATHER])
        assert send(session, draft).verdict.kind == "calls"
        session.workspace.server.endpoint = second
        left_behind = session.prepare(draft).encoded.left_behind
        review = send(session, draft)
    assert (review.reply.text, review.target.model) == ("Cloudy.", "m")
    assert [request.path for request in server.requests] == [PATHS[first], PATHS[second]]
    assert (SIGNATURE.encode() in server.requests[1].body) == (first == second) == (not left_behind)
    credentials = {name: value for name, value in server.requests[1].headers.items() if KEY in value}
    assert credentials == ({"x-goog-api-key": KEY} if second == "gemini" else {"authorization": f"Bearer {KEY}"})
    CHECKS[second](review.request)
    *_, called, answered = wire.read_request(review.request).turns
    assert [result.call_id for result in answered.results] == [call.id for call in called.calls] != []


def test_a_connection_offers_its_own_endpoints():
    session = new_session()
    server = session.workspace.server
    for preset, endpoints in {
        CUSTOM: tuple(wire.FORMATS),
        "bedrock": ("converse",),
        "vertex": ("gemini",),
        "gemini": ("chat", "gemini"),
        SANDBOX: ("chat", "responses", "messages"),
    }.items():
        actions.choose_preset(session, preset)
        assert session.catalogue.endpoints(server) == endpoints
        assert server.endpoint in endpoints


def test_bedrock_and_vertex_take_a_bearer_token_and_say_that_signing_is_not_offered():
    for provider in ("bedrock", "vertex"):
        auth = wire.auth_for(providers.load(provider).endpoints[0], provider)
        assert auth.headers("t") == {"authorization": "Bearer t"}
        assert "not offered" in auth.note


@pytest.mark.parametrize(
    "provider", [each for each in providers.everyone() if each.base_url], ids=lambda each: each.name
)
def test_a_presets_variable_serves_its_own_address(provider, monkeypatch):
    monkeypatch.setenv(provider.key_env, KEY)
    session = new_session(preset=provider.name)
    connection = session.access.connection(session.workspace.server)
    assert (connection.base_url, connection.key) == (provider.base_url, KEY)


def test_a_whole_url_as_the_base_url_tells_the_endpoint_and_the_model():
    session = new_session(url="http://127.0.0.1:1")
    actions.choose_base_url(session, "http://127.0.0.1:1/model/a%3Ab/converse")
    assert (session.workspace.server.endpoint, session.workspace.server.model) == ("converse", "a:b")


def listing_from(pages, endpoint, provider="generic"):
    def respond(handler):
        page = pages.get(handler.path + (json.loads(handler.body)["model"] if handler.body else ""))
        handler.reply(page or {"error": "not found"}, 200 if page else 404)

    with serve(respond) as server:
        return fetch_models(Connection("test", provider, server.url), endpoint)


def test_geminis_list_is_paged_and_holds_only_models_that_generate():
    embedder = {"name": "models/e", "supportedGenerationMethods": ["embedContent"]}
    pages = {
        "/v1/models": {"models": [embedder], "nextPageToken": "a/b"},
        "/v1/models?pageToken=a%2Fb": {"models": [{"name": "models/g", "inputTokenLimit": 9}]},
    }
    listing = listing_from(pages, "gemini")
    assert ([(model.id, model.context) for model in listing.models], listing.error) == ([("g", 9)], "")


def test_bedrocks_list_has_what_can_be_called():
    models = [{"modelId": name, "inferenceTypesSupported": [name]} for name in ("ON_DEMAND", "INFERENCE_PROFILE")]
    profiles = "/inference-profiles?maxResults=1000"
    pages = {
        "/foundation-models?byOutputModality=TEXT": {"modelSummaries": models},
        profiles: {"inferenceProfileSummaries": [{"inferenceProfileId": "us.a"}], "nextToken": "t"},
        f"{profiles}&nextToken=t": {"inferenceProfileSummaries": [{"inferenceProfileId": "us.b"}]},
    }
    assert [model.id for model in listing_from(pages, "converse").models] == ["ON_DEMAND", "us.a", "us.b"]


@pytest.mark.parametrize(
    ("endpoint", "base_url", "start"),
    [
        ("converse", "https://bedrock-runtime.eu-west-1.amazonaws.com/v1", "https://bedrock.eu-west-1.amazonaws.com/f"),
        ("converse", "https://bedrock-runtime.corp.example/v1", "https://bedrock-runtime.corp.example/f"),
        ("gemini", "https://g.example/v1/projects/p/locations/l", "https://g.example/v1beta1/publishers/google/models"),
    ],
)
def test_where_a_list_stands(endpoint, base_url, start):
    spec = wire.FORMATS[endpoint]
    assert spec.model_list.url(spec.route, base_url, spec.model_list.path).startswith(start)


def test_ollamas_capabilities_come_from_its_details_on_any_endpoint():
    pages = {
        "/api/tags": {"models": [{"name": name} for name in "abc"]},
        "/api/showa": {"capabilities": ["completion", "tools"]},
        "/api/showb": {"capabilities": ["completion"]},
    }
    targets = [
        providers.Target("ollama", each.id, "chat", each.reported)
        for each in listing_from(pages, "chat", "ollama").models
    ]
    assert [describe_capability(each, "tools") for each in targets] == ["yes (reported)", "no (reported)", "unknown"]
    behind_a_gateway = listing_from({"/v1/models": {"data": [{"id": "a"}]}}, "chat", "ollama")
    assert [model.id for model in behind_a_gateway.models] == ["a"]


def run(*arguments, text):
    return CliRunner().invoke(main, arguments, input=text)


@pytest.mark.parametrize("endpoint", PATHS)
@pytest.mark.parametrize(("said", "status"), [('{"city":"Oslo"}', 0), ('{"city":1}', 1)])
def test_send_takes_the_format_from_the_url_and_judges_by_the_requests_schema(endpoint, said, status):
    session = new_session(model="m", endpoint=endpoint, stream=True)
    session.workspace.output.schema.text = json.dumps(WEATHER["parameters"])
    body = json.dumps(session.prepare(session.workspace.output).encoded.body)
    with serve(respond_with(*[answer(endpoint, said)] * 2)) as server:
        url = server.url.removesuffix("/v1") + PATHS[endpoint]
        results = [run("send", "-", text=f"curl '{url}' -d '{body}'"), run("send", "-", "--base-url", url, text=body)]
    assert [(result.exit_code, result.stdout.strip()) for result in results] == [(status, said)] * 2
    assert [(each.path, json.loads(each.body)) for each in server.requests] == [(PATHS[endpoint], json.loads(body))] * 2


def test_a_bare_body_needs_its_model_before_anything_is_sent():
    with serve(respond_with(answer("gemini", "Hi"))) as server:
        arguments = ("send", "-", "--base-url", server.url)
        assert run(*arguments, text='{"contents": []}').exit_code == 2
        assert run(*arguments, "--model", "m", text='{"contents": []}').exit_code == 0
    assert [request.path for request in server.requests] == ["/v1/models/m:generateContent"]


@pytest.mark.parametrize("command", [["explain"], ["explain", "--repair"], ["send"], ["shrink"], ["replay"]])
def test_an_unknown_format_is_said_and_exits_2_with_no_findings(command):
    result = run(*command, "-", "--json", text='{"inputs": "Hello", "parameters": {"max_new_tokens": 5}}')
    line = json.loads(result.stdout)
    assert (result.exit_code, "unknown" in line["error"]) == (2, True)
    assert not line.get("findings")
    assert "repaired" not in line


@pytest.mark.parametrize("endpoint", PATHS)
def test_the_notebook_asks_in_a_native_format(endpoint):
    with serve(respond_with(answer(endpoint, '{"city":', '"Oslo"}'))) as server:
        answered = connect(server.url, model="m", endpoint=endpoint).ask("Where?", schema=WEATHER["parameters"])
    assert (answered.verdict.valid, answered.value) == (True, {"city": "Oslo"})


def test_a_comparison_runs_across_the_native_formats():
    def respond(handler):
        respond_with(answer(wire.read_url(handler.path)[0], '{"city":"Oslo"}'))(handler)

    with serve(respond) as server:
        session = new_session(url=server.url, model="m")
        session.workspace.output.schema.text = json.dumps(WEATHER["parameters"])
        draft = session.workspace.compare
        draft.endpoints, draft.modes, draft.repeats = list(PATHS), ["json_schema", "tool"], 1
        comparison = Comparison(drafting.plan_of(session))
        assert comparison.wait(30)
    kinds = {
        (trial.slot.cell.endpoint, trial.slot.cell.mode): trial.review.verdict.kind
        for trial in comparison.results.finished
    }
    assert kinds == {
        (each, mode): kind for each in PATHS for mode, kind in (("json_schema", "valid"), ("tool", "no_call"))
    }
