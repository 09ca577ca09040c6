"""The makers' own clients, with a tap on each side of the watcher."""

import asyncio
import contextlib
import json
import re
import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit

import pydantic
import pytest

from schemalab.history.store import Filter
from schemalab.watch.environment import sdk_variables
from schemalab.watch.exchanges import WatchedServer
from tests.servers import serve
from tests.watch.watching import watching
from tests.wire import native

pytestmark = pytest.mark.slow
streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
ASK = [{"role": "user", "content": "Ada Lovelace is 36."}]


class Person(pydantic.BaseModel):
    name: str
    age: int


class Tap(socketserver.BaseRequestHandler):
    def handle(self):
        with socket.create_connection(self.server.onward) as onward, contextlib.suppress(OSError):
            while data := (source := select.select([self.request, onward], [], [])[0][0]).recv(65536):
                (self.server.replies if source is onward else self.server.requests).extend(data)
                (self.request if source is onward else onward).sendall(data)


@contextlib.contextmanager
def tap(url):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tap) as server:
        server.daemon_threads, server.onward = True, ("127.0.0.1", urlsplit(url).port)
        server.requests, server.replies = bytearray(), bytearray()
        server.origin = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def without_chunk_sizes(replies):
    """Where a body is cut into chunks is no part of it, and an SDK need not wait for the last, empty one."""
    return re.sub(rb"\r\n[0-9a-f]+\r\n(?:\r\n)?", b"", replies).rstrip()


@contextlib.contextmanager
def through_watch(url, monkeypatch):
    """Sets the SDKs' variables. The list that it gives is filled with what History has, oldest first."""
    recorded = []
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "Zq8vN3xK1pLm7RtY4wBc9")
    with tap(url) as far, watching(far.origin) as watch, tap(watch.url) as near:
        for name, value in sdk_variables(WatchedServer.at(url), near.origin).items():
            monkeypatch.setenv(name, value)
        yield recorded
        watch.stop()
    recorded += reversed(watch.store.find(Filter())[0])
    near_host, far_host = (urlsplit(each.origin).netloc.encode() for each in (near, far))
    assert near.requests.replace(near_host, far_host) == far.requests != b""
    assert without_chunk_sizes(near.replies) == without_chunk_sizes(far.replies) != b""


def verdicts(recorded):
    return [(entry.endpoint, entry.verdict) for entry in recorded]


@streamed_or_not
def test_openai(sandbox_url, monkeypatch, stream):
    import openai

    with through_watch(sandbox_url, monkeypatch) as recorded, openai.OpenAI(max_retries=0) as client:
        chat, responses = client.chat.completions, client.responses
        if stream:
            with chat.stream(model="shannon-3", messages=ASK, response_format=Person) as events:
                completion = events.get_final_completion()
            with responses.stream(model="shannon-3", input=ASK, text_format=Person) as events:
                response = events.get_final_response()
        else:
            completion = chat.parse(model="shannon-3", messages=ASK, response_format=Person)
            response = responses.parse(model="shannon-3", input=ASK, text_format=Person)
        assert client.models.list().data
        with pytest.raises(openai.BadRequestError):
            chat.create(model="shannon-3", messages=[], stream=stream)
    assert (completion.choices[0].message.parsed.age, response.output_parsed.age) == (36, 36)
    assert verdicts(recorded) == [("chat", "valid"), ("responses", "valid"), ("chat", "rejected")]


@streamed_or_not
def test_anthropic(sandbox_url, monkeypatch, stream):
    import anthropic

    tool = {"name": "get_weather", "input_schema": native.WEATHER["parameters"]}
    asked = [{"role": "user", "content": "What is the weather in Paris?"}]
    request = {"model": "shannon-3", "max_tokens": 500, "messages": asked, "tools": [tool]}
    with through_watch(sandbox_url, monkeypatch) as recorded, anthropic.Anthropic(max_retries=0) as client:
        if stream:
            with client.messages.stream(**request) as events:
                message = events.get_final_message()
        else:
            message = client.messages.create(**request)
    assert (message.content[-1].input["city"], verdicts(recorded)) == ("Paris", [("messages", "calls")])


@streamed_or_not
def test_ollama(monkeypatch, stream):
    import ollama

    pieces = ('{"name": "Ada", ', '"age": 36}')
    body = native.answer("ollama", *pieces) if stream else native.ollama_line(True, content="".join(pieces))

    def respond(handler):
        handler.protocol_version = "HTTP/1.1"
        handler.begin(200, "application/x-ndjson", content_length=len(body))
        handler.wfile.write(body)

    with serve(respond) as server, through_watch(server.url, monkeypatch) as recorded:
        answer = ollama.Client().chat("m", ASK, format=Person.model_json_schema(), stream=stream)
        text = "".join(part.message.content for part in (answer if stream else [answer]))
    assert (json.loads(text)["age"], verdicts(recorded)) == (36, [("ollama", "valid")])


@streamed_or_not
def test_google_genai(monkeypatch, stream):
    from google import genai

    whole = json.dumps(native.candidate({"text": "Hello"}, finishReason="STOP")).encode()
    body = native.answer("gemini", "Hel", "lo") if stream else whole

    def respond(handler):
        handler.protocol_version = "HTTP/1.1"
        handler.begin(content_length=len(body))
        handler.wfile.write(body)

    with serve(respond) as server, through_watch(server.url, monkeypatch) as recorded, genai.Client() as client:
        method = client.models.generate_content_stream if stream else client.models.generate_content
        answer = method(model="gemini-2.5-flash", contents="Hi")
        text = "".join(part.text for part in (answer if stream else [answer]))
    assert (text, verdicts(recorded), recorded[0].model) == ("Hello", [("gemini", "text")], "gemini-2.5-flash")


@streamed_or_not
@pytest.mark.parametrize("model", ["openai-chat:shannon-3", "openai-responses:shannon-3", "anthropic:shannon-3"])
def test_pydantic_ai_and_its_rounds(sandbox_url, monkeypatch, model, stream):
    from pydantic_ai import Agent

    asked = []

    def get_weather(city: str) -> str:
        """Get the weather in a city."""
        asked.append(city)
        return "Sunny"

    async def run():
        async with Agent(model, tools=[get_weather]) as agent:
            if not stream:
                return (await agent.run("What is the weather in Paris?")).output
            async with agent.run_stream("What is the weather in Paris?") as result:
                return await result.get_output()

    with through_watch(sandbox_url, monkeypatch) as recorded:
        assert "Sunny" in asyncio.run(run())
    assert (asked, [(entry.verdict, entry.round) for entry in recorded]) == (["Paris"], [("calls", 1), ("text", 2)])
    assert recorded[0].conversation == recorded[1].conversation
