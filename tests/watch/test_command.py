import json
import signal
import subprocess
import sys

import httpx
import pytest
from click.testing import CliRunner

from schemalab.cli import main
from schemalab.history.store import Filter, Store, history_file
from schemalab.watch.environment import bypassing_proxies, redirections
from schemalab.watch.exchanges import WatchedServer
from tests.servers import completion, serve
from tests.watch.watching import command_line
from tests.wire import native

KEY = "Zq8vN3xK1pLm7RtY4wBc9"
LOCAL = "http://127.0.0.1:5"
PROGRAM = f"""
import json, os, sys, urllib.request
schema = {{"type": "object", "properties": {{"a": {{"type": "integer"}}}}, "required": ["a"]}}
for extra in ({{"additionalProperties": False}}, {{}}):
    asked = {{"type": "json_schema", "json_schema": {{"name": "n", "strict": True, "schema": schema | extra}}}}
    body = {{"model": "gpt-4o", "messages": [{{"role": "user", "content": "Hi"}}], "response_format": asked}}
    url, headers = os.environ["OPENAI_BASE_URL"] + "/chat/completions", {{"Authorization": "Bearer {KEY}"}}
    try:
        urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)).read()
    except OSError:
        print("mine", sys.argv[1:])
        sys.exit(7)
"""


def strict_server(handler):
    if b"additionalProperties" in handler.body:
        handler.reply(completion('{"a": 1' + " \n" * 500, "length"))
    else:
        said = f"'additionalProperties' is required to be supplied and to be false. \x1b[2J{KEY}"
        handler.reply({"error": {"message": f"Invalid schema for response_format 'n': In context=(), {said}"}}, 400)


