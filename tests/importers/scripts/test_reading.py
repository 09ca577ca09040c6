"""What the doctor says of SDK code, what it leaves unjudged, and what it writes back."""

import pytest

import schemalab
from schemalab.client.secrets import Keyring
from schemalab.doctor.request import explain, read_pasted, repair, target_for
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import remove_keys, with_body
from schemalab.session import pasted_request
from tests.importers.scripts import javascript_cases, python_cases

OPENAI = "from openai import OpenAI\nclient = OpenAI()\n"
CLAUDE = "import anthropic\nclient = anthropic.Anthropic()\n"
GENAI = "from google import genai\nfrom google.genai import types\nclient = genai.Client()\n"
HI = '[{"role": "user", "content": "Hi"}]'


def chat(arguments, before=""):
    return f'{OPENAI}{before}\nclient.chat.completions.create(model="gpt-4o", {arguments})\n'


def strict(schema):
    details = f'{{"name": "a", "strict": True, "schema": {schema}}}'
    return chat(f'messages={HI}, response_format={{"type": "json_schema", "json_schema": {details}}}')


def line_of(text, words):
    return next(number for number, line in enumerate(text.split("\n"), 1) if words in line)


def loud(text, error=""):
    return [each for each in schemalab.explain(text, error).findings if each.effect != "note"]


COMPUTED = {
    "a prompt": chat('messages=[{"role": "user", "content": input()}], response_format={"type": "json_object"}'),
    "settings": chat(f"messages={HI}, temperature=args.t, max_tokens=int(n), stream=flag, stream_options={{}}"),
    "everything": f"{OPENAI}def ask(**options):\n    return client.chat.completions.create(**options)",
    "turns and tools": chat(
        'messages=history, tools=load(), tool_choice={"type": "function", "function": {"name": "f"}}'
    ),
    "an ellipsis": chat("messages=[...], tools=[...]"),
    "a round of calls": chat(
        "messages=messages",
        f"messages = {HI}\nmessages.append(reply.choices[0].message)\nfor call in reply.calls:\n"
        '    messages.append({"role": "tool", "tool_call_id": call.id, "content": run(call)})',
    ),
    "a branch": chat("**options", f'options = {{"messages": {HI}}}\nif wild():\n    options["temperature"] = 9'),
    "what is required": strict(
        '{"type": "object", "properties": {"a": {"type": "string"}}, "required": f(), "additionalProperties": False}'
    ),
    "the fields": strict(
        '{"type": "object", "properties": {**more}, "required": ["a"], "additionalProperties": False}'
    ),
    "an enum": strict(
        '{"type": "object", "properties": {"a": {"type": "string", "enum": kinds}, "b": other}, "required": ["a", "b"],'
        ' "additionalProperties": False}'
    ),
    "an imported class": f'{OPENAI}from app import A\nclient.responses.parse(model="o3", input="Hi", text_format=A)',
    "an imported field": f"{CLAUDE}from app import Tax\nclass A(BaseModel):\n    tax: Tax\n"
    f'client.messages.parse(model="claude-sonnet-4-5", max_tokens=9, messages={HI}, output_format=A)',
    "the model": OPENAI
    + f"client.chat.completions.create(model=os.environ['M'], messages={HI}, temperature=0, max_tokens=9)",
    "blocks": f'{CLAUDE}client.messages.create(model="claude-sonnet-4-5", max_tokens=9, messages=[*{HI},'
    '{"role": "assistant", "content": reply.content},'
    '{"role": "user", "content": [{"type": "tool_result", "tool_use_id": block.id, "content": "ok"}]}])',
    "a model's turn": f'{GENAI}contents = ["Hi", reply.candidates[0].content]\n'
    'contents.append(types.Part.from_function_response(name=call.name, response={"a": 1}))\n'
    'client.models.generate_content(model="gemini-2.5-flash", contents=contents, config=make())',
    "a handler": 'import OpenAI from "openai";\nconst openai = new OpenAI();\napp.post("/", async (req, res) => {\n'
    "  const { messages, ...rest } = req.body;\n"
    '  await openai.chat.completions.create({ model: "gpt-4o", messages, ...rest });\n});',
    "a lone call": "await ollama.chat({ model: 'llama3.1', messages: [{ role: 'user', content: `Dear ${name}` }] })",
}


