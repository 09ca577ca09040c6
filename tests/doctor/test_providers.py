"""Each rule of each provider's file, shown on a case of its own."""

import re

import pytest

from docs.write_provider_rules import PAGE, page
from schemalab import providers
from schemalab.conversation.task import Output, Settings, Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.doctor.body import diagnose_settings
from schemalab.doctor.facts import ERROR, FAULT, HELPER, REPLY
from schemalab.doctor.fields import FIELD_KINDS, FIELD_REMEDIES
from schemalab.doctor.fix.draft import REMEDIES
from schemalab.doctor.grid import portability
from schemalab.doctor.received import receive
from schemalab.doctor.request.reading.remedies import ERROR_REMEDIES
from schemalab.doctor.rulebook import common_facts, facts_of
from schemalab.doctor.scan import KINDS
from schemalab.doctor.settings import SETTING_KINDS
from schemalab.doctor.toolset import TOOL_KINDS
from schemalab.text.document import Document
from tests.doctor.asking import STRING, closed, findings, fixed, found, loud, record, ref, target_of
from tests.doctor.request.compatible_cases import COMPATIBLE_CASES
from tests.doctor.request.model_cases import CASES
from tests.doctor.request.native_bodies import FAULTS
from tests.doctor.request.value_cases import PAIRS

A = "/properties/a"
R, IGNORED, CHANGED, NOTE = "rejected", "ignored", "changed", "note"
INTEGER, NUMBER = {"type": "integer"}, {"type": "number"}
LIST = {"type": "array", "items": STRING}


def nested(levels):
    return closed(a=nested(levels - 1)) if levels else STRING


def fields(count, schema=STRING):
    return {f"f{number}": schema for number in range(count)}


def tools(*names, schema=None, **extra):
    return [{"name": name, "input_schema": schema or closed(), **extra} for name in names]


def tool(**schemas):
    return tools("t", schema=record(**schemas))


def field(schema, **definitions):
    return closed(a=schema) | ({"$defs": definitions} if definitions else {})


