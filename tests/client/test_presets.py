"""Each preset, with a loopback server in place of its host: its path, its key, its recordings and our defaults."""

import json
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

import schemalab
from schemalab import providers, wire
from schemalab.client.connection import normalise_base_url, preset_connection
from schemalab.client.job import Client
from schemalab.client.models import fetch_models
from schemalab.conversation.task import Output, Settings, Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Turn
from schemalab.doctor.body import diagnose_body
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.text.document import Document
from tests.doctor.asking import STRING, closed
from tests.servers import serve
from tests.shared_data import data_files, data_path

KEY = "k-4f9a1c77e0b24d6a8e35"
BEARER = {"authorization": f"Bearer {KEY}"}
KEY_HEADERS = ("authorization", "api-key", "x-api-key", "x-goog-api-key")
ASKED = (Turn.say("user", "Go on."),)
PATHS = {"chat": "/chat/completions", "responses": "/responses", "messages": "/messages"}


def under(root, *endpoints, auth=BEARER):
    return {endpoint: (root + PATHS[endpoint], auth) for endpoint in endpoints}


# As the recorded requests and the makers' SDKs have them, for the model "m".
EXPECTED = {
    "shannon": under("/v1", "chat", "responses") | under("/v1", "messages", auth=BEARER | {"x-api-key": KEY}),
    "openai": under("/v1", "chat", "responses"),
    "anthropic": under("/v1", "messages", auth={"x-api-key": KEY}) | under("/v1", "chat"),
    "gemini": under("/v1beta/openai", "chat")
    | {"gemini": ("/v1beta/models/m:generateContent", {"x-goog-api-key": KEY})},
    "vertex": {"gemini": ("/v1/publishers/google/models/m:generateContent", BEARER)},
    "bedrock": {"converse": ("/model/m/converse", BEARER)},
    "azure": under("/openai/v1", "chat", "responses", auth={"api-key": KEY}),
    "alibaba": under("/compatible-mode/v1", "chat"),
    "cerebras": under("/v1", "chat"),
    "deepseek": under("", "chat", "responses"),
    "groq": under("/openai/v1", "chat", "responses"),
    "mistral": under("/v1", "chat"),
    "moonshot": under("/v1", "chat"),
    "together": under("/v1", "chat"),
    "xai": under("/v1", "chat", "responses"),
    "lmstudio": under("/v1", "chat", "responses"),
    **{
        name: under(root, "chat", "responses") | under(root, "messages", auth=BEARER | {"x-api-key": KEY}) | own
        for name, root, own in [
            ("openrouter", "/api/v1", {}),
            ("llamacpp", "/v1", {}),
            ("vllm", "/v1", {}),
            ("ollama", "/v1", {"ollama": ("/api/chat", BEARER)}),
        ]
    },
}
RECORDED_AS = {"anthropic-compat": "anthropic", "ollama-cloud": "ollama"}


@pytest.fixture
def at_loopback(monkeypatch):
    def connect(name, server):
        monkeypatch.setenv(providers.load(name).key_env, KEY)
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://resource.openai.azure.com/")
        connection = preset_connection(name)
        return replace(connection, base_url=server.url.removesuffix("/v1") + urlsplit(connection.base_url).path)

    return connect


def send(connection, endpoint):
    request = wire.encode(Task(ASKED), providers.target(connection.provider, "m", endpoint)).request
    return Review.of_exchange(Client(connection).send(request)).reply


def key_headers(received):
    return {name: received.headers[name] for name in KEY_HEADERS if name in received.headers}


def test_every_preset_and_endpoint_is_expected():
    presets = {each.name: set(each.endpoints) for each in providers.everyone() if each.name != providers.GENERIC}
    assert presets == {name: set(endpoints) for name, endpoints in EXPECTED.items()}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "endpoint"), [(name, endpoint) for name in EXPECTED for endpoint in EXPECTED[name]])
def test_the_path_and_the_key(at_loopback, name, endpoint):
    with serve(lambda handler: handler.reply({})) as server:
        send(at_loopback(name, server), endpoint)
    assert [(each.path, key_headers(each)) for each in server.requests] == [EXPECTED[name][endpoint]]


