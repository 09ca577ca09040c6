import json

import pytest
from click.testing import CliRunner

from schemalab.cli import main
from tests.browser.app_server import free_port
from tests.servers import completion, delta, serve, sse

SCHEMA = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
REQUEST = {
    "model": "shannon-3",
    "messages": [{"role": "user", "content": "Age 7"}],
    "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": SCHEMA}},
}


def run(*arguments, given=None):
    return CliRunner().invoke(main, [str(each) for each in arguments], input=given, catch_exceptions=False)


def send(url, *flags, request=REQUEST):
    return run("send", "-", "--base-url", url, *flags, given=json.dumps(request, indent=2))


@pytest.mark.parametrize("stream", [True, False])
def test_send_prints_one_line_with_the_reply_and_its_verdict(sandbox_url, stream):
    result = send(sandbox_url, "--json", request=REQUEST | {"stream": stream})
    line = json.loads(result.stdout)
    assert (result.exit_code, line["status"], line["verdict"]["valid"], line["error"]) == (0, 200, True, None)
    assert json.loads(line["text"]) == {"age": 7}
    assert line.keys() >= {"reasoning", "calls", "stop", "usage"}


def test_a_rejection_is_followed_by_its_cause_on_its_line(sandbox_url):
    result = send(sandbox_url, request=REQUEST | {"model": "inkling-W4A16-AUTOROUND-REAP"})
    assert "-:9: rejected: " in result.stdout
    assert "[shannon.E2]" in result.stdout


def test_a_rejection_is_status_1_with_the_servers_words(sandbox_url):
    result = send(sandbox_url, "--json", request=REQUEST | {"model": "nope"})
    assert (result.exit_code, json.loads(result.stdout)["error"]) == (1, "unknown model: nope")


def test_an_invalid_answer_names_the_line_of_the_request():
    with serve(lambda request: request.reply(completion('{"age": "7"}'))) as server:
        result = send(server.url)
    line = json.dumps(REQUEST, indent=2).split("\n").index('            "type": "integer"') + 1
    assert (result.exit_code, result.stdout, f"-:{line}: at /age" in result.stderr) == (1, '{"age": "7"}\n', True)
    assert json.loads(server.requests[0].body) == REQUEST


def test_an_unreachable_server_is_status_2():
    result = send(f"http://127.0.0.1:{free_port()}", "--json")
    assert (result.exit_code, list(json.loads(result.stdout))) == (2, ["file", "error"])


def test_replay_gives_a_line_for_each_file_in_order(tmp_path):
    call = {"type": "tool_use", "id": "1", "name": "f", "input": {"x": 1}}
    bodies = {
        "stream": b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n" + sse(delta("stop", content="a")),
        "whole": json.dumps({"type": "message", "content": [call], "stop_reason": "tool_use"}).encode("utf-16"),
        "other": b"hello",
    }
    for name, body in bodies.items():
        (tmp_path / name).write_bytes(body)
    result = run("replay", "--json", *(tmp_path / name for name in (*bodies, "absent")))
    stream, whole, other, absent = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, stream["text"]) == (2, "a")
    assert whole["calls"] == [{"id": "1", "name": "f", "arguments": {"x": 1}}]
    assert list(other) == list(absent) == ["file", "error"]


def test_a_models_text_cannot_drive_the_terminal():
    result = run("replay", "-", given=sse(delta("stop", content="\x1b]0;title\x07\u202e")))
    assert r"\x1b]0;title\x07\u202e" in result.stdout
