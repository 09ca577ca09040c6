"""`check` and `fix` of a class or a type in the owner's own code."""

import json

import pytest
from click.testing import CliRunner

from schemalab.cli import main

MODELS = """from pydantic import BaseModel, Field
from .tax import Tax
print("loading")
class Invoice(BaseModel):
    tax: Tax
    taxes: dict[str, float] = Field(alias="Taxes" + "")
"""
TAX = "from dataclasses import dataclass\n@dataclass\nclass Tax:\n    rates: dict[str, int]\n"
ZOD = "const Schema = z.object({\n  taxes: z.record(z.string(), z.number()) })\ntype Invoice = z.infer<typeof Schema>"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    files = {"shop/__init__.py": "", "shop/models.py": MODELS, "shop/tax.py": TAX, "schema.ts": ZOD}
    files |= {"a/models.py": TAX, "b/models.py": "\n" + TAX, "a/types.py": TAX, "broken.py": "\nraise SystemExit(3)"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    result = CliRunner().invoke(main, [*arguments, "--provider", "openai", "--json"], catch_exceptions=False)
    return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()]


def places(line):
    return {(each["file"], each["line"], each["field"]) for each in line["findings"] if "." in each["field"]}


@pytest.mark.parametrize("named", ["shop/models.py:Invoice", "shop.models:Invoice"])
def test_a_model_is_imported_and_findings_name_its_files_lines_and_fields(named):
    status, [line] = run("check", named)
    assert (status, line["file"]) == (1, named)
    assert places(line) == {("shop/models.py", 6, "Invoice.taxes"), ("shop/tax.py", 4, "Tax.rates")}


def test_fix_takes_the_same_names():
    status, [line] = run("fix", "shop.models:Invoice")
    assert (status, line["schema"]["properties"]["Taxes"]["type"]) == (0, "array")


def test_files_of_one_name_do_not_stand_in_for_each_other():
    _, lines = run("check", "a/models.py:Tax", "b/models.py:Tax", "a/types.py:Tax")
    assert [{place[:2] for place in places(line)} for line in lines] == [
        {("a/models.py", 4)},
        {("b/models.py", 5)},
        {("a/types.py", 4)},
    ]


def test_typescript_and_a_file_with_no_name_are_only_parsed():
    _, [zod, python] = run("check", "schema.ts:Invoice", "shop/models.py")
    assert places(zod) == {("schema.ts", 2, "Schema.taxes")}
    assert python["unknowns"] == [{"line": 5, "field": "Invoice.tax", "what": "the type `Tax`"}]


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        ("shop.models:Nope", 'no schema named "Nope"; it has Invoice'),
        ("shop.nope:A", "No module named 'shop.nope'"),
        ("nope.py:A", "cannot be read"),
        ("nope.ts:A", "cannot be read"),
        ("broken.py:A", "SystemExit on line 2 of broken.py"),
    ],
)
def test_what_cannot_be_found_is_named(named, cause):
    status, [line] = run("check", named)
    assert status == 2
    assert cause in line["error"]


@pytest.mark.parametrize("command", ["check", "fix"])
def test_a_folder_stands_for_the_schemas_below_it_and_nothing_is_run(command, tmp_path):
    files = {
        "order.json": '{"type": "object"}',
        "tools.yaml": "- name: ping\n  parameters: {type: object}",
        "package.json": '{"name": "shop", "type": "module", "description": "A shop", "version": "1.0.0"}',
        "people.json": '[{"name": "Ada", "age": 36}]',
        "cut.json": '{"type": ',
        "notes.md": "class A(BaseModel): ...",
        "plain.py": TAX,
        "main.py": "import pydantic",
        "deep/models.py": "raise SystemExit(3)\nclass Bill(BaseModel):\n    total: int",
        "node_modules/other.json": '{"type": "object"}',
        ".venv/other.json": '{"type": "object"}',
    }
    for name, text in files.items():
        (tmp_path / "all" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "all" / name).write_text(text)
    status, lines = run(command, "all")
    failed = {line["file"].removeprefix("all/"): "error" in line for line in lines}
    assert (status, failed) == (
        2,
        {"cut.json": True, "order.json": False, "tools.yaml": False, "deep/models.py": False},
    )


def test_a_folder_without_a_schema_does_not_pass():
    status, [line] = run("check", "a")
    assert (status, line["file"], "holds no schema" in line["error"]) == (2, "a", True)
