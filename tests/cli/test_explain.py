import json
import shlex

import pytest
from click.testing import CliRunner

from schemalab import limits
from schemalab.cli import main
from tests.doctor.request.bodies import STRING, closed, output, request

KEY = "sk-proj-Zq81mmPlainSecret77x"
BODY = request("chat", model="gpt-5", **output("chat", closed(link=STRING | {"format": "uri"})))
PLACE = "/response_format/json_schema/schema/properties/link/format"
ERROR = "Invalid schema for response_format 'answer': In context=('properties', 'link'), 'uri' is not a valid format."
CURL = (
    f'curl https://api.openai.com/v1/chat/completions \\\n  -H "Authorization: Bearer {KEY}" \\\n'
    f"  -d {shlex.quote(json.dumps(BODY, indent=2))}\n"
)


@pytest.fixture
def explain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *options, error=None, encoding="utf-8"):
        (tmp_path / "request").write_text(text, encoding=encoding)
        (tmp_path / "error").write_text(error or "", encoding=encoding)
        return CliRunner().invoke(main, ["explain", "request", *options, *(["--error", "error"] if error else [])])

    return run


def line_of(text, word):
    return next(number for number, line in enumerate(text.splitlines(), 1) if word in line)


@pytest.mark.parametrize("text", [CURL, json.dumps(BODY, indent=4), CURL.replace("\n", "\r\n")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_names_the_line_as_pasted(explain, text, encoding):
    result = explain(text, "--json", error=ERROR, encoding=encoding)
    line = json.loads(result.stdout)
    first = line["findings"][0]
    assert (result.exit_code, line["file"], line["recognised"]) == (1, "request", True)
    assert (first["pointer"], first["line"], first["effect"]) == (PLACE, line_of(text, '"uri"'), "rejected")
    assert first.keys() >= {"rule", "message", "evidence"}


def test_people_get_it_as_from_a_compiler(explain):
    shown = explain(CURL).stdout
    assert shown.startswith(f"request:{line_of(CURL, 'uri')}: rejected: ")
    assert '"format": "uri"' in shown
    assert "for OpenAI gpt-5 on chat" in shown


def test_what_is_given_beats_what_is_detected(explain):
    result = explain(CURL, "--provider", "shannon", "--model", "Kimi-K3-3BIT-REAP", "--json")
    assert (result.exit_code, json.loads(result.stdout)["findings"]) == (0, [])


def test_an_unknown_error_offers_shrinking(explain):
    result = explain(json.dumps(request("chat")), error="Flux mismatch.")
    assert result.exit_code == 1
    assert "do not recognise" in result.stdout
    assert "schemalab shrink request" in result.stdout


def test_a_repaired_request_can_be_piped_on(explain):
    repaired = explain(CURL, "--repair")
    assert "repair: " in repaired.stderr
    assert CliRunner().invoke(main, ["explain", "-"], input=repaired.stdout).exit_code == 0


@pytest.mark.parametrize("options", [[], ["--json"], ["--repair"], ["--repair", "--json"]])
def test_no_key_is_printed(explain, options):
    one_line = f"curl https://api.openai.com/v1/responses -H 'x-api-key: {KEY}' -d '{json.dumps({'api_key': KEY})}'"
    for text in (one_line, one_line[:-1], CURL):
        result = explain(text, *options, error=f"Incorrect API key provided: {KEY}")
        assert result.exit_code in (1, 2)
        assert result.output
        assert KEY[8:] not in result.output


def test_what_cannot_be_read_is_a_line_of_its_own(explain):
    result = explain('{"model": \n', "--json")
    assert (result.exit_code, json.loads(result.stdout).keys()) == (2, {"file", "error"})
    assert "the error file" in explain(CURL, "--error", "absent").stderr
    assert "not both" in CliRunner().invoke(main, ["explain", "-", "--error", "-"], input=CURL).stderr


def test_a_request_past_the_limit_is_refused_unread(explain):
    result = explain("x" * (limits.REQUEST_BYTES + 1), "--json")
    assert (result.exit_code, json.loads(result.stdout)["error"]) == (2, "larger than the limit of 32 MiB")


def test_a_repaired_command_keeps_its_headers_and_variables(explain):
    command = CURL.replace("https://api.openai.com/v1", "$BASE_URL").replace("-H", "-H 'X-Team: blue' -H")
    repaired = explain(command, "--repair", "--provider", "openai").stdout
    assert repaired.partition("-d")[0] == command.partition("-d")[0].replace(KEY, "[hidden]")
    assert '"format"' not in repaired


def test_an_error_is_explained_alone_or_with_just_its_schema(explain):
    schema = json.dumps(closed(link=STRING | {"format": "uri"}), indent=1)
    first = json.loads(explain(schema, "--json", error=ERROR).stdout)["findings"][0]
    assert (first["pointer"], first["line"]) == ("/properties/link/format", line_of(schema, "uri"))
    alone = CliRunner().invoke(main, ["explain", "--error", "-", "--json"], input=ERROR)
    assert (alone.exit_code, json.loads(alone.stdout)["findings"][0]["rule"]) == (1, first["rule"])
    assert "needs the whole request" in explain(schema, "--repair", error=ERROR).stderr
    assert CliRunner().invoke(main, ["explain"]).exit_code == 2
