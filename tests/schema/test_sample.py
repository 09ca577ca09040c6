from random import Random

import jsonschema
import pytest

from schemalab.schema.sample import Clues, Sampler
from tests.doctor.schema_strategies import random_schema, random_value
from tests.shared_data import json_lines


def record(**properties):
    properties = {name: {"type": rule} if isinstance(rule, str) else rule for name, rule in properties.items()}
    return {"type": "object", "properties": properties, "required": list(properties)}


def test_a_sample_knows_whether_it_is_valid_and_nearly_always_is():
    satisfiable = met = 0
    for seed in range(200):
        schema = random_schema(rng := Random(seed))
        is_valid, drawn = jsonschema.Draft202012Validator(schema).is_valid, Sampler(schema).sample(seed)
        assert drawn.valid == is_valid(drawn.value), seed
        if any(is_valid(random_value(rng, schema, schema)) for _ in range(20)):
            satisfiable, met = satisfiable + 1, met + drawn.valid
    assert met >= 0.98 * satisfiable > 100


def test_real_schemas_are_met():
    samplers = [Sampler(row["schema"]) for row in json_lines("schemas.jsonl")[::10]]
    drawn = [sampler.sample().valid for sampler in samplers if sampler.validator]
    assert sum(drawn) >= 0.95 * len(drawn) > 150


@pytest.mark.parametrize(
    "rule",
    [
        {"type": "string", "pattern": r"^[A-Z]{2}-\d{4}$"},
        {"type": "string", "minLength": 200},
        {"type": "number", "exclusiveMinimum": 0.001, "exclusiveMaximum": 0.002},
        {"type": "integer", "minimum": 1000, "multipleOf": 7},
        {"type": "array", "items": {"type": "integer"}, "minItems": 30, "uniqueItems": True},
        {"type": "object", "minProperties": 3, "propertyNames": {"pattern": "^x"}},
        *({"type": "string", "format": name} for name in ("date", "date-time", "time", "email", "uuid", "uri", "ipv6")),
    ],
)
def test_narrow_rules_are_met_under_any_seed(rule):
    assert all(Sampler(rule).sample(seed).valid for seed in range(10))


@pytest.mark.parametrize(
    ("prompt", "schema", "answer"),
    [
        (
            "John Smith, 42, is a dentist from Boston. Email: js@example.org",
            record(email="string", city="string", job="string", age="integer", name="string"),
            {"email": "js@example.org", "city": "Boston", "job": "dentist", "age": 42, "name": "John Smith"},
        ),
        (
            "2 keyboards at $49.50 and 1 monitor at $200",
            record(items={"items": record(quantity="integer", price="number")}, total="number"),
            {"items": [{"quantity": 2, "price": 49.5}, {"quantity": 1, "price": 200}], "total": 299},
        ),
        (
            "Fly from Lyon to Kyoto on 3 March 2027, in business and not economy.",
            record(destination="string", origin="string", date="string", seat={"enum": ["economy", "business"]}),
            {"destination": "Kyoto", "origin": "Lyon", "date": "2027-03-03", "seat": "business"},
        ),
        ("My zip is 94110.", record(zip="string"), {"zip": "94110"}),
    ],
)
def test_values_come_from_the_prompt(prompt, schema, answer):
    assert Sampler(schema).sample(0, Clues.of(prompt)).value == answer


def test_a_value_in_the_prompt_gives_way_to_the_schema():
    schema = record(age={"type": "integer", "maximum": 30})
    assert Sampler(schema).sample(0, Clues.of("Ada is 36 years old.")).value["age"] <= 30