T = "/0/input_schema"
# target, input, rule, effect, pointer
SCHEMA_CASES = [
    ("bedrock", field(STRING | {"minLength": 1}), "length", NOTE, f"{A}/minLength"),
    ("bedrock amazon.nova-pro", closed(a={"$ref": "#"}), "recursion", R, f"{A}/$ref"),
    ("bedrock amazon.nova-pro", record(a=STRING), "open-object", NOTE, ""),
    ("bedrock", [{"name": "t", "parameters": STRING}], "root-type", R, "/0/parameters/type"),
    ("bedrock", tools("t" * 65), "tool-name-length", R, "/0/name"),
    ("ollama", [{"name": "t", "parameters": record(a=True)}], "boolean-property", R, f"/0/parameters{A}"),
    ("ollama", tools("t", schema={"type": ["object", "null"]}), "root-type-list", R, "/0/input_schema/type"),
    ("openai", LIST, "root-type", R, "/type"),
    ("openai", tools("t", schema=closed() | {"anyOf": [closed()]}), "root-combinator", R, f"{T}/anyOf"),
    ("openai", tools("t", schema={"type": "object"}), "root-properties", R, T),
    ("openai", tool(a={"type": "array", "prefixItems": [STRING]}), "array-items", R, T + A),
    ("openai", closed() | {"$id": "a b"}, "id-with-space", R, "/$id"),
    ("openai", tool(a={"type": "array", "items": [STRING]}), "tuple-items", NOTE, f"{T}{A}/items"),
    (
        "openai",
        field({**NUMBER, "minimum": 0, "exclusiveMinimum": True}),
        "boolean-bound",
        NOTE,
        f"{A}/exclusiveMinimum",
    ),
    ("openai", field(record(b=STRING)), "open-object", R, A),
    ("openai", closed(a=STRING) | {"additionalProperties": True}, "open-object", R, "/additionalProperties"),
    ("openai", field({"type": "object"}), "free-form-object", R, A),
    ("openai", closed(a=STRING) | {"required": []}, "optional-property", R, A),
    ("openai", closed(a=STRING) | {"required": ["a", "b"]}, "required-undeclared", R, "/required/1"),
    ("openai", field({"allOf": [STRING]}), "not-permitted", R, f"{A}/allOf"),
    ("openai", field({"oneOf": [STRING]}), "not-permitted", R, f"{A}/oneOf"),
    ("openai", field(LIST | {"uniqueItems": True}), "not-permitted", R, f"{A}/uniqueItems"),
    ("openai", field(LIST | {"contains": STRING}), "sdk-refuses", R, f"{A}/contains"),
    ("openai", field(LIST | {"prefixItems": [STRING]}), "disputed-keyword", NOTE, f"{A}/prefixItems"),
    ("openai", field(STRING | {"contentMediaType": "a/b"}), "unlisted-keyword", NOTE, f"{A}/contentMediaType"),
    ("openai", field(STRING | {"format": "uri"}), "format", R, f"{A}/format"),
    ("openai", field(STRING | {"pattern": "^(?!a)"}), "lookaround", R, f"{A}/pattern"),
    ("openai", field({}), "untyped", R, A),
    ("openai", field(True), "untyped", R, A),
    ("openai", field({"enum": ["x"]}), "untyped-enum", NOTE, A),
    ("openai", field(ref("S") | {"default": "x"}, S=STRING), "ref-sibling", R, f"{A}/default"),
    ("openai", closed(a={"$ref": "#/properties/b"}, b=STRING), "ref-target", R, f"{A}/$ref"),
    ("openai", field(STRING | {"anyOf": [STRING]}), "beside-union", NOTE, f"{A}/anyOf"),
    ("openai", field({"type": "object", "additionalProperties": False}), "empty-object", NOTE, A),
    ("openai", record() | {"additionalProperties": False}, "no-required", NOTE, ""),
    ("openai", field(STRING | {"default": "x"}), "default", NOTE, f"{A}/default"),
    ("openai", field(STRING | {"minLength": 1}), "length", NOTE, f"{A}/minLength"),
    ("openai ft:gpt", field(STRING | {"pattern": "a"}), "fine-tuned", R, f"{A}/pattern"),
    ("openai", closed(**fields(5001)), "too-many-properties", R, ""),
    ("openai", nested(11), "too-deep", R, A * 10),
    ("openai", field(INTEGER | {"enum": list(range(1001))}), "too-many-enum-values", R, f"{A}/enum"),
    ("openai", field(STRING | {"const": "x" * 120_000}), "too-many-characters", R, ""),
    ("openai", field(STRING | {"enum": [f"{n:060}" for n in range(251)]}), "long-enum", R, f"{A}/enum"),
    ("openai - responses", tool(a={"oneOf": [STRING]}), "nested-one-of", NOTE, f"{T}{A}/oneOf"),
    ("openai", tools("a.b"), "tool-name", R, "/0/name"),
    ("openai", tools("a" * 65), "tool-name-length", R, "/0/name"),
    ("openai", tools(*fields(129)), "too-many-tools", R, ""),
    ("groq", tools(*fields(129)), "too-many-tools", R, ""),
    ("anthropic", tools("t", schema=closed() | {"oneOf": [{}]}), "root-combinator", R, f"{T}/oneOf"),
    ("anthropic", tools("t", schema=LIST), "root-type", R, f"{T}/type"),
    ("anthropic", tool(**{"a b": STRING}), "property-name", R, f"{T}{A} b"),
    ("anthropic", tool(a=record(**{"a b": STRING})), "nested-property-name", NOTE, f"{T}{A}{A} b"),
    ("anthropic", tools("a.b"), "tool-name", R, "/0/name"),
    ("anthropic", tools("a" * 129), "tool-name-length", R, "/0/name"),
    ("anthropic", tools("a" * 65), "tool-name-disputed", NOTE, "/0/name"),
    ("anthropic", tools("t", "t"), "duplicate-tool", R, "/1/name"),
    ("anthropic", tool(a={"items": [STRING]}), "tuple-items", R, f"{T}{A}/items"),
    ("anthropic", tool(a={"minimum": 0, "exclusiveMinimum": True}), "boolean-bound", R, f"{T}{A}/exclusiveMinimum"),
    ("anthropic", tool(a={"$id": "#a"}), "id-with-fragment", R, f"{T}{A}/$id"),
    ("anthropic", tool(a=ref("Missing")), "dangling-ref", NOTE, f"{T}{A}/$ref"),
    ("anthropic", tools("t", schema=record(a=STRING), strict=True), "open-object", R, T),
    ("anthropic", field({"type": "object"}), "free-form-object", R, A),
    ("anthropic", field(INTEGER | {"minimum": 1}), "bound", R, f"{A}/minimum"),
    ("anthropic", field(LIST | {"minItems": 2}), "min-items", R, f"{A}/minItems"),
    ("anthropic", field({"oneOf": [STRING]}), "not-supported", R, f"{A}/oneOf"),
    ("anthropic", field(LIST | {"prefixItems": [STRING]}), "tuple", R, f"{A}/prefixItems"),
    ("anthropic", closed(a=STRING) | {"minProperties": 1}, "unlisted-keyword", NOTE, "/minProperties"),
    ("anthropic", field(STRING | {"format": "iri"}), "format", R, f"{A}/format"),
    ("anthropic", field(STRING | {"pattern": r"\ba"}), "pattern", R, f"{A}/pattern"),
    ("anthropic", field(STRING | {"pattern": "a{1,500}"}), "large-repeat", NOTE, f"{A}/pattern"),
    ("anthropic", field({"enum": [[1]]}), "complex-enum", R, f"{A}/enum"),
    ("anthropic", field({"type": ["string", "null"], "enum": ["x", None]}), "enum-with-type-list", R, A),
    ("anthropic", field(STRING | {"anyOf": [STRING]}), "beside-any-of", R, f"{A}/anyOf"),
    ("anthropic", field({"allOf": [ref("S"), STRING]}, S=STRING), "all-of-nested", R, f"{A}/allOf"),
    ("anthropic", field({"allOf": [{"enum": [1, 2]}, {"enum": [1]}]}), "all-of-clash", R, f"{A}/allOf"),
    ("anthropic", field({"allOf": [record(b=STRING), record(c=STRING)]}), "all-of-objects", NOTE, f"{A}/allOf"),
    ("anthropic", field(ref("S"), S=closed(a=ref("S"))), "recursion", R, f"/$defs/S{A}/$ref"),
    ("anthropic", closed(**fields(25)) | {"required": []}, "too-many-optional", R, ""),
    ("anthropic", tools("t", "u", schema=record(**fields(13)), strict=True), "too-many-optional", R, ""),
    ("anthropic", closed(**fields(17, {"type": ["string", "null"]})), "too-many-unions", R, ""),
    ("anthropic", closed(**fields(101)), "large-grammar", NOTE, ""),
    ("anthropic", tools(*fields(21), strict=True), "too-many-strict-tools", R, ""),
    ("gemini", record() | {"required": ["a"]}, "required-undeclared", R, "/required/0"),
    ("gemini", tool(a={"const": "x"}), "unknown-field", NOTE, f"{T}{A}/const"),
    ("gemini", tool(a={"type": ["string", "null"]}), "type-list", R, f"{T}{A}/type"),
    ("gemini", tool(a={"enum": [1]}), "enum-not-strings", R, f"{T}{A}/enum"),
    ("gemini", tool(a={"type": "array"}), "array-items", R, T + A),
    ("gemini", tool(a=record() | STRING), "properties-on-non-object", R, f"{T}{A}/properties"),
    ("gemini", tool(a=STRING | {"items": STRING}), "items-on-non-array", "note", f"{T}{A}/items"),
    ("gemini", tool(a=STRING | {"format": "uri"}), "string-format", "note", f"{T}{A}/format"),
    ("gemini", tools("t"), "additional-properties", NOTE, f"{T}/additionalProperties"),
    ("gemini", tool(a={"multipleOf": 2}), "unlisted-keyword", NOTE, f"{T}{A}/multipleOf"),
    ("gemini", tools("1a"), "tool-name", R, "/0/name"),
    ("gemini", tools("a" * 129), "tool-name-length", R, "/0/name"),
    ("gemini", tools("a" * 65), "tool-name-disputed", NOTE, "/0/name"),
    ("gemini", field(STRING | {"pattern": "a"}), "ignored", IGNORED, f"{A}/pattern"),
    ("gemini", field({"oneOf": [STRING]}), "one-of", CHANGED, f"{A}/oneOf"),
    ("gemini", closed(**fields(201)), "large", NOTE, ""),
    ("vllm", field({"multipleOf": 2}), "fallback", NOTE, f"{A}/multipleOf"),
    (
        "vllm",
        field({"patternProperties": {"a": {}, "b": {}}, "multipleOf": 2}),
        "outlines",
        NOTE,
        f"{A}/patternProperties",
    ),
    ("vllm", field(LIST | {"uniqueItems": True}), "guidance", R, f"{A}/uniqueItems"),
    ("vllm", field(STRING | {"format": "iri"}), "guidance-format", R, f"{A}/format"),
    ("vllm", field(STRING | {"pattern": "(?=a)", "minLength": 1}), "guidance-pattern", R, f"{A}/pattern"),
    ("vllm", field({"oneOf": [NUMBER, {"multipleOf": 2}]}), "guidance-one-of", R, f"{A}/oneOf"),
    ("vllm", field({"allOf": [STRING, {"enum": ["x"]}]}), "fallback", NOTE, f"{A}/allOf"),
    (
        "vllm",
        field({"propertyNames": STRING, "additionalProperties": STRING}),
        "older-build",
        NOTE,
        f"{A}/propertyNames",
    ),
    ("cerebras", record(a=STRING), "open-object", NOTE, ""),
    ("cerebras", tool(a=LIST | {"minItems": 1}), "keyword", NOTE, f"{T}{A}/minItems"),
    ("moonshot", tool(a=LIST | {"anyOf": [{"maxItems": 0}, {"minItems": 2}]}), "type-beside-union", R, f"{T}{A}/anyOf"),
    ("moonshot", tools("t", schema=field(STRING | ref("S"), S=STRING)), "type-beside-ref", R, f"{T}{A}/$ref"),
    ("moonshot", tool(a={"$ref": "#/properties/b"}, b=STRING), "ref-target", R, f"{T}{A}/$ref"),
    ("deepseek", tools("t", schema=LIST), "root-type", R, f"{T}/type"),
    ("moonshot", tool(a={}), "untyped", NOTE, f"{T}{A}"),
    ("lmstudio - responses", closed(), "schema-ignored", IGNORED, ""),
    ("ollama - messages", closed(), "schema-ignored", IGNORED, ""),
    ("vllm", field({"minimum": 1}), "untyped-constraint", IGNORED, f"{A}/minimum"),
    ("vllm", field({"not": STRING}), "unenforced", IGNORED, f"{A}/not"),
    ("vllm", field(STRING | {"pattern": "(?=a)"}), "pattern", NOTE, f"{A}/pattern"),
    ("vllm", tools("t"), "unconstrained-tool", NOTE, T),
    ("vllm", tool(a=ref("Missing")), "dangling-ref", NOTE, f"{T}{A}/$ref"),
    ("llamacpp", field(INTEGER | {"multipleOf": 2}), "ignored", IGNORED, f"{A}/multipleOf"),
    ("llamacpp", field(NUMBER | {"minimum": 1}), "number-bound", IGNORED, f"{A}/minimum"),
    ("llamacpp", field(STRING | {"format": "email"}), "format", IGNORED, f"{A}/format"),
    ("llamacpp", field(closed(b=STRING) | {"anyOf": [closed(b=STRING)]}), "siblings", IGNORED, A),
    ("llamacpp", field(STRING | {"pattern": "[0-9]+"}), "pattern", IGNORED, f"{A}/pattern"),
    ("llamacpp", field(STRING | {"minLength": 2001}), "large-minimum", R, f"{A}/minLength"),
    ("llamacpp", field(STRING | {"maxLength": 2001}), "large-maximum", IGNORED, f"{A}/maxLength"),
    ("llamacpp", field(STRING | {"maxLength": 2000}), "maximum-at-limit", NOTE, f"{A}/maxLength"),
    ("llamacpp", field({"oneOf": [STRING]}), "one-of", CHANGED, f"{A}/oneOf"),
    ("llamacpp", field(LIST | {"prefixItems": [INTEGER]}), "prefix-items", CHANGED, f"{A}/prefixItems"),
    ("llamacpp", record(a=STRING), "closed-by-default", CHANGED, ""),
    ("llamacpp", field({"$ref": "#"}), "ref-form", R, f"{A}/$ref"),
    ("llamacpp", field(True), "boolean-schema", R, A),
    ("llamacpp", field({"enum": []}), "empty-enum", R, f"{A}/enum"),
    ("llamacpp", field({}), "untyped", NOTE, A),
    ("llamacpp", closed(), "schema-not-shown", NOTE, ""),
    ("llamacpp - responses", closed(), "schema-ignored", IGNORED, ""),
    ("ollama", tool(a=INTEGER | {"minimum": 1}), "dropped", IGNORED, f"{T}{A}/minimum"),
    ("ollama", tool(a=INTEGER | {"default": 1}), "dropped-harmless", NOTE, f"{T}{A}/default"),
    ("ollama", tools("t", schema={"anyOf": [record(a=STRING)]}), "root-union", IGNORED, f"{T}/anyOf"),
    ("ollama", tool(a={"items": {"$ref": "#/definitions/A"}}), "lost-definition", IGNORED, f"{T}{A}/items/$ref"),
    ("ollama gpt-oss:cloud", closed(), "schema-ignored", IGNORED, ""),
    ("groq", record(a=STRING), "open-object", R, ""),
    ("groq", field({"type": "object"}), "free-form-object", R, A),
    ("groq", record(a=STRING), "optional-property", R, A),
    ("groq", field({"allOf": [record(b=STRING), record(c=STRING)]}), "all-of-objects", NOTE, f"{A}/allOf"),
    ("groq", field(STRING | {"anyOf": [STRING]}), "beside-union", NOTE, f"{A}/anyOf"),
    ("groq", closed(), "some-models", NOTE, ""),
    ("groq", tools("t"), "bad-arguments", NOTE, T),
    ("shannon", tools("t", schema=LIST), "T2", R, f"{T}/type"),
]

