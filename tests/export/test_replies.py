"""Exported code reads a reply as the app does."""

import json

import msgspec
import pytest

from schemalab import providers, wire
from schemalab.client.connection import Connection
from schemalab.client.job import Client
from schemalab.conversation.task import Output, Settings, Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Native, Result, Turn
from schemalab.errors import SchemaLabError
from schemalab.export import export
from schemalab.export.formats import formats_for
from tests.export.runners import run
from tests.servers import completion, delta, serve, sse
from tests.shared_data import data_files, data_path
from tests.wire.native import signed_call

pytestmark = pytest.mark.slow

LANGUAGES = ["httpx", "typescript"]
QUESTION = (Turn.say("user", "Hi"),)
PING = (Tool("ping", None, {"type": "object"}),)
NUMBER = Output("json_schema", {"type": "integer"})
RECORDINGS = [
    name
    for pattern in ("streams/*--*", "recorded/replies/*--*", "llama-server/*-*.response.*")
    for name in data_files(pattern)
    if "expected" not in name and "as-array" not in name  # an export always asks Gemini for events
]


def request_for(endpoint, task):
    return wire.encode(task, providers.Target("generic", "m", endpoint)).request


def play(format_key, endpoint, task, replies, folder, result="Done.", failing=()):
    """Runs the tool loop on a server that gives these replies, and then fails."""
    replies = iter(replies)

    def respond(handler):
        reply = next(replies, None)
        if not isinstance(reply, bytes):
            return handler.reply(reply or {"error": "No more replies."}, 200 if reply else 500)
        handler.begin()
        return handler.wfile.write(reply)

    with serve(respond) as server:
        connection, results = Connection("mock", "generic", server.url), {tool.name: result for tool in task.tools}
        code = export(
            format_key,
            connection=connection,
            request=request_for(endpoint, task),
            loop=True,
            results=results,
            failing=failing,
        )
        return run(format_key, code, folder), server.requests


