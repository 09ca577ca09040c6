import json

import pytest
from click.testing import CliRunner

from schemalab.cli import main
from tests.doctor.request.bodies import STRING, closed, output, request
from tests.servers import serve

KEY = "plain-key-of-this-test"
SCHEMA = closed(**{f"f{number}": STRING for number in range(20)})
BODY = request("chat", model="inkling-W4A16-AUTOROUND-REAP", temperature=1, **output("chat", SCHEMA))


def shrink(body, url, *options):
    arguments = ["shrink", "-", "--base-url", url, "--key-env", "TEST_KEY", *options]
    return CliRunner().invoke(main, arguments, input=json.dumps(body, indent=1), env={"TEST_KEY": KEY})


def test_json_is_the_smallest_request_and_its_cost(sandbox_url):
    result = shrink(BODY, sandbox_url, "--json")
    line = json.loads(result.stdout)
    assert (result.exit_code, line["status"], line["guilty"], line["complete"]) == (1, 400, ["/response_format"], True)
    assert "f0" not in str(line["request"])
    assert "temperature" not in line["request"]
    assert 1 < line["sent"] < 15


def test_people_get_the_budget_the_guilty_line_and_a_report(sandbox_url):
    result = shrink(BODY, sandbox_url, "--budget", "30")
    assert result.stderr.startswith("Sending at most 30 requests")
    assert '| "response_format": {' in result.stderr
    assert result.stdout.startswith("## HTTP 400 on chat")


def test_the_budget_holds(sandbox_url):
    line = json.loads(shrink(BODY, sandbox_url, "--budget", "2", "--json").stdout)
    assert (line["sent"], line["complete"]) == (2, False)


def test_an_accepted_request_is_fine(sandbox_url):
    body = BODY | {"model": "shannon-3"}
    result = shrink(body, sandbox_url, "--json")
    assert (result.exit_code, json.loads(result.stdout)["request"]) == (0, body)


@pytest.mark.parametrize("options", [[], ["--json"]])
@pytest.mark.parametrize(("status", "exit_code"), [(400, 1), (401, 2)])
def test_a_key_that_the_server_echoes_is_not_printed(options, status, exit_code):
    with serve(lambda handler: handler.reply({"error": {"message": f"No, {KEY}."}}, status)) as server:
        result = shrink(BODY, server.url, *options)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert result.exit_code == exit_code
    assert "No, " in result.output
    assert KEY not in result.output


def test_another_error_than_the_given_one_is_not_shrunk(sandbox_url, tmp_path):
    (tmp_path / "error.txt").write_text("Error code: 400 - The image is too large.")
    result = shrink(BODY, sandbox_url, "--error", str(tmp_path / "error.txt"))
    assert (result.exit_code, "another error than the pasted one" in result.stderr) == (2, True)
