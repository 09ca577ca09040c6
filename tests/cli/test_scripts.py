import json

import pytest
from click.testing import CliRunner

from schemalab.cli import main
from tests.servers import completion, serve

KEY = "q7Zp0wLm3xT9"
SCRIPT = f"""from openai import OpenAI
mine = "{KEY}"
client = OpenAI(api_key=mine)
client.chat.completions.create(
    model="gpt-4o",
    messages=[{{"role": "user", "content": input()}}],
    temperature=9,
)
"""


def run(*arguments, script=SCRIPT):
    return CliRunner().invoke(main, arguments, input=script)


def test_explain_gives_the_script_s_line_and_its_placeholders():
    result = run("explain", "-", "--json")
    line = json.loads(result.stdout)
    assert (result.exit_code, [each["line"] for each in line["findings"]]) == (1, [7])
    assert line["script"]["placeholders"] == [{"pointer": "/messages/0/content", "line": 6, "text": "${input…}"}]


def test_a_repair_prints_the_script_without_its_key():
    result = run("explain", "-", "--repair")
    assert result.stdout == SCRIPT.replace(KEY, "[hidden]").replace("=9", "=2")
    assert "chat.completions.create on line 4" in result.stderr
    assert KEY not in result.stderr


@pytest.mark.parametrize("command", ["send", "shrink", "render"])
def test_a_request_with_placeholders_is_not_sent(command):
    with serve(lambda request: request.reply(completion("Hello"))) as server:
        result = run(command, "-", "--base-url", server.url)
    assert (result.exit_code, server.requests) == (2, [])
    assert "computes /messages/0/content (line 6)" in result.stderr


def test_a_script_that_is_all_literals_is_sent_without_its_key():
    with serve(lambda request: request.reply(completion("Hello"))) as server:
        result = run("send", "-", "--base-url", server.url, script=SCRIPT.replace("input()", '"Hi"'))
    assert result.exit_code == 0
    assert json.loads(server.requests[0].body)["messages"] == [{"role": "user", "content": "Hi"}]
    assert KEY not in str(server.requests[0].headers)
