import json
import random

import jsonschema
import pytest

import schemalab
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


def test_a_loosely_spelt_pattern_is_no_fault_and_hides_none():
    loose = {"$schema": "http://json-schema.org/draft-04/schema#", "pattern": r"^[\w-.]+\_[^]$"}
    assert fault_in(loose) is None
    assert fault_in(loose | {"minLength": -1}).pointer == "/minLength"
    assert "too large to compile" in fault_in(loose | {"not": {"pattern": r"^(\p{L}{1000}){1000}$"}}).cause


def test_an_invalid_schema_is_named_as_the_cause():
    verdict = judged({"properties": {"a": {"minLength": "3"}}}, {})
    assert (verdict.kind, verdict.valid) == ("unchecked", False)
    assert "/properties/a/minLength" in verdict.detail
