"""A slice of the real schemas and tools. benchmarks/fix_corpus.py takes them all."""

import pytest

from benchmarks.fix_corpus import exercise, for_openai, for_shannon, situations
from benchmarks.strict_checker import Comparison, joiners_left, strict_faults
from tests.doctor.asking import STRING, closed, record, ref
from tests.shared_data import json_lines


def schemas(every):
    return [entry["schema"] for entry in json_lines("schemas.jsonl")[::every]]


@pytest.mark.slow
def test_real_schemas_and_tools_pass_through_every_target():
    inputs = schemas(100) + [[entry["tool"]] for entry in json_lines("tools.jsonl")[::30]]
    assert sum(exercise(value, *situation) for value in inputs for situation in situations()) > 1000


@pytest.mark.slow
def test_real_schemas_become_strict_and_stay_intact():
    faults = list(map(for_openai, schemas(10)))
    assert faults.count(set()) >= 0.95 * len(faults)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "role"), [("shannon-3", "output"), ("shannon-2-pro", "tool")])
def test_no_reference_or_constant_of_a_real_schema_loses_its_meaning(model, role):
    faults = set().union(*(for_shannon(schema, model, role) for schema in schemas(10)))
    assert faults <= {"recursion, which cannot be written out"}


@pytest.mark.parametrize(
    ("schema", "fault"),
    [
        (STRING, "root"),
        (record(a=STRING) | {"required": ["a"]}, "open"),
        (closed(a=STRING) | {"required": []}, "required"),
        (closed(a={}), "type"),
        (closed(a={"type": "array"}), "items"),
        (closed(a=STRING | {"format": "uri"}), "format"),
        (closed(a=ref("Missing")), "$ref"),
        (closed(a=STRING | {"not": STRING}), "not"),
    ],
)
def test_the_checker_sees_a_broken_rule(schema, fault):
    assert strict_faults(schema) == {fault}


@pytest.mark.parametrize(
    ("before", "after", "loss"),
    [
        (closed(a=STRING), closed(), "field"),
        (closed(a={"type": "integer"}), closed(a=STRING), "type"),
        (closed(a=STRING | {"enum": ["x", "y"]}), closed(a=STRING | {"enum": ["x"]}), "enum"),
        (closed(a=STRING | {"const": "x"}), closed(a=STRING), "enum"),
        (closed(a=STRING | {"minLength": 1}), closed(a=STRING), "bounds"),
        (record(a=STRING), closed(a=STRING), "optionality"),
        (closed(a=STRING), closed(a={"type": ["string", "null"]}), "optionality"),
        (closed(a=closed(b=STRING)), closed(a=STRING | {"description": "JSON-encoded"}), "type"),
    ],
)
def test_the_checker_sees_a_loss(before, after, loss):
    assert Comparison(before, after, strict=True).losses() == {loss}


def test_the_checker_sees_what_shannon_would_lose():
    schema = record(a={"const": 1}, b={"$ref": "#"}, c={"allOf": [{}]})
    assert joiners_left(schema, inlines=True) == {"const", "$ref", "allOf"}
