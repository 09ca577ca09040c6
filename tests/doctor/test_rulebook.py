"""A provider is one file: what it can say, and that nothing else needs to know of it."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from schemalab import providers, wire
from schemalab.conversation.task import Output, Settings, Task
from schemalab.conversation.turns import Turn
from schemalab.doctor import rulebook
from schemalab.doctor.body import diagnose_body
from schemalab.doctor.facts import ERROR, Situation
from schemalab.doctor.request import repair
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile
from schemalab.text.document import Document
from tests.doctor.asking import STRING, closed, target_of
from tests.doctor.request.bodies import QUESTION, request
from tests.manual.pages import blocks

ROOT = Path(__file__).parents[2]
ACME = """
label = "Acme"
order = 50
base_url = "https://api.acme.test/v1"
key_env = "ACME_API_KEY"
endpoints = ["chat"]
default_model = "anvil-1"
source = "https://acme.test/docs"
checked = "2027-01"
builds_on = "groq"

[signs]
models = "anvil-"
errors = "Acme says"

[[families]]
name = "Anvil 1"
match = "anvil-1"
traits = ["anvil"]

[[families]]
name = "later Anvil"
match = "anvil-"
traits = ["anvil"]
assumed = true

[[doctor.sections]]
title = "Everything"
basis = "documented"
replaces = ["groq.some-models", "groq.unlisted-field"]
wordings."error.no-credit" = ["out of anvils"]
rules = [
    { id = "acme.pattern", kind = "present", keywords = ["pattern"], effect = "rejected", message = "No `{keyword}`." },
    { id = "request.out-of-range", effect = "rejected", ranges = { temperature = [0, 0.5] } },
    { id = "groq.open-object", effect = "ignored" },
]

[[doctor.sections]]
title = "Anvils"
when = [{ trait = "anvil" }]
basis = "recorded"

[[doctor.sections.rules]]
id = "acme.effort"
kind = "field.mismatch"
fields = ["reasoning.effort"]
pattern = "low|high"
given = ["stream=true"]
unless = ["seed"]
effect = "rejected"
message = "{model} has no effort {value}."
remedy = "set_field"
to = "high"
repaired = "Made `{path}` high."