SCHEMA, LAX = Output("json_schema", {}), Output("json_schema", {}, strict=False)
THINKING = Settings(extra={"thinking": {"type": "enabled", "budget_tokens": 1024}})


def choosing(kind, name=""):
    return {"tools": (Tool("t"),), "tool_choice": ToolChoice(kind, name)}


# target, the task's fields, rule, effect
SETTING_CASES = [
    ("openai", {"output": Output("json_schema", {}, name="a b")}, "format-name", R),
    ("openai", {"output": LAX}, "not-strict", NOTE),
    ("anthropic claude-opus-5-5", choosing("required"), "forcing-refused", R),
    ("anthropic claude-sonnet-5-6", choosing("required"), "forcing-refused", R),
    ("anthropic claude-mythos-5-2", choosing("required"), "forcing-refused", R),
    ("anthropic claude-opus-6", choosing("required"), "forcing-refused", NOTE),
    ("anthropic", {**choosing("named", "t"), "settings": THINKING}, "forcing-while-thinking", R),
    ("anthropic", {"settings": Settings(extra={"output_format": {}})}, "output-format", R),
    ("llamacpp", {"output": Output("json_object")}, "json-object", IGNORED),
    ("llamacpp", choosing("named", "t"), "named-choice", IGNORED),
    ("llamacpp", choosing("required"), "required-choice", NOTE),
    ("llamacpp", choosing("none"), "none-choice", NOTE),
    ("llamacpp", {**choosing("auto"), "output": SCHEMA}, "schema-with-tools", NOTE),
    ("ollama", choosing("none"), "none-choice", IGNORED),
    ("groq", {"output": LAX}, "not-strict", NOTE),
    ("groq", {"output": SCHEMA, "settings": Settings(stream=True)}, "schema-with-stream", NOTE),
    ("groq", {**choosing("auto"), "output": SCHEMA}, "schema-with-tools", R),
    ("openrouter", {"output": SCHEMA}, "upstream", NOTE),
    ("shannon", {"tool_choice": ToolChoice("required")}, "C1", IGNORED),
    ("shannon any-hosted-id", choosing("named", "other"), "C3", R),
]