@pytest.mark.parametrize("name", COMPUTED)
def test_what_is_computed_is_marked_and_raises_no_finding(name):
    request, found = read_pasted(COMPUTED[name]), schemalab.explain(COMPUTED[name])
    assert request.script.computed
    assert found.findings == []
    assert (found.changes, found.repaired) == ([], request.body)
    with pytest.raises(SchemaLabError, match="has placeholders"):
        request.require_whole()


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (
            chat('messages=[{"role": "user", "content": q}, {"role": "tool", "tool_call_id": "a", "content": r}]'),
            "request.result-without-call",
        ),
        (chat("messages=history, temperature=9, **more"), "request.out-of-range"),
        (f"{CLAUDE}client.messages.create(model=MODEL, messages=history)", "request.no-token-limit"),
        (chat(f'messages={HI}, response_format={{"type": "json_object"}}, seed=s'), "request.json-not-mentioned"),
    ],
)
def test_a_fault_beside_a_placeholder_is_still_found(text, rule):
    assert [each.rule for each in loud(text)] == [rule]


MAP = f"""{OPENAI}from pydantic import BaseModel
class Invoice(BaseModel):
    number: str
    taxes: dict[str, float]
def main(turns):
    client.chat.completions.parse(model="gpt-4o", messages=turns, response_format=Invoice)
"""
RECORD = """import Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
const Invoice = z.object({
  taxes: z.record(z.string(), z.number()),
});
await new Anthropic().messages.parse({
  model: "claude-sonnet-4-5", max_tokens: 9, messages, output_config: { format: zodOutputFormat(Invoice) },
});
"""


@pytest.mark.parametrize("text", [MAP, RECORD, f"Try this:\n```\n{MAP}```\n", MAP.replace("\n", "\r\n")])
def test_a_finding_in_a_class_stands_on_its_field_with_advice(text):
    (finding,) = loud(text)
    assert (finding.line, finding.field) == (line_of(text, "taxes"), "Invoice.taxes")
    assert finding.lines


@pytest.mark.parametrize(
    ("client", "provider"),
    [
        ("OpenAI()", "openai"),
        ('OpenAI(base_url="https://api.groq.com/openai/v1")', "groq"),
        ('OpenAI(base_url=os.environ["URL"])', "generic"),
        ('OpenAI(base_url="http://box.example:9/v1")', "generic"),
        ("AzureOpenAI(azure_endpoint=os.environ['E'])", "azure"),
        ("Groq()", "groq"),
        ("AnthropicBedrock()", "bedrock"),
        ("AnthropicVertex(region=REGION)", "vertex"),
    ],
)
def test_the_client_tells_the_provider(client, provider):
    method, endpoint = ("messages", "messages") if "Anthropic" in client else ("chat.completions", "chat")
    target = target_for(read_pasted(f'client = {client}\nclient.{method}.create(model="x", messages={HI})'))
    assert (target.provider, target.endpoint) == (provider, endpoint)


TWO = chat(f"messages={HI}") + f'client.chat.completions.create(model="gpt-4o", messages={HI}, temperature=9)\n'


def test_of_several_calls_the_faulty_one_is_read_unless_another_is_named():
    assert schemalab.explain(TWO).script == (
        "This is the request of chat.completions.create on line 5; the script has another on line 4."
    )
    assert "create on line 4" in schemalab.explain(TWO, call=1).script
    assert "create on line 4" in schemalab.explain(TWO, 'File "app.py", line 4, in <module>\nError code: 500').script
    with pytest.raises(SchemaLabError, match="no call 3"):
        schemalab.explain(TWO, call=3)


def repaired(text):
    request = read_pasted(text)
    return with_body(request, repair(request, target_for(request)).body)


def test_a_repair_changes_only_what_is_wrong_in_the_script():
    text = f"""{OPENAI}# the tools
schema = {{
    "type": "object",
    "properties": {{"city": {{"type": "string"}}}},
    "required": ["city"],
}}
client.chat.completions.create(
    model="o3",
    messages=[{{"role": "user", "content": input()}}],
    temperature=0.2,  # calm
    max_tokens=100,
    tools=[{{"type": "function", "function": {{"name": "f", "strict": True, "parameters": schema}}}}],
)
"""
    wanted = text.replace("    temperature=0.2,  # calm\n", "").replace("max_tokens", "max_completion_tokens")
    assert repaired(text) == wanted.replace('["city"],', '["city"],\n    "additionalProperties": False,')