[[doctor.sections.rules]]
id = "acme.prefill"
kind = "field.missing"
fields = ["messages.-1.prefix"]
given = [".role=assistant"]
effect = "rejected"
message = "A last turn from the assistant needs `{name}`."
remedy = "set_field"
to = true
repaired = "Marked the last turn as a prefix."
"""
CACHES = (providers.names, providers.load, rulebook.facts_of, rulebook.rules_for, rulebook.provider_rules, Situation.of)


@pytest.fixture
def acme(tmp_path, monkeypatch):
    folder = tmp_path / "providers"
    folder.mkdir()
    for path in Path(providers.__file__).parent.glob("*.toml"):
        (folder / path.name).write_bytes(path.read_bytes())
    (folder / "acme.toml").write_text(ACME, encoding="utf-8")
    monkeypatch.setattr(providers, "_FOLDER", folder)
    for cache in CACHES:
        cache.cache_clear()
    yield folder / "acme.toml"
    for cache in CACHES:
        cache.cache_clear()


@pytest.fixture
def run(tmp_path):
    """The command line of a copy of the package, in which the one new file is all that differs."""
    shutil.copytree(ROOT / "schemalab", tmp_path / "schemalab")
    (tmp_path / "schemalab/providers/acme.toml").write_text(ACME, encoding="utf-8")

    def findings(command, value, *arguments):
        line = [sys.executable, "-m", "schemalab", command, "-", "--json", *arguments]
        result = subprocess.run(
            line, input=json.dumps(value), capture_output=True, text=True, cwd=tmp_path, check=False
        )
        return [(each["rule"], each["effect"]) for each in json.loads(result.stdout)["findings"]]

    return findings


def said(body, name):
    return [(each.rule, each.effect, each.pointer) for each in diagnose_body(Document.of(body), target_of(name))]


@pytest.mark.slow
def test_one_new_file_is_a_provider_to_check(run):
    schema = closed(a=STRING | {"pattern": "a"}) | {"required": [], "additionalProperties": True}
    assert sorted(run("check", schema, "--provider", "acme")) == [
        ("acme.pattern", "rejected"),
        ("groq.open-object", "ignored"),
        ("groq.optional-property", "note"),  # its model is not one known to have a strict mode
    ]


@pytest.mark.slow
def test_one_new_file_is_a_provider_to_explain(run, tmp_path):
    body = request("chat", model="anvil-1", temperature=0.7)
    assert run("explain", body) == [("request.out-of-range", "rejected")]
    (error := tmp_path / "error.txt").write_text("Acme says: out of anvils")
    assert run("explain", request("chat"), "--error", str(error)) == [("error.no-credit", "rejected")]


@pytest.mark.slow
def test_one_new_file_is_a_preset_in_the_sidebar(acme, tmp_path, monkeypatch):
    from streamlit.testing.v1 import AppTest

    monkeypatch.setenv("SCHEMALAB_HOME", str(tmp_path / "home"))
    app = AppTest.from_string("import app; app.main()", default_timeout=60).run()
    assert any("Acme" in box.options for box in app.sidebar.selectbox)


def test_rules_about_parameters_are_data(acme):
    body = request("chat", QUESTION, {"role": "assistant", "content": "{"}, stream=True, reasoning={"effort": "max"})
    found = [("acme.effort", "rejected", "/reasoning/effort"), ("acme.prefill", "rejected", "/messages/1")]
    assert said(body, "acme") == found
    assert said(body, "acme anvil-9") == [(rule, "note", place) for rule, _, place in found]
    assert said(body | {"seed": 1}, "acme") == said(body | {"stream": False}, "acme") == found[1:]
    assert said(body, "acme other") == said(request("chat"), "acme") == []
    result = repair(RequestFile.of(wire.Request("chat", body)), target_of("acme"))
    assert (result.body["reasoning"], result.body["messages"][1]["prefix"]) == ({"effort": "high"}, True)
    assert result.changes == ["Made `reasoning.effort` high.", "Marked the last turn as a prefix."]


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("[wire]\nkey_header = 'a'", "wire has to stand above"), ("[[doctor.sections]]\ntitel = 'a'", "titel")],
)
def test_a_mistake_in_a_file_is_named(acme, ending, cause):
    acme.write_text(ACME + ending, encoding="utf-8")
    with pytest.raises(SchemaLabError, match=cause):
        rulebook.facts_of("acme")


@pytest.mark.parametrize(
    ("name", "fields", "rule"),
    [
        ("anthropic", {"settings": Settings(temperature=1.5)}, "request.out-of-range"),
        ("openai", {"output": Output("json_object")}, "request.json-not-mentioned"),
    ],
)
def test_a_refusal_is_foreseen_before_sending(name, fields, rule):
    body = wire.encode(Task((Turn.say("user", "Go on."),), **fields), target_of(name)).body
    assert [each[:2] for each in said(body, name)] == [(rule, "rejected")]
    assert "rejected" not in str(said(body, f"generic - {target_of(name).endpoint}"))


def test_only_a_provider_s_own_file_calls_a_readable_request_rejected():
    rules = (rule for section in rulebook.common_facts().sections for rule in section.rules)
    refusing = {rule.id for rule in rules if rule.effect == "rejected" and rule.kind != ERROR}
    assert {name for name in refusing if name.startswith("request.")} == {
        "request.not-json",
        "request.wrong-type",
        "request.no-history",
    }


@pytest.mark.slow
def test_no_python_file_names_a_provider():
    """The name of a format or of an SDK may equal one, but only in `wire/`."""
    others = [each for each in providers.everyone() if each.name != providers.GENERIC]
    names = {each.name for each in others}
    facts = {
        fact
        for each in others
        for fact in (each.key_env, (each.base_url or each.url_example).split("/")[2])
        if "localhost" not in fact
    }
    excused = {
        "schemalab/providers/__init__.py": {providers.DEFAULT},
        "schemalab/conversation/endpoint.py": set(providers.ENDPOINTS),
        "schemalab/conversation/tools.py": set(providers.ENDPOINTS),
        "schemalab/wire/": {*providers.ENDPOINTS, "openai", "anthropic"},
        "schemalab/wire/messages/sdk.py": {"bedrock", "vertex"},  # as in AnthropicBedrock and AnthropicVertex
        "schemalab/sandbox/": names,
    }
    found = []
    for path in (path for folder in ("schemalab", "components", "pages") for path in (ROOT / folder).rglob("*.py")):
        place = path.relative_to(ROOT).as_posix()
        barred = names.difference(*(words for start, words in excused.items() if place.startswith(start)))
        texts = (node.value for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Constant))
        found += [(place, text) for text in texts if text in barred or any(fact in str(text) for fact in facts)]
    assert found == []


def test_every_name_of_the_wire_package_loads():
    assert all(getattr(wire, name) for name in wire.__all__)


def test_a_check_loads_one_provider_s_rules_and_no_format():
    script = (
        "import sys, schemalab; from schemalab import providers; from schemalab.doctor import rulebook\n"
        "from schemalab.doctor.diagnose import diagnose; from schemalab.text.document import Document\n"
        "providers.everyone(); diagnose(Document.of({'type': 'object'}), providers.target('openai'))\n"
        "print(rulebook.facts_of.cache_info().currsize, 'schemalab.wire.registry' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=ROOT)
    assert result.stdout.split() == ["1", "False"]


@pytest.mark.slow
def test_the_manuals_provider_gives_what_the_manual_shows(tmp_path):
    provider, terminal = blocks("docs/rules.md")[:2]
    [(command, shown)] = terminal.commands
    shutil.copytree(ROOT / "schemalab", tmp_path / "schemalab")
    (tmp_path / provider.file).write_text(provider.text, encoding="utf-8")
    line = command.replace("schemalab", f"{sys.executable} -m schemalab")
    assert subprocess.run(line, shell=True, capture_output=True, text=True, cwd=tmp_path, check=False).stdout == shown