def rule_id(case):
    return f"{case[0].split()[0]}.{case[2]}"


def rules_of(facts):
    return [rule for section in facts.sections for rule in section.rules]


@pytest.mark.parametrize("case", SCHEMA_CASES, ids=rule_id)
def test_a_rule_finds_its_case_and_its_remedy_mends_it(case):
    name, value, _, effect, place = case
    (finding,) = (each for each in findings(value, name) if (each.rule, each.pointer) == (rule_id(case), place))
    assert finding.effect == effect
    assert re.search(r"\(\d{4}-\d\d\)$", finding.evidence)
    if finding.remedy:
        result = fixed(value, name, only=finding)
        assert result.fixes
        assert (finding.rule, finding.pointer) not in {(left.rule, left.pointer) for left in result.findings}


@pytest.mark.parametrize("case", SETTING_CASES, ids=rule_id)
def test_a_rule_finds_its_setting(case):
    name, settings, _, effect = case
    said = diagnose_settings(Task((), **settings), target_of(name))
    assert [(finding.rule, finding.effect) for finding in said] == [(rule_id(case), effect)]


def test_O4_a_schema_that_travels_as_a_tool_is_noted():
    assert found(closed(), "shannon any-hosted-id messages") == {("shannon.O4", NOTE, "")}


