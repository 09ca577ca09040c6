import json

from click.testing import CliRunner

from schemalab.cli import main
from tests.servers import completion, serve

KEY = "plain-key-of-this-test"


def probe(url, *options, model="shannon-3"):
    arguments = ["probe", "--base-url", url, "--model", model, "--key-env", "TEST_KEY", *options]
    return CliRunner().invoke(main, arguments, env={"TEST_KEY": KEY})


def test_json_is_a_line_for_each_measurement(sandbox_url):
    result = probe(sandbox_url, "--only", "keyword:const", "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert [(line["feature"], line["endpoint"], line["result"]) for line in lines] == [
        ("keyword:const", "chat", "ignored"),
        ("keyword:const", "responses", "enforced"),
        ("keyword:const", "messages", "enforced"),
    ]


def test_people_see_what_goes_against_the_documentation():
    with serve(lambda handler: handler.reply(completion("Hello"))) as server:
        result = probe(server.url, "--endpoint", "chat", "--only", "json_schema", "--only", "tools")
    first, second, summary = result.stdout.splitlines()
    assert first.split()[:6] == ["chat", "json_schema", "ignored", "(documented", "as", "enforced)"]
    assert second.split()[:3] == ["chat", "tools", "inconclusive"]
    assert summary == f"2 of 2 measured. Requests sent: {len(server.requests)}."


def test_it_says_when_it_could_not_try(sandbox_url):
    assert "did you mean json_schema" in probe(sandbox_url, "--only", "json-schema").stderr
    with serve(lambda handler: handler.reply({"error": {"message": f"Not {KEY}."}}, 401)) as server:
        result = probe(server.url, "--json")
    assert result.exit_code == 2
    assert json.loads(result.stdout)["error"].startswith("HTTP 401")
    assert KEY not in result.output


def test_a_server_that_only_fails_has_not_been_measured():
    with serve(lambda handler: handler.reply({"error": {"message": "Down."}}, 500)) as server:
        results = [probe(server.url, "--only", "tools", *options) for options in ([], ["--json"])]
    assert [(each.exit_code, "Nothing could be measured" in each.stderr) for each in results] == [(2, True)] * 2