def watched(url, *arguments):
    command = [sys.executable, "-m", "schemalab", "watch", "--base-url", url, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.slow
def test_a_program_keeps_its_output_and_status_and_each_failure_gets_its_cause():
    with serve(strict_server) as server:
        ran = watched(server.url, "--provider", "openai", "--", sys.executable, "-c", PROGRAM, "--json")
    assert (ran.returncode, ran.stdout) == (7, "mine ['--json']\n")
    for words in ("200 Cut off", "Cause (reply.", "400 Rejected", "Cause (openai.open-object)", "was removed"):
        assert words in ran.stderr
    assert KEY not in ran.stderr
    assert "\x1b" not in ran.stderr
    assert [entry.verdict for entry in Store.open(history_file()).find(Filter())[0]] == ["rejected", "cut_off"]


@pytest.mark.slow
def test_json_is_alone_on_standard_output_even_with_no_history_to_write_to():
    history_file().parent.mkdir()
    history_file().write_text("Something else. " * 100)
    with serve(strict_server) as server:
        ran = watched(server.url, "--provider", "openai", "--json", "--", sys.executable, "-c", PROGRAM)
    cut, refused = map(json.loads, ran.stdout.splitlines())
    assert (cut["status"], cut["verdict"]["causes"][0]["rule"][:6], cut["findings"]) == (200, "reply.", [])
    assert (list(refused), refused["findings"][0]["rule"]) == (["status", "verdict", "findings"], "openai.open-object")
    assert ("mine" in ran.stderr, "not kept" in ran.stderr, KEY in ran.stdout) == (True, True, False)


@pytest.mark.slow
def test_a_line_is_flushed_as_each_exchange_ends_and_a_signal_ends_the_relay_too():
    paths = {"converse": "/model/a%3Ab/converse-stream", "gemini": "/v1/models/g:streamGenerateContent?alt=sse"}
    bodies = {path: native.answer(endpoint, "Hel", "lo") for endpoint, path in paths.items()}

    def respond(handler):
        handler.begin()
        handler.wfile.write(bodies[handler.path])

    with serve(respond) as server, command_line(server.url, "--json") as (process, url):
        for path, body in bodies.items():
            asked = {"contents" if "alt" in path else "messages": [{"role": "user", "content": [{"text": "Hi"}]}]}
            assert httpx.post(url.removesuffix("/v1") + path, json=asked, trust_env=False).content == body
            assert json.loads(process.stdout.readline())["verdict"]["kind"] == "text"
        process.send_signal(signal.SIGTERM)
        assert (process.wait(30), process.stderr.read().count("Traceback")) == (0, 0)
        with pytest.raises(httpx.ConnectError):
            httpx.get(url, trust_env=False)


@pytest.mark.slow
def test_a_program_that_is_missing_or_killed():
    with serve(None) as server:
        missing = watched(server.url, "--", "no-such-program")
        killed = watched(server.url, "--", sys.executable, "-c", "import signal; signal.raise_signal(9)")
    assert (missing.returncode, "Cannot run no-such-program" in missing.stderr, killed.returncode) == (2, True, 137)


def test_shared_mode_does_not_offer_it(monkeypatch):
    monkeypatch.setenv("SCHEMALAB_SHARED", "1")
    result = CliRunner().invoke(main, ["watch", "--base-url", LOCAL])
    assert (result.exit_code, "not offered in shared mode" in result.output) == (2, True)


@pytest.mark.parametrize(
    ("base_url", "paths"),
    [
        ("https://api.openai.com/v1/chat/completions", {"OPENAI_BASE_URL": "/v1"}),
        ("api.anthropic.com", {"ANTHROPIC_BASE_URL": ""}),
        ("https://generativelanguage.googleapis.com/v1beta", {"GOOGLE_GEMINI_BASE_URL": ""}),
        ("https://api.groq.com/openai/v1", {"OPENAI_BASE_URL": "/openai/v1"}),
        ("https://openrouter.ai/api/v1", {"OPENAI_BASE_URL": "/api/v1"}),
        ("https://gate.example/v1", {"OPENAI_BASE_URL": "/v1"}),
        ("https://gate.example/anthropic", {"ANTHROPIC_BASE_URL": "/anthropic"}),
    ],
)
def test_no_providers_sdk_is_led_to_a_server_that_is_not_for_it(base_url, paths):
    assert redirections(WatchedServer.at(base_url), LOCAL, {}) == {name: LOCAL + path for name, path in paths.items()}


def test_where_variables_name_the_server_only_they_are_moved():
    environment = {"MY_LLM_URL": "https://gate.example/a?b=c", "OTHER_URL": "https://gate.example.org"}
    moved = redirections(WatchedServer.at("https://gate.example/v2/team/v1"), LOCAL, environment)
    assert moved == {"MY_LLM_URL": f"{LOCAL}/a?b=c"}


def test_the_user_can_say_which_sdks_a_gateway_is_for():
    url, elsewhere = "https://gate.example/v2/team/v1", {"OPENAI_BASE_URL": "https://other.example/v1"}
    assert list(redirections(WatchedServer.at(url, "anthropic"), LOCAL, {})) == ["ANTHROPIC_BASE_URL"]
    chosen = redirections(WatchedServer.at(url), LOCAL, elsewhere, ["openai", "gemini"])
    assert chosen == {"OPENAI_BASE_URL": f"{LOCAL}/v2/team/v1", "GOOGLE_GEMINI_BASE_URL": f"{LOCAL}/v2/team"}


@pytest.mark.parametrize(
    ("address", "is_set"),
    [("", True), ("0.0.0.0", True), ("127.0.0.1:9", True), (":9", True), ("localhost:7", False), ("gpu:9", False)],
)
def test_on_this_machine_every_sdk_is_led_here_but_one_that_has_another_server(address, is_set):
    variables = redirections(WatchedServer.at("http://localhost:9"), LOCAL, {"OLLAMA_HOST": address})
    assert ("OLLAMA_HOST" in variables, "ANTHROPIC_BASE_URL" in variables) == (is_set, True)


@pytest.mark.slow
def test_a_programs_other_provider_keeps_its_requests_and_its_key(monkeypatch):
    with serve(strict_server) as server, serve(strict_server) as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        watched(server.url, "--", sys.executable, "-c", PROGRAM)
        assert (len(server.requests), len(other.requests)) == (0, 2)
        watched(server.url, "--sdk", "openai", "--", sys.executable, "-c", PROGRAM)
        assert (len(server.requests), len(other.requests)) == (2, 2)


def test_the_program_does_not_ask_a_proxy_for_our_loopback():
    assert bypassing_proxies({"HTTP_PROXY": LOCAL, "NO_PROXY": "a"})["no_proxy"] == "a,127.0.0.1"
    assert bypassing_proxies({}) == {}
