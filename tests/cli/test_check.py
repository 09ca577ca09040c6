import json

import pytest
from click.testing import CliRunner

from schemalab.cli import main
from tests.doctor.asking import STRING, closed, record, ref

ORDER = """{
  "type": "object",
  "properties": {
    "qty": {"type": "integer", "multipleOf": 5}
  }
}"""


def check(*arguments, text=None):
    return CliRunner().invoke(main, ["check", *map(str, arguments)], input=text, catch_exceptions=False)


def check_json(value, *arguments):
    return json.loads(check("-", "--json", *arguments, text=json.dumps(value)).stdout)


def test_a_finding_has_its_fields_and_a_silent_loss_exits_0():
    result = check("-", "--json", text=ORDER)
    line = json.loads(result.stdout)
    (finding,) = line.pop("findings")
    assert (result.exit_code, line) == (0, {"file": "-"})
    assert list(finding) == ["rule", "effect", "pointer", "line", "message", "evidence", "fix"]
    assert list(finding.values())[:4] == ["shannon.S7", "ignored", "/properties/qty/multipleOf", 4]


def test_each_file_gets_a_line_in_order_and_the_worst_status_wins(tmp_path):
    (tmp_path / "empty").mkdir()
    texts = {"fine.json": json.dumps(closed()), "broken.json": '{\n"a" 1}', "open.yaml": "type: object\nproperties: {}"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    files = [str(tmp_path / name) for name in (*texts, "missing-é.json", "empty")]
    result = check(*files, "--provider", "openai", "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["file"] for line in lines] == files
    assert [list(line)[1:] for line in lines] == [["findings"], ["error"], ["findings"], ["error"], ["error"]]
    assert lines[1]["error"].startswith("line 2: ")
    assert [check(file, "--provider", "openai").exit_code for file in files[:3]] == [0, 2, 1]
    assert result.exit_code == 2


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("--endpoint responses", []),
        ("--as tool", []),
        ("--as tool --model shannon-2-pro", ["shannon.K1"]),
        ("--provider openai", ["openai.open-object", "openai.optional-property"]),
        ("--provider openai --as tool", []),
        ("--provider openai --as tool --strict", ["openai.open-object", "openai.optional-property"]),
        ("--provider openai --no-strict", ["openai.not-strict"]),
    ],
)
def test_options_choose_the_rules(options, rules):
    assert [finding["rule"] for finding in check_json(json.loads(ORDER), *options.split())["findings"]] == rules


@pytest.mark.parametrize("providers", [("openai", "shannon"), ("shannon", "openai")])
def test_every_provider_is_checked_and_each_finding_names_its_own(providers):
    options = [word for provider in providers for word in ("--provider", provider)]
    result = check("-", "--json", "--received", "--witness", *options, text=ORDER)
    line = json.loads(result.stdout)
    assert [(each["target"], each["effect"], "witness" in each) for each in line["findings"]] == [
        ("openai", "rejected", False),
        ("openai", "rejected", False),
        ("shannon", "ignored", True),
    ]
    assert line["received"] == {"openai": json.loads(ORDER), "shannon": record(qty={"type": "integer"})}
    text = check("-", *options, text=ORDER)
    assert (result.exit_code, text.exit_code) == (1, 1)
    assert ("2 rejected for OpenAI" in text.stdout, "1 ignored for Shannon" in text.stdout) == (True, True)


def test_repeated_models_and_endpoints_pair_up_or_are_refused():
    line = check_json(json.loads(ORDER), "--endpoint", "chat", "--endpoint", "responses")
    assert [finding["target"] for finding in line["findings"]] == ["shannon shannon-3 chat"]
    uneven = "--provider openai --provider gemini --model a --model b --model c"
    assert check("-", *uneven.split(), text=ORDER).exit_code == 2
    lone = CliRunner().invoke(main, ["explain", "-", "--provider", "openai", "--provider", "gemini"], input="{}")
    assert (lone.exit_code, "only one" in lone.stderr) == (2, True)


def test_received_and_witness_come_when_asked():
    line = check_json(json.loads(ORDER), "--received", "--witness")
    assert line["received"] == record(qty={"type": "integer"})
    assert line["findings"][0]["witness"]["qty"] % 5
    assert "folded" not in line


def test_a_loss_that_only_strict_tools_suffer_has_a_witness():
    tool = {"name": "t", "strict": True, "parameters": record(qty={"type": "integer", "not": {"const": 3}})}
    (finding,) = check_json([tool], "--witness", "--provider", "vllm")["findings"]
    assert finding["witness"] == {"qty": 3}


def test_a_tool_list_is_received_as_a_tool_list():
    line = check_json([{"name": "t", "parameters": json.loads(ORDER)}], "--received", "--model", "shannon-2-pro")
    assert line["received"] == [{"name": "t", "parameters": record(qty={"type": "integer"})}]


def test_past_100000_nodes_received_is_null_and_folded_shows_it():
    line = check_json(ref("T") | {"$defs": {"T": record(a=ref("T"), b=ref("T"), c=STRING)}}, "--received")
    assert line["received"] is None
    assert (line["folded"]["properties"]["a"]["$ref"], line["folded"]["properties"]["c"]) == ("#/$defs/T", STRING)


def test_for_people_it_reads_like_a_compiler():
    heading, source, underline, place, remedy, evidence, summary = check("-", text=ORDER).stdout.splitlines()
    assert heading.startswith("-:4: ignored: `multipleOf` is removed")
    assert source == '    4 | "qty": {"type": "integer", "multipleOf": 5}'
    assert source[underline.index("^") : len(underline)] == '"multipleOf"'
    assert [line.split(":")[0].strip() for line in (place, remedy, evidence)] == ["= at", "= fix", "= evidence"]
    assert summary == "-: 1 ignored for Shannon shannon-3 on chat"


def test_later_repeats_take_a_line_each_and_notes_are_gathered():
    schema = record(**{name: {"const": 1, "$comment": "C"} for name in "abcde"})
    output = check("-", text=json.dumps(schema, indent=1)).stdout
    assert (output.count(": ignored: "), output.count("= fix:"), output.count(": note: ")) == (5, 3, 1)
    assert "[shannon.S7] at /properties/e/const" in output
    assert "4 more on lines" in output


@pytest.mark.parametrize("options", ["", "--json", "--received", "--witness", "--provider openai"])
def test_control_characters_stay_text(options):
    name = "a\x1b[2J\x9b\x7f\u202e\r\nb.json:1: rejected"
    text = json.dumps(record(**{name: {"const": name, name: 1}}), ensure_ascii=False, indent=1)
    output = check("-", *options.split(), text=text).stdout
    assert "[2J" in output
    assert all(line.isprintable() and not line.startswith("b.json") for line in output.split("\n"))
