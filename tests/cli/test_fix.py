import json

from click.testing import CliRunner

from schemalab.cli import main
from tests.doctor.asking import closed, record, ref


def fix(*arguments, text=None):
    return CliRunner().invoke(main, ["fix", *map(str, arguments)], input=text, catch_exceptions=False)


def test_the_json_line_has_the_schema_the_fixes_and_what_remains():
    result = fix("-", "--json", text='{"$comment": "C", "const": 1}')
    line = json.loads(result.stdout)
    assert (result.exit_code, list(line)) == (0, ["file", "schema", "fixes", "findings"])
    assert line["schema"] == {"$comment": "C", "enum": [1]}
    assert [(each["pointer"], each["meaning"]) for each in line["fixes"]] == [("/const", "keeps")]
    assert [finding["effect"] for finding in line["findings"]] == ["note"]


def test_standard_output_is_the_schema_alone_and_the_file_is_untouched(tmp_path):
    (path := tmp_path / "a.yaml").write_text(text := "type: object\nproperties:\n  a: {type: string}\n")
    result = fix(path, "--provider", "openai")
    assert json.loads(result.stdout) == closed(a={"type": ["string", "null"]})
    assert f"{path}:3: reshapes: Made `a` required" in result.stderr
    assert (result.exit_code, path.read_text()) == (0, text)
    assert "0 fixes" in fix("-", "--provider", "openai", text=result.stdout).stderr


def test_a_rejection_that_remains_exits_1():
    result = fix("-", "--provider", "openai", text=json.dumps(closed(a=ref("Missing"))))
    assert result.exit_code == 1
    assert "names nothing" in result.stderr


def test_several_providers_get_one_schema_that_each_takes():
    schema = record(kind={"const": "a"}, tags={"type": "object", "additionalProperties": {"minimum": 1}})
    options = ["--provider", "openai", "--provider", "anthropic", "--provider", "shannon"]
    result = fix("-", "--json", *options, text=json.dumps(schema))
    line = json.loads(result.stdout)
    assert (result.exit_code, [each for each in line["findings"] if each["effect"] == "rejected"]) == (0, [])
    assert line["schema"]["required"] == ["kind", "tags"]
    assert "/properties/tags/additionalProperties/minimum" in [each["pointer"] for each in line["fixes"]]
    assert line["schema"]["additionalProperties"] is False  # which Shannon ignores, and the others need
    assert "description" not in line["schema"]
    assert "0 fixes" in fix("-", *options, text=json.dumps(line["schema"])).stderr


def test_what_remains_for_any_provider_is_named_and_exits_1():
    many = json.dumps(closed(a={"type": "integer", "enum": list(range(1001))}))
    result = fix("-", "--json", "--provider", "openai", "--provider", "vllm", text=many)
    rejected = [each["target"] for each in json.loads(result.stdout)["findings"] if each["effect"] == "rejected"]
    assert (result.exit_code, rejected) == (1, ["openai"])


def test_unreadable_text_exits_2():
    result = fix("-", "--json", text="{")
    assert (result.exit_code, list(json.loads(result.stdout))) == (2, ["file", "error"])


def test_control_characters_stay_text_and_the_output_still_parses():
    name = "a\x1b[2J\x9b\u202e\nb"
    result = fix("-", "--provider", "openai", text=json.dumps(record(**{name: {"type": "string"}})))
    assert json.loads(result.stdout)["required"] == [name]
    assert all(line.isprintable() and not line.startswith("b") for line in result.output.split("\n"))