def recordings():
    """Named FORMAT--PROVIDER--WHAT. One of an endpoint that the preset lacks is left out."""
    for name in (*data_files("streams/*"), *data_files("recorded/*/*--*")):
        endpoint, provider, what = [*name.rpartition("/")[2].split("--"), "", ""][:3]
        provider = RECORDED_AS.get(provider, provider)
        if endpoint in EXPECTED.get(provider, ()) and "error" not in what and not what.endswith(".expected.json"):
            yield provider, endpoint, name


@pytest.mark.parametrize(("name", "endpoint", "file"), list(recordings()))
def test_its_recordings_are_read(at_loopback, name, endpoint, file):
    recorded = data_path(file)
    kinds = {".sse": "text/event-stream", ".ndjson": "application/x-ndjson", ".json": "application/json"}

    def play(handler):
        is_right = (handler.path, key_headers(handler)) == EXPECTED[name][endpoint]
        handler.begin(200 if is_right else 404, kinds.get(recorded.suffix, "application/vnd.amazon.eventstream"))
        handler.wfile.write(recorded.read_bytes() if is_right else b"")

    with serve(play) as server:
        reply = send(at_loopback(name, server), endpoint)
    assert reply.text or reply.calls or reply.reasoning or reply.stop_kind in ("refused", "failed", "token_limit")


@pytest.mark.parametrize("name", ["anthropic", "deepseek", "gemini", "groq", "mistral", "openai", "openrouter"])
def test_its_recorded_list_of_models_is_read(at_loopback, name):
    page = json.loads(data_path(f"models/models--{name}.json").read_bytes()) | {"has_more": False, "nextPageToken": ""}
    with serve(lambda handler: handler.reply(page)) as server:
        listing = fetch_models(at_loopback(name, server))
    assert listing.models
    assert not listing.error
    assert KEY in str(key_headers(server.requests[0]))


CURRENT = ["gpt-5.4", "gpt-5.6", "gpt-6-sol", "gpt-6.2-astra", "gpt-7"]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("name", "model"), [*((name, None) for name in EXPECTED), *(("openai", model) for model in CURRENT)]
)
def test_our_defaults_make_requests_that_no_rule_refuses(name, model, stream):
    target, schema = providers.target(name, model), closed(a=STRING)
    for asked in ({"tools": (Tool("t", "Looks up.", schema),)}, {"output": Output("json_schema", schema)}):
        body = wire.encode(Task(ASKED, settings=Settings(stream=stream, max_tokens=500), **asked), target).body
        findings = diagnose_body(Document.of(body), target)
        assert [each.rule for each in findings if each.effect == "rejected" or "reason" in each.message] == []


def test_a_lab_follows_its_model_s_endpoint_until_one_is_named():
    with serve(lambda handler: handler.reply({})) as server:
        lab = schemalab.connect(server.url, provider="openai")
        for each in (lab, lab.using(model="gpt-6-sol"), lab.using(endpoint="chat").using(model="gpt-6-sol")):
            each.ask("Go on.")
    assert [each.path for each in server.requests] == ["/v1/chat/completions", "/v1/responses", "/v1/chat/completions"]


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("", "/openai/v1"),
        ("/openai", "/openai/v1"),
        ("/openai/deployments/d", "/openai/deployments/d"),
        ("/openai/deployments/d/chat/completions?api-version=1", "/openai/deployments/d?api-version=1"),
    ],
)
def test_azure_s_addresses(typed, path):
    assert normalise_base_url(f"r.openai.azure.com{typed}") == f"https://r.openai.azure.com{path}"


def test_azure_without_its_address_says_how_to_give_it(monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    with pytest.raises(SchemaLabError, match="or set AZURE_OPENAI_ENDPOINT"):
        preset_connection("azure")


def test_claude_s_thinking_tokens_are_counted(at_loopback):
    usage = {"input_tokens": 3, "output_tokens": 90, "output_tokens_details": {"thinking_tokens": 80}}
    with serve(lambda handler: handler.reply({"type": "message", "content": [], "usage": usage})) as server:
        assert send(at_loopback("anthropic", server), "messages").usage.reasoning_tokens == 80