def comparable(value, made_up):
    """Where a server gave a call no id, each reader makes up its own."""
    if isinstance(value, dict):
        return {key: comparable(inner, made_up) for key, inner in value.items() if not (made_up and key.endswith("id"))}
    return [comparable(inner, made_up) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", RECORDINGS)
@pytest.mark.parametrize("format_key", LANGUAGES)
def test_a_recording_gives_the_apps_answer_or_the_apps_next_round(format_key, name, tmp_path):
    data, endpoint = data_path(name).read_bytes(), data_path(name).name.partition("-")[0]
    reply = wire.decode_body(data).reply()
    tools = tuple(Tool(name, None, {}) for name in dict.fromkeys(call.name for call in reply.calls))
    task = Task(QUESTION, tools=tools, settings=Settings(stream=not name.endswith(".json")))
    if format_key not in formats_for(endpoint):
        with pytest.raises(SchemaLabError, match=f"no TypeScript export for {endpoint}. Choose from curl, Python"):
            play(format_key, endpoint, task, [], tmp_path)
        return
    outcome, requests = play(format_key, endpoint, task, [data], tmp_path)
    if reply.error or reply.refusal or reply.stop_kind not in ("finished", "calls"):
        assert (outcome.printed, len(requests)) == ("", 1)
        assert any(words in outcome.error for words in ("failed", "refused", "cut off", "no choices"))
    elif not reply.calls:
        assert outcome == (f"{reply.text}\n", "", "")
    elif any(call.parsed_arguments() is None for call in reply.calls):
        assert b"Error: not JSON" in requests[1].body
    else:
        results = Turn("tool", tuple(Result(call.id, "Done.") for call in reply.calls))
        turns = (*QUESTION, Turn("assistant", reply.calls, Native(endpoint, reply.items)), results)
        expected = request_for(endpoint, msgspec.structs.replace(task, turns=turns)).body
        made_up = any(call.id.encode() not in data for call in reply.calls)
        assert comparable(json.loads(requests[1].body), made_up) == comparable(expected, made_up)


def calling(endpoint, stop):
    """A reply that calls `ping`."""
    function = {"name": "ping", "arguments": "{}"}
    use = {"toolUse": {"toolUseId": "c", "name": "ping", "input": {}}}
    return {
        "chat": completion(finish=stop, tool_calls=[{"id": "c", "function": function}]),
        "responses": {"status": stop, "output": [{"type": "function_call", "call_id": "c", **function}]},
        "messages": {"stop_reason": stop, "content": [{"type": "tool_use", "id": "c", "name": "ping", "input": {}}]},
        "gemini": {"candidates": [{"finishReason": stop, "content": {"parts": [{"functionCall": {"name": "ping"}}]}}]},
        "converse": {"stopReason": stop, "output": {"message": {"content": [use]}}},
        "ollama": {"done": True, "done_reason": stop, "message": {"tool_calls": [{"function": {"name": "ping"}}]}},
    }[endpoint]


@pytest.mark.parametrize(
    ("endpoint", "stop", "kind"),
    [(each.name, *entry) for each in wire.FORMATS.values() for entry in each.stop_kinds.items()],
)
def test_a_tool_runs_only_after_a_proper_end(endpoint, stop, kind, tmp_path):
    outcome, requests = play("httpx", endpoint, Task(QUESTION, tools=PING), [calling(endpoint, stop.upper())], tmp_path)
    is_proper = kind in ("finished", "calls")
    assert len(requests) == 1 + is_proper
    assert ("No more replies" if is_proper else stop.upper()) in outcome.error


@pytest.mark.parametrize(
    ("endpoint", "stop"),
    [("chat", "function_call_filter: MALFORMED"), ("responses", "queued"), ("messages", "schema_enforcement_failed")],
)
@pytest.mark.parametrize("format_key", ["sdk", "typescript", "notebook"])
def test_no_export_runs_a_tool_from_a_failed_reply(format_key, endpoint, stop, tmp_path):
    outcome, requests = play(format_key, endpoint, Task(QUESTION, tools=PING), [calling(endpoint, stop)], tmp_path)
    assert (len(requests), stop in outcome.error) == (1, True)


@pytest.mark.parametrize("format_key", LANGUAGES)
def test_an_unknown_stop_is_shown(format_key, tmp_path):
    outcome, _ = play(format_key, "chat", Task(QUESTION, NUMBER), [completion("7", "moon_phase")], tmp_path)
    assert (outcome.printed, outcome.error, "moon_phase" in outcome.warned) == ("7\n", "", True)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("second", "stop", "fault"), [("8", "stop", ""), ("Eight", "stop", "not JSON"), ("8", "error", "failed")]
)
@pytest.mark.parametrize("format_key", LANGUAGES)
def test_every_choice_is_judged(format_key, second, stop, fault, stream, tmp_path):
    make = (lambda text, finish: delta(finish, content=text)) if stream else completion
    choices = [make("7", "stop")["choices"][0], make(second, stop)["choices"][0] | {"index": 1}]
    reply = sse(*({"choices": [choice]} for choice in choices)) if stream else {"choices": choices}
    outcome, _ = play(format_key, "chat", Task(QUESTION, NUMBER, settings=Settings(stream)), [reply], tmp_path)
    assert (outcome.printed, bool(outcome.error)) == ("" if fault else "7\n8\n", bool(fault))
    assert fault in outcome.error


def said(text, **fields):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **fields}


@pytest.mark.parametrize(
    ("endpoint", "reply"),
    [
        ("chat", completion(" <think>Is it 6?</think>\n7")),
        ("chat", completion([{"type": "thinking", "thinking": [{"text": "6?"}]}, {"type": "text", "text": "7"}])),
        ("responses", {"status": "completed", "output": [said("Let me see.", phase="commentary"), said("7")]}),
    ],
)
@pytest.mark.parametrize("format_key", [*LANGUAGES, "sdk"])
def test_what_is_said_on_the_way_is_no_part_of_the_answer(format_key, endpoint, reply, tmp_path):
    assert play(format_key, endpoint, Task(QUESTION, NUMBER), [reply], tmp_path)[0][:2] == ("7\n", "")


