"""Zod that is written into a call: each schema is judged, under a name that reaches it."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from schemalab.cli import main

ZOD = 'import { z } from "zod";\n'
A, B = "z.object({ a: z.string() })", "z.object({ b: z.string() })"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(text, argument, *options):
    Path("a.ts").write_text(ZOD + text)
    result = CliRunner().invoke(main, ["check", argument, "--provider=openai", "--json", *options])
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"const one = tool({{ inputSchema: {A} }});\nconst two = tool({{ inputSchema: {B} }});", "one two"),
        (f"const Ok = {A};\nask({{ tools: {{ 'geo-ip': tool({{ parameters: {B} }}) }} }});", "Ok geo_ip"),
        (f"const go = () => f({{ schema: {A} }});\nconst on = () => f({{ schema: {B} }});", "go on"),
        (f"function go() {{ const {{ x }} = f({{ schema: {A} }}); f({{ schema: {B} }}) }}", "go go_2"),
        (f"const go = {A};\nclass C {{ go() {{ f({{ output: Output.object({{ schema: {B} }}) }}) }} }}", "go go_2"),
        (f"const all = [{{ name: 'x', parameters: {A} }}, {{ name: 'y', input_schema: z.toJSONSchema({B}) }}];", "x y"),
        (f"const x = tool({{ inputSchema: zodSchema({A}) }});\nconst y = tool(run, {{ schema: {B} }});", "x y"),
        (
            "server.tool('x', 'Words', { a: z.string() }, run);\nconst shape = { b: z.string() };\n"
            "server.registerTool('y', { inputSchema: shape }, run);",
            "x y",
        ),
    ],
)
def test_each_is_judged_and_can_be_named(text, names):
    assert [each["root"] for each in check(text, ".")["models"]] == names.split()
    for name, field in zip(names.split(), "ab", strict=True):
        assert list(check(text, f"a.ts:{name}", "--received")["received"]["properties"]) == [field]


def test_the_second_tool_fails_the_gate():
    bad = "z.object({ t: z.record(z.string(), z.number()) })"
    text = f"const one = tool({{ inputSchema: {A} }});\nconst two = tool({{ inputSchema: {bad} }});"
    findings = check(text, "a.ts", "--strict")["findings"]
    assert {each["field"] for each in findings if each["effect"] == "rejected"} == {"two.t"}


def test_a_tool_that_cannot_be_read_is_named():
    line = check(f"const Ok = {A};\nconst made = tool({{ inputSchema: build() }});", "a.ts")
    assert line["unknowns"] == [{"line": 3, "field": "made", "what": "the schema `build()`"}]
    assert not [each for each in line["findings"] if each["effect"] == "rejected"]


@pytest.mark.parametrize(
    "text",
    [
        f"const Job = z.object({{ parameters: {A}, schema: z.string() }});",
        f"const shape = {{ parameters: {A}, schema: z.string() }};\nconst Job = z.object(shape);",
        f"server.tool('Job', {{ parameters: {A}, schema: z.string() }}, run);",
    ],
)
def test_a_field_with_such_a_name_is_only_a_field(text):
    line = check(text, "a.ts")
    assert (line["root"], "models" in line) == ("Job", False)


def test_other_things_under_these_keys_are_no_schemas():
    text = f"const Ok = {A};\ndrizzle(db, {{ schema: tables }});\nconst story = {{ parameters: {{ wide: true }} }};"
    assert "models" not in check(text, "a.ts")
