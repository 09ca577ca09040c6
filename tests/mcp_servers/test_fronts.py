"""`check --mcp`, and a conversation in Python."""

import asyncio
import json
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

import schemalab
from schemalab.cli import main
from tests.mcp_servers.support import FORCEABLE, TIME, TOKEN, WAYWARD


def check(*arguments):
    ended = CliRunner().invoke(main, ["check", *arguments])
    return ended.exit_code, ended.output


def test_check_gives_one_line_for_all_providers():
    status, output = check("--mcp", shlex.join(WAYWARD), "--provider", "openai", "--provider", "anthropic", "--json")
    (line,) = map(json.loads, output.splitlines())
    rejected = {(each["target"], each["field"]) for each in line["findings"] if each["effect"] == "rejected"}
    assert (status, line["file"], rejected) == (1, shlex.join(WAYWARD), {("openai", "count"), ("anthropic", "count")})


def test_github_is_given_no_file_for_a_servers_tools(tmp_path):
    (tmp_path / "mcp.json").write_text(
        json.dumps({"mcpServers": {"shop": {"command": WAYWARD[0], "args": WAYWARD[1:]}}})
    )
    for name in ("mcp.json:shop", "mcp.json", "mcp.json:nope"):
        _, output = check("--mcp", str(tmp_path / name), "--provider", "openai", "--format", "github")
        assert "::error title=" in output
        assert "file=" not in output


def test_check_of_a_server_that_dies_could_not_try_and_shows_no_key():
    status, output = check("--mcp", shlex.join([f"API_TOKEN={TOKEN}", *WAYWARD, "crash"]), "--json")
    assert (status, TOKEN in output) == (2, False)
    assert "bad token [hidden]" in json.loads(output)["error"]


@pytest.mark.slow
def test_check_of_a_real_server():
    status, output = check(
        "--mcp", shlex.join([sys.executable, "-m", "mcp_server_git"]), "--provider", "openai", "--strict"
    )
    assert status == 1
    assert "= field: git_diff.context_lines" in output


@pytest.mark.slow
def test_the_sdk_is_not_imported_until_a_server_is_wanted():
    code = "import sys, app, schemalab.cli.check, components.tools.mcp_panel; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def results_sent(conversation):
    return [result for turn in conversation._turns for result in turn.results]


@pytest.mark.slow
def test_a_conversation_runs_a_real_server_inside_a_running_loop():
    async def as_in_jupyter():
        with schemalab.mcp_server(TIME) as server:
            conversation = schemalab.connect(model=FORCEABLE).conversation(
                'Get the current time in timezone "Asia/Tokyo".', server
            )
            return conversation, conversation.run()

    conversation, answer = asyncio.run(as_in_jupyter())
    assert (answer.verdict.valid, json.loads(results_sent(conversation)[0].content)["timezone"]) == (True, "Asia/Tokyo")


def test_a_tool_that_may_write_runs_only_once_it_is_allowed():
    with schemalab.mcp_server(WAYWARD) as server:
        conversation = schemalab.connect(model=FORCEABLE).conversation("Go.", [server])
        conversation.step(tool_choice="write_note")
        with pytest.raises(schemalab.SchemaLabError, match=r"server.allow\('write_note'\)"):
            conversation.step()
        server.allow("write_note")
        conversation.step(tool_choice="count")
        with pytest.warns(UserWarning, match="count: The result breaks the tool's outputSchema"):
            conversation.step()
    assert [result.content for result in results_sent(conversation)] == ['{"calls": 1}', '{"calls": 2}']


def test_a_name_that_is_taken_gets_its_servers_in_front(tmp_path):
    def echo() -> str:
        return "mine"

    (file := tmp_path / "mcp.json").write_text(json.dumps({"far": {"command": WAYWARD[0], "args": WAYWARD[1:]}}))
    with schemalab.mcp_server(file) as server:
        conversation = schemalab.connect(model=FORCEABLE).conversation("Go.", [echo, server])
        for name in ("echo", "far__echo", None):
            conversation.step(tool_choice=name)
        assert schemalab.check(server.tools, "anthropic").findings
    assert [result.content for result in results_sent(conversation)] == ["mine", "{}"]


def test_the_widget_runs_a_call_at_a_click_and_once():
    with schemalab.mcp_server(WAYWARD) as server:
        conversation = schemalab.connect(model=FORCEABLE).conversation("Go.", server)
        conversation.step(tool_choice="write_note")
        _, text, controls = conversation.widget().children[1].children[0].children
        for _ in range(2):
            controls.children[0].click()
    assert (controls.children[0].description, text.value) == ("Run on server", '{"calls": 1}')
