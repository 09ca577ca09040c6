"""A model is judged in the way that the call in its file sends it."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from schemalab.cli import main

# OpenAI refuses either model in strict mode, and takes it otherwise.
HEADS = {
    "a.ts": 'import { z } from "zod";\nconst M = z.object({ a: z.string().min(2).optional() });\n',
    "a.py": "from pydantic import BaseModel\nclass M(BaseModel):\n    a: dict[str, int]\n",
}
AI = 'import { tool } from "ai";\n'
OFF = "providerOptions: { openai: { strictJsonSchema: false } }"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(argument, code, *options, command="check", provider="openai"):
    file = argument.partition(":")[0]
    Path(file).write_text(HEADS[file] + code)
    return CliRunner().invoke(main, [command, argument, f"--provider={provider}", *options], catch_exceptions=False)


def how(argument, code, *options):
    result = run(argument, code, "--json", *options)
    line = json.loads(result.stdout)
    assert result.exit_code == line["call"]["strict"]
    return " ".join([line["call"]["role"], *["strict"] * line["call"]["strict"], *["helper"] * bool(line["helper"])])


@pytest.mark.parametrize(
    ("file", "code", "way"),
    [
        ("a.ts", AI + "tool({ inputSchema: M })", "tool"),
        ("a.ts:M", AI + "tool({ parameters: M })", "tool"),
        ("a.ts", AI + "tool({ inputSchema: M, strict: true })", "tool strict"),
        ("a.ts", AI + "generateObject({ schema: M })", "output strict"),
        ("a.ts", AI + f"generateText({{ output: Output.object({{ schema: M }}), {OFF} }})", "output"),
        (
            "a.ts",
            "const Out = z.object({ b: z.date() });\ns.registerTool('t', { inputSchema: M, outputSchema: Out })",
            "tool",
        ),
        ("a.ts", "s.registerTool('t', { inputSchema: M.shape })", "tool"),
        ("a.ts", "s.tool('t', 'Words', M.shape, run)", "tool"),
        ("a.ts", "s.tool('t', { m: M }, run)", "tool"),
        ("a.ts", "new DynamicStructuredTool({ name: 't', schema: M })", "tool"),
        ("a.ts", "llm.withStructuredOutput(M)", "output strict"),
        ("a.ts", "llm.withStructuredOutput(M, { method: 'functionCalling' })", "tool"),
        ("a.ts", "zodFunction({ name: 't', parameters: M })", "tool strict helper"),
        ("a.ts", "f({ json_schema: { name: 'm', schema: z.toJSONSchema(M) } })", "output"),
        ("a.py", "client.chat.completions.create(response_model=M)", "tool"),
        ("a.py:M", "def f(client):\n    client.create(response_model=M)", "tool"),
        ("a.py", "client.create(response_model=Iterable[M], strict=True)", "tool strict helper"),
        ("a.py", "from_openai(c, mode=Mode.JSON_SCHEMA).create(response_model=M)", "output strict helper"),
        ("a.py", "@app.post('/', response_model=M)\ndef f():\n    client.create(response_model=M)", "tool"),
        ("a.py", "llm.bind_tools([M])", "tool"),
        ("a.py", "llm.with_structured_output(M)", "output strict helper"),
        ("a.py", "llm.with_structured_output(M, method='function_calling')", "tool"),
        ("a.py", "@tool(args_schema=M)\ndef f(a): ...", "tool"),
        ("a.py", "from mcp.server import FastMCP\n@server.tool()\ndef f(m: M): ...", "tool"),
        ("a.py", "from pydantic_ai import Agent\nAgent('m', output_type=M)", "tool"),
        ("a.py", "pydantic_function_tool(M)", "tool strict helper"),
        ("a.py", "t = {'name': 't', 'parameters': M.model_json_schema()}", "tool"),
        ("a.py", "t = {'name': 't', 'strict': True, 'schema': M.model_json_schema()}", "output strict"),
    ],
)
def test_the_call_decides(file, code, way):
    assert how(file, code) == way


@pytest.mark.parametrize(
    ("options", "way"),
    [("--strict", "tool strict"), ("--as=output", "output strict"), ("--helper", "tool strict helper")],
)
def test_options_win(options, way):
    assert how("a.ts", AI + "tool({ inputSchema: M })", options) == way


def test_no_helper_wins():
    assert how("a.py", "llm.with_structured_output(M)", "--no-helper") == "output strict"


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("a.ts", ""),
        ("a.ts", "zodResponseFormat(M, 'm')"),
        ("a.py", "client.responses.parse(text_format=M)"),
        ("a.py", "import instructor\n@app.post('/', response_model=M)\ndef f(): ..."),
    ],
)
def test_other_models_go_through_the_helper(file, code):
    result = run(file, code)
    assert (result.exit_code, "Judged as the SDK helper sends it" in result.stdout) == (1, True)


def test_a_model_that_is_sent_in_two_ways_is_judged_in_both():
    code = AI + "tool({ inputSchema: M });\nzodResponseFormat(M, 'm');"
    result = run("a.ts", code)
    assert result.exit_code == 1
    assert "non-strict tool, by its own JSON Schema. Line 4 hands it to the Vercel AI SDK." in result.stdout
    assert json.loads(run("a.ts", code, "--json", command="fix").stdout)["fixes"]


def test_fix_leaves_a_tool_that_is_fine():
    line = json.loads(run("a.ts", AI + "tool({ inputSchema: M })", "--json", command="fix").stdout)
    assert (line["fixes"], line["call"]["role"]) == ([], "tool")


@pytest.mark.parametrize(("element", "status"), [("z.string()", 0), ("M", 1)])
def test_the_element_of_an_array_need_not_be_an_object(element, status):
    code = AI + f"const all = Output.array({{ element: {element} }})"
    assert run("a.ts:M" if element == "M" else "a.ts:all", code).exit_code == status


def test_what_an_adapter_may_rewrite_is_not_called_rejected():
    code = AI + "generateObject({ schema: z.object({ n: z.number().min(1) }) })"
    result = run("a.ts:schema", code, provider="anthropic")
    assert (result.exit_code, "only a note" in result.stdout) == (0, True)
    assert run("a.ts:schema", code, "--no-helper", provider="anthropic").exit_code == 1
