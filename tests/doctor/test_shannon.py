"""Rules S, K and U of the Shannon contract, by their ids."""

import json

import pytest

from schemalab import wire
from schemalab.client.models import read_models
from schemalab.conversation.task import Output, Task
from schemalab.doctor.body import diagnose_settings
from schemalab.doctor.received import receive
from schemalab.providers import ENDPOINTS, Capabilities, Target
from schemalab.schema.validation import Validator
from schemalab.wire.errors import read_error
from tests.doctor.asking import STRING, findings, found, loud, record, ref, target_of

EARLIER = ["shannon-1.6-lite", "shannon-1.6-pro", "shannon-2-lite", "shannon-2-pro", "shannon-coder-1"]
THIRD = ["shannon-3", "shannon-3-pro", "shannon-3.1", "shannon-3.1-pro"]
HOSTED = ["Kimi-K3-3BIT-REAP", "any-other-id"]
LOSSY = record(a={"const": 1})
OBJECT = {"type": "object"}
K = "shannon shannon-2-pro"


def output(schema, name="shannon"):
    return receive(schema, target_of(name), "output").schema


def tool(schema, name=K):
    return receive(schema, target_of(name), "tool").schema


def tree(*fields):
    return ref("Tree") | {"$defs": {"Tree": record(**dict.fromkeys(fields, ref("Tree")))}}


@pytest.mark.parametrize("model", EARLIER + THIRD + HOSTED)
def test_S0_only_shannon_models_on_chat_get_the_rewrite(model):
    assert output(LOSSY, f"shannon {model} responses") == LOSSY
    assert output(LOSSY, f"shannon {model} chat") == (LOSSY if model in HOSTED else record(a={}))
    assert bool(findings(LOSSY, f"shannon {model} chat")) == (model not in HOSTED)


def test_S1_the_listed_keywords_stay_in_their_order():
    text = {"type": "string", "pattern": "a", "maxLength": 2, "minLength": 1, "format": "uri", "enum": ["a"]}
    number = {"nullable": True, "maximum": 2, "minimum": 1, "default": 1, "title": "T", "description": "D"}
    schema = {"required": ["a"], **record(a={"maxItems": 2, "minItems": 1, "items": {"anyOf": [text, number]}})}
    assert json.dumps(output(schema)) == json.dumps(schema)
    assert findings(schema, "shannon") == []


@pytest.mark.parametrize("section", ["$defs", "definitions"])
def test_S2_a_reference_becomes_its_definition_and_siblings_stay(section):
    schema = record(a={"$ref": f"#/{section}/A~1b%20c", "description": "D"}) | {section: {"A/b c": STRING}}
    assert output(schema) == record(a={"type": "string", "description": "D"})
    assert findings(schema, "shannon") == []


def test_S2_a_loss_inside_a_definition_is_reported_where_it_is_written():
    schema = record(a=ref("A"), b=ref("A")) | {"$defs": {"A": {"const": 1}, "Unused": {"const": 2}}}
    assert found(schema, "shannon") == {("shannon.S7", "ignored", "/$defs/A/const")}


def test_S3_a_reference_without_a_definition_becomes_an_object():
    schema = record(a=ref("Adress") | {"title": "T"}) | {"$defs": {"Address": STRING}}
    assert output(schema) == record(a={"type": "object", "title": "T"})
    (finding,) = findings(schema, "shannon")
    assert (finding.rule, finding.effect, finding.pointer) == ("shannon.S3", "changed", "/properties/a/$ref")
    assert 'did you mean "#/$defs/Address"' in finding.message


def test_S4_all_of_is_merged_and_the_later_member_wins():
    schema = {"allOf": [{"type": "integer", "minimum": 5}, {"minimum": 1, "maximum": 9}]}
    assert output(schema) == {"type": "integer", "minimum": 1, "maximum": 9}
    assert found(schema, "shannon") == {("shannon.S4", "changed", "/allOf")}
    assert loud({"allOf": [{"minimum": 5}, {"maximum": 9}]}, "shannon") == set()


def test_S5_one_of_becomes_any_of():
    schema = {"oneOf": [STRING, {"const": 1}], "title": "T"}
    assert json.dumps(output(schema)) == json.dumps({"anyOf": [STRING, {}], "title": "T"})
    assert found(schema, "shannon") == {
        ("shannon.S5", "changed", "/oneOf"),
        ("shannon.S7", "ignored", "/oneOf/1/const"),
    }


