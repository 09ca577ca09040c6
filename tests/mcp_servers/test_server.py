"""Sessions with live servers, sound and broken."""

import json
import logging
import signal
import socket
import subprocess
import sys

import pytest
from mcp import ClientSession, MCPError

from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers.entry import Entry, at_url
from schemalab.mcp_servers.server import Server, close_all
from tests.mcp_servers.support import PNG, TOKEN, WAYWARD, is_running, until
from tests.mcp_servers.wayward import TOOLS
from tests.mcp_servers.weather import serve_weather

ENV = {"API_TOKEN": TOKEN, "TZ": "UTC", "DEBUG": "1"}


@pytest.fixture(autouse=True)
def closing():
    yield
    close_all()


def connect(entry):
    server = Server(entry)
    tools = {tool.name: tool for tool in server.list_tools().result()}
    return server, lambda name, **arguments: server.call(tools[name], arguments)


def wayward(*mode, **options):
    return Entry("wayward", (*WAYWARD, *mode), ENV, **options)


def failure(future):
    with pytest.raises(SchemaLabError) as raised:
        future.result()
    return str(raised.value)


def test_every_page_of_tools_comes_as_written_even_a_schema_without_type():
    tools = Server(wayward()).list_tools().result()
    assert json.dumps([tool.written for tool in tools]) == json.dumps(TOOLS)


def test_a_list_without_end_is_refused(monkeypatch):
    assert "same cursor twice" in failure(Server(wayward("circle")).list_tools())
    monkeypatch.setattr(limits, "MCP_TOOLS", len(TOOLS) - 1)
    assert "more than the limit" in failure(Server(wayward()).list_tools())


def test_arguments_arrive_unchanged():
    arguments = {"z": None, "a": [None, 1.5, "é\n"], "big": 2**62}
    assert connect(wayward())[1]("echo", **arguments).result().text == json.dumps(arguments)


def test_a_result_that_breaks_its_output_schema_is_kept():
    outcome = connect(wayward())[1]("count").result()
    assert (outcome.text, outcome.failed) == ('{"calls": 1}', False)
    assert outcome.mismatch.startswith("The result breaks the tool's outputSchema. /calls:")


def test_a_refused_call_is_a_failed_result():
    outcome = connect(wayward())[1]("refuse").result()
    assert (outcome.text, outcome.failed) == ("MCP error -32602: Invalid params", True)


def test_keys_are_masked_and_settings_are_not(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-children-123")
    seen = json.loads(connect(wayward())[1]("environment").result().text)
    assert {name: seen[name] for name in ENV} == {"API_TOKEN": "[hidden]", "TZ": "UTC", "DEBUG": "1"}
    assert "OPENAI_API_KEY" not in seen


def test_a_setting_that_names_a_tool_masks_neither_the_tool_nor_a_result():
    env = {"DEFAULT": "wait_for_file", "ALLOWED_DIR": "/not/here/docs", "GITHUB_REPO": "acme/web-app"}
    server, call = connect(Entry("wayward", WAYWARD, env | ENV))
    seen = json.loads(call("environment").result().text)
    assert {name: seen[name] for name in (*env, "API_TOKEN")} == env | {"API_TOKEN": "[hidden]"}
    assert "wait_for_file" in [tool.name for tool in server.list_tools().result()]


def test_death_gives_stderr_and_the_next_call_starts_it_again():
    _, call = connect(wayward())
    assert failure(call("die")).splitlines() == [
        "The MCP server wayward ended before it answered.",
        "Its stderr:",
        "wayward is starting",
        "Traceback: bad token [hidden] in zone UTC",
        "[It exited with status 3.]",
    ]
    again = call("count").result()
    assert (again.text, again.notes) == (
        '{"calls": 1}',
        ("The server had ended, and was started again for this call.",),
    )


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (wayward("crash"), "bad token [hidden]"),
        (wayward("mute", timeout=0.3), "did not answer within 0.3 seconds."),
        (wayward(cwd="/no/such/folder"), "its folder, /no/such/folder, does not exist"),
        (Entry("x", ("no-such-program-here",)), "did not start: the program no-such-program-here was not found"),
        (Entry("x", (sys.executable, "-c", "print('hello'); input()")), "not MCP on stdout"),
    ],
)
def test_a_server_that_does_not_start_says_why(entry, words):
    assert words in failure(Server(entry).list_tools())