@pytest.mark.parametrize("name", [name for name in providers.names() if name != "shannon"])
def test_every_rule_has_a_case(name):
    shown = {*map(rule_id, SCHEMA_CASES + SETTING_CASES), *(each.rule for each in (*FAULTS, *CASES))}
    shown |= {each.rule for each in (*COMPATIBLE_CASES, *PAIRS)}
    shown.add("azure.old-version")  # it needs a URL, and so is shown in test_models_and_hosts.py
    assert {rule.id for rule in rules_of(facts_of(name)) if not rule.is_common} <= shown


@pytest.mark.parametrize("name", providers.names())
def test_the_facts_name_real_kinds_and_remedies_and_a_conflict_is_a_note(name):
    remedies = {"", "stand_in", "unwrap", "rename_tool", *REMEDIES, *FIELD_REMEDIES, *ERROR_REMEDIES}
    others = (FAULT, ERROR, REPLY, HELPER, "wrapper", "duplicate_key")
    for rule in rules_of(facts_of(name)) + rules_of(common_facts()):
        assert rule.kind in {*KINDS, *SETTING_KINDS, *TOOL_KINDS, *FIELD_KINDS, *others}, rule.id
        assert rule.is_about_request or not (rule.quiet or rule.unless or rule.given), rule.id
        assert rule.remedy not in FIELD_REMEDIES or rule.repaired, rule.id
        assert rule.remedy in remedies, rule.id
        assert rule.basis != "sources conflict" or rule.effect == NOTE, rule.id