def test_S6_recursion_is_unrolled_24_levels():
    expected = OBJECT
    for _ in range(24):
        expected = record(next=expected)
    assert output(tree("next")) == expected
    assert found(tree("next"), "shannon") == {("shannon.S6", "changed", "/$defs/Tree/properties/next/$ref")}


REMOVED_FROM_OUTPUTS = {
    "additionalProperties": False,
    "const": 1,
    "multipleOf": 2,
    "uniqueItems": True,
    "exclusiveMinimum": 0,
    "exclusiveMaximum": 9,
    "patternProperties": {"^a": STRING},
    "prefixItems": [STRING],
    "minProperties": 1,
    "maxProperties": 2,
    "not": STRING,
    "contains": STRING,
    "dependentRequired": {"a": ["b"]},
}


@pytest.mark.parametrize("keyword", REMOVED_FROM_OUTPUTS)
def test_S7_every_other_keyword_is_removed(keyword):
    schema = record(a={keyword: REMOVED_FROM_OUTPUTS[keyword], "title": "T"})
    assert output(schema) == record(a={"title": "T"})
    assert found(schema, "shannon") == {("shannon.S7", "ignored", f"/properties/a/{keyword}")}


def test_S7_a_harmless_removal_is_only_a_note():
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", "x-mine": 1, "additionalProperties": True}
    assert output(schema) == {}
    assert [finding.effect for finding in findings(schema, "shannon")] == ["note"] * 3


@pytest.mark.parametrize("endpoint", ENDPOINTS)
@pytest.mark.parametrize("model", EARLIER + THIRD + HOSTED)
def test_K0_only_the_earlier_models_get_the_filter_on_every_endpoint(model, endpoint):
    assert tool(LOSSY, f"shannon {model} {endpoint}") == (record(a={}) if model in EARLIER else LOSSY)


def test_K0_the_filter_reaches_every_level_and_an_output_that_travels_as_a_tool():
    def holding(leaf):
        return record(a={"items": leaf, "prefixItems": [leaf], "allOf": [leaf], "unevaluatedItems": leaf})

    assert tool(holding({"const": 1})) == holding({})
    assert output(LOSSY, f"{K} messages") == record(a={})
    assert output(LOSSY, "shannon shannon-3 messages") == LOSSY


REMOVED_FROM_TOOLS = """$schema $id $ref $defs $comment definitions additionalProperties unevaluatedProperties
patternProperties propertyNames examples default title const not if then else contains minContains maxContains
dependentRequired dependentSchemas dependencies readOnly writeOnly deprecated contentEncoding contentMediaType
contentSchema multipleOf uniqueItems"""


def test_K1_the_listed_keywords_are_removed():
    assert tool(record(a=dict.fromkeys(REMOVED_FROM_TOOLS.split(), True) | STRING)) == record(a=STRING)


def test_K1_a_reference_is_removed_not_resolved():
    schema = record(a=ref("A"), b=ref("A") | {"description": "D"}) | {"$defs": {"A": STRING}}
    assert tool(schema) == record(a={}, b={"description": "D"})
    assert loud(schema, K, role="tool") == {("shannon.K1", "ignored", f"/properties/{name}/$ref") for name in "ab"}


def test_K2_exclusive_bounds_go_only_when_they_are_numbers():
    flagged = {"minimum": 1, "exclusiveMinimum": True, "exclusiveMaximum": False}
    assert tool(record(a=flagged, b={"exclusiveMinimum": 0, "exclusiveMaximum": 2.5})) == record(a=flagged, b={})
    expected = {("shannon.K2", "ignored", "/properties/b/exclusiveMinimum")}
    assert found(record(b={"exclusiveMinimum": 0}), K, role="tool") == expected


def test_K3_only_eight_formats_stay():
    names = ["int32", "int64", "float", "double", "byte", "date", "date-time", "enum"]
    kept = {name: {"format": name} for name in names}
    schema = record(**kept, mail={"format": "email"})
    assert tool(schema) == record(**kept, mail={})
    assert found(schema, K, role="tool") == {("shannon.K3", "ignored", "/properties/mail/format")}


def test_K4_one_of_becomes_any_of():
    schema = record(a={"oneOf": [STRING, OBJECT]})
    assert tool(schema) == record(a={"anyOf": [STRING, OBJECT]})
    assert found(schema, K, role="tool") == {("shannon.K4", "changed", "/properties/a/oneOf")}