def test_a_repair_of_javascript_keeps_a_shorthand_s_name():
    text = f"const max_tokens = 9;\nopenai.chat.completions.create({{ model: 'o3', max_tokens, messages: {HI} }});"
    assert repaired(text) == text.replace("max_tokens,", "max_completion_tokens: max_tokens,")


def test_a_repair_that_reaches_into_a_class_leaves_the_script_alone():
    assert repaired(MAP) is None
    config = '{"response_mime_type": "application/json", "response_schema": Invoice}'
    call = f'client.models.generate_content(model="gemini-2.5-flash", contents="Hi", config={config})'
    assert repaired(MAP.partition("def main")[0].replace(OPENAI, GENAI) + call) is None


def test_a_field_with_computed_values_is_still_judged_and_strictness_is_kept():
    text = strict('{"type": "object", "properties": {"a": {"enum": KINDS}}, "additionalProperties": False}')
    assert "openai.optional-property" in [each.rule for each in loud(text)]
    assert schemalab.explain(text).changes == []


def test_opening_keeps_text_to_type_over_and_drops_computed_settings():
    request = read_pasted(chat('messages=[reply, {"role": "user", "content": question}], temperature=t'))
    opened = pasted_request.to_open(request, target_for(request))
    assert opened.body == {"model": "gpt-4o", "messages": [{"role": "user", "content": "${question}"}]}


@pytest.mark.parametrize(
    "making",
    [
        'client = OpenAI(api_key="§")',
        'mine = "§"\nclient = OpenAI(api_key=mine)',
        'client = OpenAI(default_headers={"Authorization": "Bearer §"})',
        'os.environ["OPENAI_API_KEY"] = "§"',
        'client = OpenAI(api_key=os.getenv("OPENAI_API_KEY", "§"))',
        'API_KEY: str = "§"\nclient = OpenAI(api_key=API_KEY)',
        'client = OpenAI(api_key="§"',
        'const apiKey = process.env.OPENAI_API_KEY ?? "§";',
        "# OPENAI_API_KEY=§",
    ],
)
def test_a_key_is_taken_out_and_the_rest_stays(making):
    text = chat(f"messages={HI}, max_tokens=max_tokens", making) + "OpenAI(api_key=settings.openai_key, token=my_token)"
    assert remove_keys(text.replace("§", "q7Zp0wLm3xT9"), Keyring()) == text.replace("§", "[hidden]")


def test_nothing_is_run(tmp_path):
    marker = tmp_path / "ran"
    read_pasted(chat(f"messages=open({str(marker)!r}, 'w').write('x')", f"import os; os.mkdir({str(marker)!r})"))
    assert not marker.exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (chat("messages=[{]"), "line 4: Python"),
        ('const a = 1;\nclient.messages.create({ model: "m" messages: [] });', "line 2: TypeScript"),
        ("import os\nprint(os.name)", "no call that sends a request"),
        (chat("messages=a", "a = ['x']\n" + "a = [a, a]\n" * 40), "limit"),
        (chat("messages=a", "a = 'x'\n" + "a = a + a\n" * 60), "limit"),
        (chat("messages=a", "a = []\na.append(a)"), "limit|too deeply"),
        (chat(f"messages={HI}") * 60, "limit of 50"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, words):
    with pytest.raises(SchemaLabError, match=words):
        read_pasted(text)


def test_a_body_that_quotes_code_is_still_a_body():
    text = "model: gpt-4o\nmessages:\n  - role: user\n    content: Mend client.chat.completions.create(model=1)\n"
    assert read_pasted(text).script is None


@pytest.mark.slow
@pytest.mark.parametrize("text", [*python_cases.CASES.values(), *javascript_cases.CASES.values()], ids=lambda _: "")
def test_a_script_with_any_line_missing_is_explained_or_refused(text):
    lines = text.replace('"URL', '"http://box.example').split("\n")
    explained = 0
    for index in range(len(lines) + 1):
        try:
            request = read_pasted("\n".join(lines[:index] + lines[index + 1 :]))
        except SchemaLabError:
            continue
        findings = explain(request, target_for(request)).findings
        assert all(each.line <= len(lines) for each in findings)
        explained += 1
    assert explained


def test_a_call_on_a_default_import_is_named_as_it_is_written():
    request = read_pasted("import ollama from 'ollama'\nawait ollama.chat({ model: 'm', messages: [] })")
    assert str(request.script.call) == "ollama.chat on line 2"
