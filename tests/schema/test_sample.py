from random import Random

import jsonschema
import pytest

from schemalab.schema.sample import Sampler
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


def test_a_text_is_named_after_its_field_in_any_language():
    value = Sampler(record(città="string", 名前="string")).sample().value
    assert [text.split()[0] for text in value.values()] == ["città", "名前"]