def test_K5_everything_else_stays():
    schema = record(a={"allOf": [STRING, {"minLength": 1}], "prefixItems": [STRING], "minProperties": 1, "x-mine": 1})
    assert not receive(schema, target_of(K), "tool").changed
    assert findings(schema, K, role="tool") == []


def test_U1_later_properties_and_required_replace_the_earlier_whole():
    schema = {"allOf": [record(a=STRING) | {"required": ["a"]}, record(b=STRING) | {"required": ["b"]}]}
    assert output(schema) == record(b=STRING) | {"required": ["b"]}
    (finding,) = findings(schema, "shannon")
    assert (set(finding.lost), finding.evidence[:11]) == ({"/allOf/0/properties", "/allOf/0/required"}, "our reading")


def test_U1_siblings_win_over_members_and_definitions():
    assert output({"minimum": 1, "allOf": [{"minimum": 5}]}) == {"minimum": 1}
    schema = {"minimum": 1, **ref("A"), "$defs": {"A": {"minimum": 5, "maximum": 9}}}
    assert output(schema) == {"minimum": 1, "maximum": 9}
    assert found(schema, "shannon") == {("shannon.S2", "changed", "/$ref")}


def test_U2_a_level_is_one_expansion_whatever_the_nesting():
    node, levels = output(ref("A") | {"$defs": {"A": record(a={"items": ref("A")})}}), 0
    while node != OBJECT:
        node, levels = node["properties"]["a"]["items"], levels + 1
    assert levels == 24


def test_U2_three_self_references_share_subtrees_and_are_shown_folded():
    received = receive(tree("a", "b", "c"), target_of("shannon"))
    assert received.whole is None
    assert received.schema["properties"]["a"] is received.schema["properties"]["c"]
    assert received.folded["properties"]["b"]["$ref"] == "#/$defs/Tree"
    value = 1
    for _ in range(24):
        value = {"b": value}
    enforced = Validator(received.enforced)
    assert (enforced.accepts(value), enforced.accepts({"a": value})) == (False, True)


@pytest.mark.parametrize("reference", ["#", "https://example.com/a.json", "#/$defs/A/items", "#/properties/b"])
def test_U3_any_other_reference_becomes_an_object(reference):
    schema = record(a={"$ref": reference}, b=STRING) | {"$defs": {"A": {"items": STRING}}}
    assert output(schema) == record(a=OBJECT, b=STRING)
    assert found(schema, "shannon") == {("shannon.S3", "changed", "/properties/a/$ref")}


def test_U4_one_of_beside_any_of_is_lost():
    schema = record(a={"oneOf": [OBJECT], "anyOf": [STRING]})
    assert output(schema) == tool(schema) == record(a={"anyOf": [STRING]})
    for role in ("output", "tool"):
        assert found(schema, K, role=role) == {("shannon.U4", "ignored", "/properties/a/oneOf")}


def test_U5_names_data_and_boolean_schemas_are_not_keywords():
    data = {"const": 1, "$ref": "#", "title": "T"}
    schema = record(title=STRING, const=True, default=False, oneOf={"enum": [data]})
    assert output(schema) == tool(schema) == schema
    assert output({"default": data}) == {"default": data}
    assert findings(schema, "shannon") == findings(schema, K, role="tool") == []


def test_U6_unknown_fields_of_a_model_are_kept_and_both_error_envelopes_read():
    entry = {"id": "shannon-3", "novel": 1}
    assert [
        model.entry for model in read_models({"object": "list", "data": [entry]}, wire.FORMATS["chat"].model_list)
    ] == [entry]
    for envelope in ({"error": {"message": "No.", "code": None}}, {"type": "error", "error": {"message": "No."}}):
        assert read_error(json.dumps(envelope).encode()) == "No."


def test_U8_an_unknown_shannon_model_is_like_shannon_3_with_a_note():
    assert (output(LOSSY, "shannon shannon-9"), tool(LOSSY, "shannon shannon-9")) == (record(a={}), LOSSY)
    assert found(OBJECT, "shannon shannon-9") == {("shannon.U8", "note", "")}


def test_U8_what_the_model_list_reports_overrides_the_table():
    task = Task((), Output("json_schema", OBJECT))
    refusing = Target("shannon", "shannon-3", "chat", Capabilities(json_schema=False))
    taking = Target("shannon", "inkling-W4A16-AUTOROUND-REAP", "chat", Capabilities(json_schema=True))
    assert [finding.rule for finding in diagnose_settings(task, refusing)] == ["shannon.E2"]
    assert diagnose_settings(task, taking) == []
