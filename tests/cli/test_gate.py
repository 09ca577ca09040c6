"""`check` as a gate: what fails it, how a known finding is let through, and what CI systems are told."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner

from schemalab.cli import main


def schema(**properties):
    body = {"type": "object", "properties": properties, "required": list(properties)}
    return json.dumps(body, indent=1)


FIVES = {"type": "integer", "multipleOf": 5}
MODELS = "from pydantic import BaseModel, Field\nclass Order(BaseModel):\n    crates: int = Field(multiple_of=5)"
FILES = {
    "clean.json": schema(name={"type": "string"}),
    "ignored.json": schema(crates=FIVES),
    "twice.json": schema(crates=FIVES, boxes=FIVES),
    "changed.json": schema(size={"oneOf": [{"type": "string"}, {"type": "integer"}]}),
    "rejected.json": schema(size={"type": "text"}),
    "models.py": MODELS,
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)


def check(*arguments):
    return CliRunner().invoke(main, ["check", *arguments], catch_exceptions=False)


def rule_of(file):
    return json.loads(check(file, "--json").stdout)["findings"][0]["rule"]


@pytest.mark.parametrize(
    ("options", "failing"),
    [
        ([], {"rejected"}),
        (["--fail-on", "rejected"], {"rejected"}),
        (["--fail-on", "ignored"], {"rejected", "ignored"}),
        (["--fail-on", "changed"], {"rejected", "ignored", "changed"}),
    ],
)
@pytest.mark.parametrize("form", ["text", "json", "github"])
def test_an_effect_fails_with_those_that_are_worse(options, failing, form):
    for name in ("clean", "changed", "ignored", "rejected"):
        assert check(f"{name}.json", *options, "--format", form).exit_code == (name in failing), name


@pytest.mark.parametrize("file", ["ignored.json", "models.py", "models.py:Order"])
def test_the_option_that_a_failure_prints_accepts_it(file):
    hint = re.search(r"--accept .*", check(file, "--fail-on", "ignored").stdout)[0]
    result = check(file, "--fail-on", "ignored", *shlex.split(hint))
    assert (result.exit_code, result.stderr) == (0, "")
    assert "(1 accepted)" in result.stdout


@pytest.mark.parametrize(
    ("place", "left"),
    [
        ("", []),
        ("@./twice.json", ["ignored.json crates"]),
        ("@/properties/crates/multipleOf", ["twice.json boxes"]),
        ("@twice.json#/properties/crates/multipleOf", ["ignored.json crates", "twice.json boxes"]),
    ],
)
def test_an_acceptance_covers_its_place_and_no_other(place, left):
    result = check(
        "ignored.json", "twice.json", "--fail-on=ignored", "--json", "--accept", rule_of("twice.json") + place
    )
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [f"{line['file']} {each['pointer'].split('/')[2]}" for line in lines for each in line["findings"]] == left
    assert sum(len(line.get("accepted", [])) for line in lines) == 3 - len(left)
    assert result.exit_code == bool(left)


def test_a_field_of_a_model_is_a_place():
    accepting = f"--accept={rule_of('models.py')}@Order."
    assert [check("models.py", "--fail-on=ignored", accepting + name).exit_code for name in ("crates", "x")] == [0, 1]


def test_an_acceptance_that_matches_nothing_is_named():
    result = check("ignored.json", "--fail-on", "ignored", "--accept", "no.such-rule")
    assert (result.exit_code, result.stderr) == (1, "--accept no.such-rule matched no finding.\n")


def test_github_gets_an_error_for_what_fails_and_a_warning_for_the_rest(tmp_path):
    (tmp_path / "broken.json").write_text('{\n"type": }')
    result = check("rejected.json", "ignored.json", "models.py:Order", "broken.json", "--format", "github")
    places = re.findall(r"^::(error|warning) file=([^,]+),line=(\d+),title=[^:]+::.", result.stdout, re.MULTILINE)
    assert places == [
        ("error", "rejected.json", "5"),
        ("warning", "ignored.json", "6"),
        ("warning", "models.py", "3"),
        ("error", "broken.json", "2"),
    ]
    assert result.exit_code == 2


def test_github_paths_start_at_the_top_of_the_checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    assert f"file={tmp_path.name}/ignored.json," in check("ignored.json", "--format", "github").stdout


@pytest.mark.parametrize(
    "name", ["-", "held.py:SCHEMA", "held:SCHEMA", "held.py:Made", "held.py:Nope", "no.json", "empty"]
)
def test_github_is_given_no_place_for_lines_that_are_in_no_file(name, tmp_path):
    made = "import pydantic\nMade = pydantic.create_model('Made', n=(int, pydantic.Field(multiple_of=5)))"
    (tmp_path / "held.py").write_text(f"SCHEMA = {FILES['ignored.json']}\n{made}")
    (tmp_path / "empty").mkdir()
    result = CliRunner().invoke(main, ["check", name, "--format=github"], input=FILES["ignored.json"])
    assert re.match(rf"::(warning|error) title=[^:,]+::{re.escape(name)}: ", result.stdout)
    assert "file=" not in result.stdout


def test_github_is_given_the_file_of_a_named_type_that_cannot_be_read(tmp_path):
    (tmp_path / "a.ts").write_text("\ninterface A { a: }")
    assert check("a.ts:A", "--format=github").stdout.startswith("::error file=a.ts,line=2,")


def test_a_name_cannot_become_a_workflow_command(tmp_path):
    (tmp_path / "a,b%.json").write_text(schema(**{"x%\r\n::stop-commands::": FIVES}))
    first, summary = check("a,b%.json", "--format", "github").stdout.splitlines()
    assert first.startswith("::warning file=a%2Cb%25.json,")
    assert "x%25%0D%0A::stop-commands::" in first
    assert summary.startswith("Checked ")


def test_two_formats_are_refused():
    assert check("clean.json", "--json", "--format", "github").exit_code == 2


def test_a_hook_passes_over_the_other_files_of_a_repository(tmp_path):
    others = {
        "package.json": '{"name": "shop", "type": "module"}',
        "package-lock.json": '{"packages": {' + '"node_modules/define-properties": {},' * 300_000 + '"a": {}}}',
        "chart.yaml": "{{- if .Values.on }}\nkind: Pod\n{{- end }}\n",
        "pods.yaml": "kind: Pod\n---\nkind: Service\n",
        "main.py": "print(1)",
        "sizes.json": "[1, 2]",
        "words.yaml": "- ham\n- basil\n",
    }
    for name, text in (others | {"typo.yaml": "type: object\nproperties: {a: [\n"}).items():
        (tmp_path / name).write_text(text)
    result = check("--only-schemas", *others)
    assert (result.exit_code, result.output) == (0, "")
    lines = check("--only-schemas", "--json", *others, "typo.yaml", "clean.json").stdout.splitlines()
    assert [(line["file"], "error" in line) for line in map(json.loads, lines)] == [
        ("typo.yaml", True),
        ("clean.json", False),
    ]