def test_a_hung_call_ends_by_time_or_by_stop_and_the_session_lives_on(monkeypatch):
    _, call = connect(wayward())
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MCP_CALL_SECONDS", 0.2)
        assert failure(call("hang")).endswith("within 0.2 seconds.\nIts stderr:\nwayward is starting")
    hung = call("hang")
    assert call("count").result().text == '{"calls": 3}'
    assert hung.cancel()
    assert call("count").result().text == '{"calls": 4}'


def test_junk_is_reported_and_never_logged(caplog):
    caplog.set_level(logging.DEBUG)
    server, call = connect(wayward())
    assert call("junk").result().text == '{"calls": 1}'
    assert until(lambda: server.trouble).endswith("logs belong on stderr:\nLoading <b>plugins</b>...")
    assert "gave an answer that cannot be read" in failure(call("garble"))
    later = call("count").result()
    assert (later.text, later.notes) == ('{"calls": 3}', ())
    assert "plugins" not in caplog.text


def test_past_the_limit_the_connection_used_longest_ago_is_closed(monkeypatch):
    monkeypatch.setattr(limits, "MCP_CONNECTIONS", 1)
    first, second = connect(wayward())[0], connect(wayward())[0]
    assert ("has ended" in first.trouble, second.trouble) == (True, "")


@pytest.mark.parametrize("sse", [False, True])
def test_over_http_with_a_header(sse, caplog):
    caplog.set_level(logging.INFO, "httpx2")
    with serve_weather(sse=sse, token=TOKEN) as url:
        assert "answered HTTP 401 Unauthorized" in failure(Server(at_url(url)).list_tools())
        server, call = connect(at_url(f"{url}?api_key=otter-slide-9921", {"Authorization": f"Bearer {TOKEN}"}))
        forecast, radar = call("get_forecast", city=TOKEN).result(), call("radar_picture").result()
        assert call("get_forecast").result().failed
        server.close().result()
    assert (json.loads(forecast.text), forecast.check.kind) == ({"city": "[hidden]", "celsius": 21}, "valid")
    assert (radar.text, [each.content(None) for each in radar.attachments]) == ("Rain to the west.", [PNG])
    ours = [record.getMessage() for record in caplog.records if not record.name.startswith("uvicorn")]  # the server's
    assert "otter" not in " ".join(ours)


def test_a_server_without_the_older_handshake_is_reached_by_discovery(monkeypatch):
    async def refuse(_):
        raise MCPError(-32601, "Method not found")

    monkeypatch.setattr(ClientSession, "initialize", refuse)
    with serve_weather() as url:
        assert connect(at_url(url))[1]("get_forecast", city="Oslo").result().check.valid


def test_an_address_with_no_server_says_so():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        message = failure(Server(at_url(f"127.0.0.1:{unused.getsockname()[1]}/mcp")).list_tools())
    assert message.endswith("cannot be reached: connection refused.")
    with serve_weather() as url:
        assert "HTTP 404 Not Found" in failure(Server(at_url(f"{url}/wrong")).list_tools())
        _, call = connect(at_url(url))
    assert failure(call("radar_picture")).startswith("The MCP server 127.0.0.1")


OWNER = """
import sys
from schemalab.mcp_servers.entry import Entry
from schemalab.mcp_servers.server import Server
from schemalab.mcp_servers.tools import ServerTool
print(Server(Entry("wayward", tuple(sys.argv[1:]))).call(ServerTool({"name": "spawn"}), {}).result().text, flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_or_grandchild_outlives_its_owner(ending):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", OWNER, *WAYWARD], **pipes) as owner:
        family = json.loads(owner.stdout.readline())
        assert [is_running(pid) for pid in family] == [True] * 3
        if ending:
            owner.send_signal(ending)
    until(lambda: not any(map(is_running, family)), 20 if ending in (signal.SIGTERM, signal.SIGKILL) else 0)
