import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from schemalab import limits
from schemalab.client.connection import preset_connection
from schemalab.client.secrets import Keyring
from schemalab.compare.cases import Case
from schemalab.compare.suite import Model, Uploads, read_suite, write_suite
from schemalab.compare.suite.servers import candidates_for
from schemalab.conversation.task import Settings, ToolChoice
from schemalab.errors import SchemaLabError
from schemalab.notebook.suite_file import open_suite
from schemalab.text.document import DocumentError, parse
from schemalab.text.yamltext import write_yaml

SAMPLE = (Path(__file__).parents[1] / "samples" / "suite-1.yaml").read_text(encoding="utf-8")
PNG = read_suite(SAMPLE).cases[2].attachments[1].content(lambda _: None)
PERSON = '{"type": "object", "properties": {"age": {"type": "integer"}}}'
HEAD = f"version: 1\nschema: {PERSON}\n"
CASES = "cases:\n  - prompt: Ada is 36.\n"


def test_the_sample_of_version_1_opens_whole():
    suite = read_suite(SAMPLE)
    assert (suite.models, suite.modes) == ([Model("sandbox", "shannon-3", "chat")], ["prompt", "json_schema"])
    assert (suite.repeats, suite.threshold, suite.schema_name, suite.strict) == (2, 0.75, "order", False)
    assert suite.settings == Settings(temperature=0, max_tokens=200, extra={"top_p": 0.9})
    assert suite.system == "Extract the order.\nSay nothing else.\n"
    exact, loose, attached = suite.cases
    assert (exact.name, exact.expect["code"], exact.expect["$$id"]) == ("exact", "007", "no")
    assert loose.expect["note"] == {"$contains": "2026-01-02"}
    assert [(each.name, each.media_type) for each in attached.attachments] == [
        ("receipt.pdf", "application/pdf"),
        ("dot.png", "image/png"),
    ]


def test_a_suite_is_written_readably_and_reads_back_the_same():
    suite = read_suite(SAMPLE)
    text = write_suite(suite, Keyring())
    again = read_suite(text)
    assert replace(again, schema=suite.schema) == suite
    assert again.schema.text == suite.schema.text
    assert "system: |\n  Extract the order.\n" in text
    assert "  - name: exact\n    prompt: Bao wants 4 large pizzas. The code is 007.\n" in text


def test_numbers_in_quotes_and_a_windows_file_are_read_alike():
    quoted = SAMPLE.replace("repeats: 2", 'repeats: "2"').replace("max_tokens: 200", 'max_tokens: "200"')
    suite, clean = read_suite("\ufeff" + quoted.replace("\n", "\r\n")), read_suite(SAMPLE)
    assert replace(suite, schema=clean.schema) == clean


def test_a_suite_that_could_not_be_opened_again_is_not_written(monkeypatch):
    suite = read_suite(SAMPLE)
    monkeypatch.setattr(limits, "REQUEST_BYTES", 1000)
    with pytest.raises(SchemaLabError, match="opened again"):
        write_suite(suite, Keyring())


def test_tools_and_code_are_written_back():
    source = "from pydantic import BaseModel\n\nclass A(BaseModel):\n    x: int\n\nclass B(BaseModel):\n    y: int\n"
    text = "version: 1\nschema: m.py:A\nhelper: false\ntools: [{name: auto}, {type: web_search}]\n"
    suite = read_suite(f"{text}tool_choice: {{name: auto}}\n{CASES}    calls: []", Uploads({"m.py": source.encode()}))
    again = read_suite(write_suite(suite, Keyring()))
    assert (again.task, again.cases[0].calls) == (suite.task, [])
    assert (again.tool_choice, again.schema.uses_helper) == (ToolChoice("named", "auto"), False)
    assert list(again.schema.value["properties"]) == ["x"]


TRICKY = ["no", "on", "y", "007", "09", "1e3", "0o7", "1_0", "12:30", "2026-01-02", "null", "~", "", "<<", "=", "-.5"]


