import json
import random

import jsonschema
import pytest

import schemalab
from schemalab.schema import dialects
from schemalab.schema.validation import Validator, fault_in
from tests.doctor.schema_strategies import random_schema, random_value
from tests.shared_data import data_files, data_path

DIALECTS = {
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}
SUITE = [name for name in data_files("json-schema-test-suite/tests/*/*.json") if not name.endswith("/format.json")]


def judged(schema, value):
    return schemalab.validate(schema, json.dumps(value))


@pytest.mark.slow
@pytest.mark.parametrize("name", SUITE)
def test_verdicts_agree_with_the_json_schema_test_suite(name):
    path = data_path(name)
    for case in json.loads(path.read_text(encoding="utf-8")):
        schema = case["schema"]
        if isinstance(schema, dict):
            schema = {"$schema": DIALECTS[path.parent.name]} | schema
        for test in case["tests"]:
            verdict = judged(schema, test["data"])
            is_remote = "localhost:1234" in json.dumps(schema) and "nothing is fetched" in verdict.detail
            if not is_remote and not (isinstance(schema, dict) and "localhost:1234" in schema["$schema"]):
                expected = "valid" if test["valid"] else "invalid"
                assert verdict.kind == expected, (case["description"], test["description"], verdict.detail)


def test_a_second_validator_agrees_on_random_schemas():
    outcomes = set()
    for seed in range(150):
        rng = random.Random(seed)
        schema = random_schema(rng)
        ours, theirs = Validator(schema), jsonschema.Draft202012Validator(schema)
        for value in (random_value(rng, schema, schema) for _ in range(10)):
            outcomes.add(expected := theirs.is_valid(value))
            assert (ours.accepts(value), not ours.problems(value)) == (expected, expected), (schema, value)
    assert outcomes == {True, False}


def test_a_problem_names_its_place_and_the_line_behind_a_reference():
    schema = '{"items": {"$ref": "#/$defs/Count"},\n"$defs": {"Count": {\n"minimum": 1}}}'
    (problem,) = judged(schema, [1, 0]).problems
    assert (problem.pointer, problem.schema_pointer, problem.line) == ("/1", "/$defs/Count/minimum", 3)


def test_the_branch_that_was_meant_explains_a_union():
    branches = [{"properties": {"kind": {"const": kind}, "size": {"maximum": 9}}} for kind in "ab"]
    (problem,) = judged({"anyOf": branches}, {"kind": "b", "size": 10}).problems
    assert problem.schema_pointer == "/anyOf/1/properties/size/maximum"


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"pattern": r"^\d+$"}, "12", "١٢"),
        ({"pattern": r"^\p{L}+$"}, "é", "1"),
        ({"pattern": r"^[\w-.]+\_[^]$"}, "a-._\n", "a b_c"),
        ({"format": "date"}, "2026-02-28", "2026-02-30"),
        ({"minimum": 1, "exclusiveMinimum": True}, 2, 1),
        ({"items": [{"type": "string"}]}, ["a", 1], [1]),
        ({"$schema": "https://example.com/unknown", "type": "string"}, "a", 1),
        ({"maximum": 10**400}, 10**400, 10**400 + 1),
    ],
)
def test_dialects_patterns_and_numbers(schema, good, bad):
    assert (judged(schema, good).kind, judged(schema, bad).kind) == ("valid", "invalid")


@pytest.mark.parametrize("draft", dialects.DIALECTS.values())
@pytest.mark.parametrize(
    ("name", "good"),
    [
        ("uuid", "3e4666bf-d5e5-4aa7-b8ce-cefe41c7568a"),
        ("duration", "P3D"),
        ("date", "2026-02-28"),
        ("idn-hostname", "bücher.example"),
        ("iri", "http://bücher.example/é"),
        ("iri-reference", "/é"),
        ("uri-reference", "/a"),
        ("uri-template", "/{a}"),
        ("json-pointer", "/a"),
        ("relative-json-pointer", "1/a"),
    ],
)
def test_every_format_is_checked_under_every_draft(draft, name, good):
    schema = {"$schema": draft, "format": name}
    assert (judged(schema, good).kind, judged(schema, 1).kind) == ("valid", "valid")
    assert [problem.keyword for problem in judged(schema, "not one \\{").problems] == ["format"]