@pytest.mark.parametrize("name", providers.names())
def test_a_section_refers_only_to_rules_that_exist(name):
    known = {rule.id for facts in (common_facts(), *map(facts_of, providers.names())) for rule in rules_of(facts)}
    assert {each for section in facts_of(name).sections for each in (*section.replaces, *section.wordings)} <= known


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("openai", field({"anyOf": [{"$ref": "#"}, ref("N")]}, N=NUMBER | {"multipleOf": 2, "exclusiveMinimum": 0})),
        ("openai", field(LIST | {"minItems": 2, "items": STRING | {"format": "uuid", "pattern": r"\(?=a"}})),
        ("openai", nested(10)),
        ("openai", closed(**fields(5000))),
        ("openai", tool(a={"oneOf": [{}, {"type": "object"}]})),
        ("anthropic", closed(a=LIST | {"minItems": 1}, b=STRING | {"format": "uri"}) | {"required": []}),
        ("anthropic", tool(a={"oneOf": [{"minimum": 1}, {"patternProperties": {"a": {}}}]})),
        ("anthropic claude-sonnet-5-6", closed(**fields(30)) | {"required": []}),
        ("anthropic claude-opus-5-6", tools(*fields(256), strict=True)),
        ("gemini", field(LIST | {"prefixItems": [NUMBER | {"minimum": 1}], "maxItems": 2})),
        ("vllm", field({"oneOf": [STRING, INTEGER | {"multipleOf": 2}]})),
        ("llamacpp", closed(a=INTEGER | {"minimum": 1}, b=STRING | {"pattern": "^[0-9]+$"})),
    ],
)
def test_what_a_provider_takes_passes(name, value):
    assert loud(value, name) == set()