@given(st.sampled_from(TRICKY) | st.text() | st.text("a \n\t:#`-'\"\\\u2028"))
def test_any_text_stays_that_text_for_readers_of_both_versions(text):
    value = {"version": 1, "prompt": text, "list": [text], "keys": {text[:20]: 1e-7}}
    written = write_yaml(value)
    assert parse(written, name="a.yaml").value == yaml.safe_load(written) == value


def test_no_key_is_written_but_a_field_named_like_one_is_data():
    keyring, key = Keyring(), "k7-29fq-0d8s-a1b2"
    keyring.add([key])
    cases = [Case(f"Use {key}.", key, {"password": "hunter2hunter2"})]
    settings = Settings(extra={"api_key": "another-secret-1"})
    text = write_suite(replace(read_suite(HEAD + CASES), cases=cases, system=key, settings=settings), keyring)
    assert (key in text, "another-secret-1" in text, "hunter2hunter2" in text) == (False, False, True)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (f"schema: {PERSON}\n{CASES}", 1, "version: 1"),
        (f"# new\nversion: 2\nnovel: true\n{CASES}", 2, "newer"),
        (f"version: 1\n{CASES}", 1, "`schema` or `tools`"),
        (HEAD, 1, "needs `cases`"),
        (f"{HEAD}cases: []", 3, "no cases"),
        (f"{HEAD}repeat: 2\n{CASES}", 3, "Did you mean `repeats`"),
        (f"{HEAD}repeats: true\n{CASES}", 3, "whole number"),
        (f"{HEAD}temperature: 0\n{CASES}", 3, "under `settings`"),
        (f"{HEAD}threshold: 90\n{CASES}", 3, "90%"),
        (f"{HEAD}modes:\n  - prompt\n  - json-schema\n{CASES}", 5, "`json_schema`"),
        (f"{HEAD}models:\n  - provider: openai\n    rules: vllm\n{CASES}", 5, "own rules"),
        (f"{HEAD}models:\n  - provider: opnai\n{CASES}", 4, "`openai`"),
        (f"{HEAD}base_url: http://a\n{CASES}", 3, "no address"),
        (f"{HEAD}models:\n  - provider: openai\n    key_env: HOME\n{CASES}", 5, "no key"),
        (f"{HEAD}settings:\n  stream: true\n  temperature: hot\n{CASES}", 5, "`temperature`"),
        (f"{HEAD}settings:\n  temperature: nan\n{CASES}", 4, "`temperature`"),
        (f"{HEAD}settings:\n  max_tokens: -1\n{CASES}", 4, ">= 0"),
        (f"{HEAD}settings:\n  top_p: 1\n{CASES}", 4, "`extra`"),
        (f"{HEAD}settings:\n  extra:\n    api_key: k7-29fq-0d8s\n{CASES}", 5, "holds none"),
        (f"version: 1\nschema:\n  properties:\n    age:\n      type: int\n{CASES}", 5, "schema is invalid"),
        (f"version: 1\nschema: person.json\n{CASES}", 2, "person.json: the app does not read files"),
        (f"version: 1\ntools:\n  - name: a\n    parameters:\n      type: objet\n{CASES}", 5, "invalid"),
        (f"{HEAD}{CASES}    expected: {{age: 36}}", 5, "Did you mean `expect`"),
        (f"{HEAD}{CASES}    expect:\n      age: 36\n      agee: 36", 7, "Did you mean `age`"),
        (f"{HEAD}{CASES}    expect: {{age: 1}}\n    expect: {{age: 2}}", 6, "twice"),
        (f"{HEAD}{CASES}    expect:\n", 5, "Nothing is expected"),
        (f"{HEAD}{CASES}    calls: []", 5, "no tools"),
        (f"{HEAD}{CASES}  - expect: {{age: 1}}", 5, "no `prompt`"),
        (f"{HEAD}{CASES}  - prompt: 007", 5, "in quotes"),
        (f"{HEAD}{CASES}  - prompt: Note: this", 5, "YAML"),
    ],
)
def test_a_mistake_names_its_line(text, line, words):
    with pytest.raises(DocumentError) as caught:
        read_suite(text)
    assert (caught.value.line, words in caught.value.cause) == (line, True), caught.value