NEWER = [
    ({"const": 1}, 1, 2),
    ({"contains": {"type": "null"}}, [None], [1]),
    ({"propertyNames": {"maxLength": 1}}, {"a": 1}, {"ab": 1}),
    ({"if": {"type": "integer"}, "then": {"minimum": 2}}, 2, 1),
    ({"prefixItems": [{"type": "null"}]}, [None], [1]),
    ({"dependentRequired": {"a": ["b"]}}, {}, {"a": 1}),
    ({"unevaluatedProperties": False}, {}, {"a": 1}),
    ({"format": "uuid"}, 1, "a"),
]
OLDER = [
    ({"minimum": 0, "exclusiveMinimum": True}, 1, 0),
    ({"maximum": 0, "exclusiveMaximum": False}, 0, 1),
    ({"items": [{"type": "null"}], "additionalItems": False}, [None], [None, 1]),
    ({"items": [{"type": "null"}, {"$ref": "#/properties/old/items/0"}]}, [None, None], [None, 1]),
    ({"items": {"$ref": "#it"}, "definitions": {"a": {"id": "#it", "type": "null"}}}, [None], [1]),
    ({"items": {"$ref": "#it"}, "definitions": {"a": {"$id": "#it", "type": "null"}}}, [None], [1]),
    ({"items": {"$ref": "a.json"}, "definitions": {"a": {"id": "a.json", "type": "null"}}}, [None], [1]),
    ({"items": {"$recursiveRef": "#"}}, [{}], [1]),
    ({"dependencies": {"a": ["b"]}}, {}, {"a": 1}),
]


@pytest.mark.slow
@pytest.mark.parametrize("old", OLDER)
def test_an_old_spelling_keeps_its_meaning_and_turns_nothing_off(old):
    beside_reference = ({"$ref": "#/$defs/any", "minimum": 2}, 2, 1)
    for new in [*NEWER, beside_reference]:
        schema = {"type": "object", "properties": {"old": old[0], "new": new[0]}, "$defs": {"any": {}}}
        answers = [{"old": old[1], "new": new[1]}, {"old": old[2], "new": new[1]}, {"old": old[1], "new": new[2]}]
        assert [judged(schema, answer).kind for answer in answers] == ["valid", "invalid", "invalid"], new
        assert fault_in(schema) is None


@pytest.mark.parametrize("draft", dialects.DIALECTS.values())
def test_a_keyword_newer_than_the_declared_draft_is_checked(draft):
    for rule, good, bad in NEWER:
        inside = {"$ref": "#/parts/a", "parts": {"a": rule}}
        for schema in (rule, inside):
            kinds = [judged({"$schema": draft} | schema, value).kind for value in (good, bad)]
            assert kinds == ["valid", "invalid"], schema


def test_problems_and_faults_of_a_mixed_schema_are_placed_as_it_was_written():
    schema = {"items": [{"items": [{"const": 1}]}], "additionalItems": {"minimum": 0, "exclusiveMinimum": True}}
    places = {problem.schema_pointer for problem in judged(schema, [[2], 0]).problems}
    assert places == {"/items/0/items/0/const", "/additionalItems/exclusiveMinimum"}
    assert fault_in({"items": [{"minLength": -1}]}).pointer == "/items/0/minLength"


def test_a_loosely_spelt_pattern_is_no_fault_and_hides_none():
    loose = {"$schema": "http://json-schema.org/draft-04/schema#", "pattern": r"^[\w-.]+\_[^]$"}
    assert fault_in(loose) is None
    assert fault_in(loose | {"minLength": -1}).pointer == "/minLength"
    assert "too large to compile" in fault_in(loose | {"not": {"pattern": r"\p{L}" * 400}}).cause


def test_an_invalid_schema_is_named_as_the_cause():
    verdict = judged({"properties": {"a": {"minLength": "3"}}}, {})
    assert (verdict.kind, verdict.valid) == ("unchecked", False)
    assert "/properties/a/minLength" in verdict.detail
