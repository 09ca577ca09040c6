"""Our account of each Python helper, set beside the request that the real SDK sends to a loopback server."""

import contextlib
import json

import pydantic
import pytest

from schemalab import providers, wire
from schemalab.conversation.task import Output, Task
from schemalab.doctor.helpers import as_sent, sent_for
from schemalab.text import pointer
from tests.doctor.helpers.corpus import MODELS, source_of
from tests.importers.sources.test_pydantic import run
from tests.servers import serve

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
TURNS = [{"role": "user", "content": "Go"}]


@pytest.fixture(scope="module")
def server():
    with serve(lambda handler: handler.reply({"error": {"message": "Seen."}}, 400)) as running:
        yield running


@pytest.fixture(scope="module")
def senders(server):
    import anthropic
    import ollama
    import openai
    from google import genai

    root = server.url.removesuffix("/v1")
    chat = openai.OpenAI(base_url=server.url, api_key="none", max_retries=0).chat.completions
    messages = anthropic.Anthropic(base_url=root, api_key="none", max_retries=0).messages
    google = genai.Client(api_key="none", http_options={"base_url": root})
    vertex = genai.Client(vertexai=True, api_key="none", http_options={"base_url": root})
    local = ollama.Client(root)

    def generate(client, model):
        config = {"response_mime_type": "application/json", "response_schema": model}
        client.models.generate_content(model="m", contents="Go", config=config)

    def as_tool(model):
        return {"type": "function", "function": {"name": "t", "parameters": model.model_json_schema()}}

    return {
        "openai": lambda model: chat.parse(model="m", messages=TURNS, response_format=model),
        "openai tool": lambda model: chat.create(
            model="m", messages=TURNS, tools=[openai.pydantic_function_tool(model)]
        ),
        "anthropic": lambda model: messages.parse(model="m", max_tokens=9, messages=TURNS, output_format=model),
        "gemini": lambda model: generate(google, model),
        "vertex": lambda model: generate(vertex, model),
        "ollama": lambda model: local.chat("m", TURNS, format=model.model_json_schema()),
        "ollama tool": lambda model: local.chat("m", TURNS, tools=[as_tool(model)]),
    }


PLACES = {
    "openai": ("chat", "/response_format/json_schema/schema"),
    "openai tool": ("chat", "/tools/0/function/parameters"),
    "anthropic": ("messages", "/output_config/format/schema"),
    "gemini": ("gemini", "/generationConfig/responseSchema"),
    "vertex": ("gemini", "/generationConfig/responseSchema"),
    "ollama": ("ollama", "/format"),
    "ollama tool": ("ollama", "/tools/0/function/parameters"),
}


def cases():
    for text, name in MODELS:
        model = getattr(run(text), name)
        is_model = issubclass(model, pydantic.BaseModel)
        is_record = is_model or source_of(text, name).syntax != "Pydantic"
        takers = PLACES if is_model else ("anthropic", "gemini") if is_record else ()
        yield from (pytest.param(text, name, helper, id=f"{name}-{helper}") for helper in takers)


def test_there_are_fifty():
    assert sum(case.values[2] == "openai" for case in cases()) >= 50


@pytest.mark.parametrize(("text", "name", "helper"), list(cases()))
def test_our_account_equals_what_the_sdk_sends(server, senders, text, name, helper):
    (provider, *is_tool), (endpoint, place) = helper.split(), PLACES[helper]
    source, target = source_of(text, name), providers.target(provider, None, endpoint)
    sent = sent_for(source, target, "tool" if is_tool else "output")
    server.requests.clear()
    with contextlib.suppress(Exception):  # the SDK's own, or the server's 400
        senders[helper](getattr(run(text), name))
    assert sent.raises == (not server.requests)
    if server.requests:
        theirs = pointer.lookup(json.loads(server.requests[0].body), place)
        assert sent.value == theirs
        assert list(sent.value.get("properties", ())) == list(theirs.get("properties", ()))
    if server.requests and not is_tool:
        task = as_sent(Task((), Output("json_schema", source.value)), source, target)
        assert pointer.lookup(wire.encode(task, target).body, place) == theirs