def test_the_estimate_counts_every_request_of_the_plan():
    suite = read_suite(f"{HEAD}repeats: 3\nmodes: [prompt, tool]\n{CASES}")
    server = preset_connection("openai", "not-needed")
    plan = suite.plan(candidates_for([Model(model="gpt-4o"), Model(model="no-such-model")], server, Keyring()))
    assert (plan.estimate().priced, plan.estimate().requests) == (6, 12)
    assert plan.announcement().startswith(f"Sending 12 requests to {server.base_url}. Roughly $")


def project(tmp_path, files):
    for name, content in {"app/pyproject.toml": "", "app/suites/.keep": "", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / "app" / "suites"


def test_paths_start_from_the_file_that_has_them(tmp_path):
    table = "prompt,age,attachment\nAda is 36.,36,a.png\n"
    folder = project(tmp_path, {"app/person.json": PERSON, "app/data/cases.csv": table, "app/data/a.png": PNG})
    [case] = open_suite("version: 1\nschema: ..\\person.json\ncases: ../data/cases.csv", folder).cases
    assert (case.prompt, case.expect, case.attachments[0].name) == ("Ada is 36.", {"age": 36}, "a.png")


def test_a_model_may_be_named_by_its_module(tmp_path, monkeypatch):
    source = "from pydantic import BaseModel\nclass A(BaseModel):\n    age: int\n"
    folder = project(tmp_path, {"app/shop/__init__.py": "", "app/shop/models.py": source})
    monkeypatch.chdir(folder.parent)
    suite = open_suite(f"version: 1\nschema: shop.models:A\n{CASES}", folder)
    assert [problem.pointer for problem in suite.checks[""]({"age": "old"})] == ["/age"]


def test_a_mistake_in_a_named_file_has_both_lines(tmp_path):
    rows = [{"prompt": "a"}, {"prompt": "b", "expect": {"agee": 1}}]
    folder = project(tmp_path, {"app/suites/cases.jsonl": "\n".join(map(json.dumps, rows))})
    with pytest.raises(DocumentError, match=r"line 3: cases\.jsonl, line 2: .*`agee`"):
        open_suite(f"{HEAD}cases: cases.jsonl", folder)


@pytest.mark.parametrize(
    ("named", "words"),
    [
        (f"{HEAD}attachments: ../../private.png", "its own project"),
        (f"{HEAD}attachments: link.png", "its own project"),
        (f"{HEAD}attachments: ../.private/a.png", "hidden"),
        (f"{HEAD}attachments: ../secrets.json", "Only images and PDFs"),
        ("version: 1\nschema: ../secrets.json", "schema"),
        ("version: 1\nschema: ../../notes.yaml", "does not look like a schema"),
        ("version: 1\ntools: ../users.json", "no tool"),
        ("version: 1\nschema: ../settings.py:CONFIG", "not a class"),
    ],
)
def test_a_suite_cannot_pull_a_private_file_into_a_request(tmp_path, named, words):
    files = {
        "private.png": PNG,
        "notes.yaml": "description: my-password",
        "app/.private/a.png": PNG,
        "app/secrets.json": '{"token": "my-password"}',
        "app/users.json": '[{"name": "root", "password": "my-password"}]',
        "app/settings.py": 'CONFIG = {"type": "object", "description": "my-password"}',
    }
    folder = project(tmp_path, files)
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    with pytest.raises(DocumentError, match=words) as caught:
        open_suite(f"{named}\n{CASES}", folder)
    assert "my-password" not in str(caught.value)


def test_an_uploaded_suite_reads_no_file_and_runs_no_code(tmp_path):
    (tmp_path / "person.json").write_text(PERSON)
    with pytest.raises(DocumentError, match="Upload"):
        read_suite(f"version: 1\nschema: {tmp_path}/person.json\n{CASES}")
    source = (
        f"from pydantic import BaseModel\nopen({str(tmp_path / 'ran')!r}, 'w')\nclass A(BaseModel):\n    age: int\n"
    )
    suite = read_suite(f"version: 1\nschema: app/m.py:A\n{CASES}", Uploads({"m.py": source.encode()}))
    assert (list(suite.schema.value["properties"]), suite.checks, (tmp_path / "ran").exists()) == (["age"], {}, False)