def draft(number):
    return {"$schema": f"http://json-schema.org/draft-0{number}/schema#"}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (draft(7) | {"format": "uuid"}, "123e4567-e89b-42d3-a456-426614174000", "not-a-uuid"),
        (draft(4) | {"id": "urn:day", "format": "date"}, "2026-01-31", "2026-01-32"),
        (draft(4) | {"minimum": 1, "exclusiveMinimum": True}, 2, 1),
        (draft(7) | {"items": [{"type": "string"}]}, ["a", 1], [1]),
        (draft(7) | {"dependencies": {"a": ["b"]}}, {"b": 1}, {"a": 1}),
        ({"prefixItems": [{"minimum": 1, "exclusiveMinimum": True}, {"const": 1}]}, [2, 1], [2, 2]),
    ],
)
@pytest.mark.parametrize("format_key", LANGUAGES)
def test_every_keyword_counts_under_every_draft(format_key, schema, good, bad, tmp_path):
    task = Task(QUESTION, Output("json_schema", schema))
    errors = [play(format_key, "chat", task, [completion(json.dumps(each))], tmp_path)[0].error for each in (good, bad)]
    assert (errors[0], "invalid at" in errors[1]) == ("", True)


@pytest.mark.parametrize(("endpoint", "stop"), [("gemini", "STOP"), ("converse", "tool_use")])
def test_a_forced_choice_holds_for_one_round(endpoint, stop, tmp_path):
    task = Task(QUESTION, tools=PING, tool_choice=ToolChoice("required"))
    _, requests = play("httpx", endpoint, task, [calling(endpoint, stop)], tmp_path)
    target = providers.Target("generic", "m", endpoint)
    assert [wire.layout_of(json.loads(each.body), target).choice for each in requests] == [task.tool_choice, None]


@pytest.mark.parametrize("format_key", LANGUAGES)
@pytest.mark.parametrize(
    ("choice", "reply"),
    [(ToolChoice("required"), completion("No need.")), (ToolChoice("named", "pong"), calling("chat", "tool_calls"))],
)
def test_a_forced_call_that_was_not_made_fails(format_key, choice, reply, tmp_path):
    task = Task(QUESTION, tools=(*PING, Tool("pong", None, {"type": "object"})), tool_choice=choice)
    outcome, requests = play(format_key, "chat", task, [reply], tmp_path)
    assert (len(requests), "The forced call was not made" in outcome.error) == (1, True)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [(lambda data: data[:-5], "cut off"), (lambda data: data.replace(b"Berlin", b"Bergen"), "checksum")],
)
def test_a_damaged_event_stream_is_no_answer(damage, fault, tmp_path):
    data = damage(data_path("recorded/replies/converse--bedrock--text.eventstream").read_bytes())
    assert fault in play("httpx", "converse", Task(QUESTION, settings=Settings(True)), [data], tmp_path)[0].error


@pytest.mark.parametrize("result", ["The city is gone.", '{"error": 1}'])
@pytest.mark.parametrize(
    ("endpoint", "format_key"),
    [(endpoint, key) for endpoint in wire.FORMATS for key in LANGUAGES if key in formats_for(endpoint)],
)
def test_a_failure_is_marked_as_the_app_marks_it(endpoint, format_key, result, sandbox_url, tmp_path):
    task = Task(QUESTION, tools=(Tool("get_weather", None, {"type": "object"}),), settings=Settings(stream=True))
    if endpoint in providers.load("shannon").endpoints:
        forced = msgspec.structs.replace(task, tool_choice=ToolChoice("required"))
        request = wire.encode(forced, providers.Target("shannon", "Kimi-K3-3BIT-REAP", endpoint)).request
        data = Client(Connection("sandbox", "shannon", sandbox_url)).send(request).response
    else:
        data = signed_call(endpoint)
    _, requests = play(format_key, endpoint, task, [data], tmp_path, result, failing=["get_weather"])
    reply = wire.decode_body(data).reply()
    failures = Turn("tool", tuple(Result(call.id, result, failed=True) for call in reply.calls))
    turns = (*QUESTION, Turn("assistant", reply.calls, Native(endpoint, reply.items)), failures)
    expected = request_for(endpoint, msgspec.structs.replace(task, turns=turns)).body
    assert comparable(json.loads(requests[1].body), made_up=True) == comparable(expected, made_up=True)
