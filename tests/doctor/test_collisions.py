"""Where no schema serves several targets, the rules that collide are named."""

import json

from click.testing import CliRunner

from schemalab import providers
from schemalab.cli.fix import command
from schemalab.doctor.fix.collisions import collisions
from schemalab.doctor.fix.portable import fix_for_all
from schemalab.text.document import Document

TARGETS = [providers.target(name) for name in ("openai", "anthropic", "gemini")]


def fields(count, schema):
    return {"type": "object", "properties": {f"f{number}": schema for number in range(count)}}


def colliding(schema, targets=TARGETS):
    document = Document.of(schema)
    return [each.as_json()["rules"] for each in collisions(document, fix_for_all(document, targets).findings)]


def test_nullable_fields_collide_with_a_limit_on_unions_in_either_order():
    for targets in (TARGETS, TARGETS[::-1]):
        found = colliding(fields(17, {"type": "string", "minLength": 1}), targets)
        assert found == [["openai.optional-property", "anthropic.too-many-unions"]]


def test_nothing_collides_within_the_limit():
    assert colliding(fields(16, {"type": "string"})) == []


def test_what_one_target_refuses_by_itself_is_no_collision():
    assert colliding(fields(17, {"type": ["string", "null"]})) == []


def test_an_optional_enum_keeps_the_type_that_one_needs_and_loses_the_list_that_another_refuses():
    fixed = fix_for_all(Document.of(fields(1, {"type": "string", "enum": ["a"]})), TARGETS)
    assert fixed.value["properties"]["f0"] == {"anyOf": [{"type": "string", "enum": ["a"]}, {"type": "null"}]}
    assert fixed.restore({"f0": None}) == {}


def test_the_command_names_the_rules():
    text, options = json.dumps(fields(17, {"type": "string"})), ["-", "--provider", "openai", "--provider", "anthropic"]
    plain, as_json = (CliRunner().invoke(command, [*options, *more], text) for more in ([], ["--json"]))
    assert (plain.exit_code, "No one schema serves both OpenAI and Anthropic" in plain.stderr) == (1, True)
    assert json.loads(as_json.stdout)["collisions"][0]["targets"] == ["openai", "anthropic"]