def test_strict_rules_hold_for_outputs_and_for_tools_that_ask():
    is_open = ("openai.open-object", R, "")
    schema = record(a=STRING)
    assert is_open in found(schema, "openai") & found(schema, "openai", role="tool", strict=True)
    assert is_open not in found(schema, "openai", strict=False) | found(schema, "openai", role="tool")


def test_a_provider_can_borrow_the_rules_of_another():
    assert loud(field(NUMBER | {"minimum": 1}), "ollama") == {("llamacpp.number-bound", IGNORED, f"{A}/minimum")}


def test_a_missing_endpoint_is_a_rejection():
    assert loud(closed(), "anthropic - responses") == {("no-endpoint", R, "")}


def test_what_a_provider_ignores_is_not_received():
    schema = field({"oneOf": [STRING | {"pattern": "a"}]})
    assert receive(schema, target_of("gemini")).schema == field({"anyOf": [STRING]})
    assert receive(schema, target_of("llamacpp - responses")).schema == {}
    assert not receive(schema, target_of("openai")).changed


def test_the_page_of_provider_rules_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "run python docs/write_provider_rules.py"


@pytest.mark.parametrize("provider", [each for each in providers.everyone() if each.families], ids=lambda p: p.name)
def test_every_family_can_be_reached_and_the_default_model_has_one(provider):
    assert all(family.models or family.match is not None for family in provider.families)
    assert provider.family(provider.default_model) is not None


@pytest.mark.parametrize(
    ("provider", "model", "takes_a_schema"),
    [
        ("openai", "gpt-4o-2024-08-06", True),
        ("openai", "gpt-4.1-mini", True),
        ("openai", "o3", True),
        ("openai", "gpt-4o-2024-05-13", False),
        ("openai", "gpt-4", False),
        ("openai", "gpt-3.5-turbo", False),
        ("openai", "gpt-4o-mini-tts", None),
        ("openai", "whisper-1", None),
        ("gemini", "gemini-2.5-flash", True),
        ("gemini", "gemini-embedding-001", None),
        ("ollama", "qwen3", True),
        ("ollama", "qwen3:480b-cloud", None),
    ],
)
def test_a_capability_is_claimed_only_for_models_that_the_documentation_covers(provider, model, takes_a_schema):
    assert providers.target(provider, model).supports("json_schema") is takes_a_schema


def test_the_grid_calls_a_schema_whole_only_where_rules_say_what_becomes_of_keywords():
    grid = portability(Document.of(closed(a=STRING)), also=providers.names())
    whole = {cell.target.provider for cell in grid.whole}
    assert {"openai", "azure"} <= whole
    assert whole.isdisjoint({"mistral", "together", "generic"})
