"""Shannon's two rewrites on seeded random schemas."""

import copy
import json
import random

import pytest

from schemalab.doctor.predict import predicted
from schemalab.doctor.received import receive
from schemalab.schema.validation import Validator
from schemalab.schema.walk import walk
from tests.doctor.asking import findings, target_of
from tests.doctor.schema_strategies import random_schema, random_value

REWRITES = pytest.mark.parametrize(("name", "role"), [("shannon", "output"), ("shannon shannon-2-pro", "tool")])
KEPT = """type format title description nullable enum items properties required minItems maxItems minimum maximum
minLength maxLength pattern anyOf default"""


def cases(count=150):
    for rng in map(random.Random, range(count)):
        yield rng, random_schema(rng)


def to_the_letter(node, root, expansions=0):
    """Rules S1 to S7 and U1 to U5, as plainly as they can be written."""
    if not isinstance(node, dict):
        return node
    result = {}
    if "$ref" in node:
        definition = root["$defs"][node["$ref"].removeprefix("#/$defs/")]
        result = to_the_letter(definition, root, expansions + 1) if expansions < 24 else {"type": "object"}
    for member in node.get("allOf", ()):
        result |= to_the_letter(member, root, expansions)
    for key, value in node.items():
        if key == "properties":
            result[key] = {name: to_the_letter(sub, root, expansions) for name, sub in value.items()}
        elif key == "anyOf" or (key == "oneOf" and "anyOf" not in node):
            result["anyOf"] = [to_the_letter(sub, root, expansions) for sub in value]
        elif key in KEPT.split():
            result[key] = to_the_letter(value, root, expansions) if key == "items" else value
    return result


def test_the_output_rewrite_agrees_with_a_naive_one():
    for _, schema in cases():
        assert receive(schema, target_of("shannon")).whole == to_the_letter(schema, schema), schema


@REWRITES
def test_a_rewrite_is_pure_idempotent_and_keeps_key_order(name, role):
    for _, schema in cases():
        untouched = copy.deepcopy(schema)
        received = receive(schema, target_of(name), role).schema
        assert json.dumps(schema) == json.dumps(untouched)
        assert not receive(received, target_of(name), role).changed
        assert [key for key in received if key in schema] == [key for key in schema if key in received]
        assert not any(isinstance(node, dict) and {"$ref", "oneOf", "const"} & set(node) for _, node in walk(received))


@REWRITES
def test_whatever_a_rewrite_lets_through_was_foreseen(name, role):
    let_through = linked = 0
    for rng, schema in cases():
        received = receive(schema, target_of(name), role).enforced
        written, enforced, foreseen = Validator(schema), Validator(received), findings(schema, name, role=role)
        for value in (random_value(rng, received, received) for _ in range(5)):
            if enforced.accepts(value) and (problems := written.problems(value)):
                assert any(finding.lost for finding in foreseen), (schema, value)
                let_through += 1
                linked += predicted(foreseen, schema, value, problems).keys() == set(problems)
    assert linked == let_through > 100
