"""A violation is blamed on the loss that let it through, and on no other."""

import pytest

from schemalab.doctor.predict import predicted
from schemalab.schema.validation import Validator
from tests.doctor.asking import findings


def pet(kind, **fields):
    return {"type": "object", "properties": {"kind": {"const": kind}, **fields}, "required": ["kind", *fields]}


PETS = {"oneOf": [pet("cat", lives={"type": "integer", "multipleOf": 3}), pet("dog", barks={"type": "boolean"})]}


@pytest.mark.parametrize(
    ("value", "blamed"),
    [
        ({"kind": "bird", "lives": 9}, ["/oneOf/0/properties/kind/const"]),
        ({"kind": "bird", "barks": True}, ["/oneOf/1/properties/kind/const"]),
        ({"kind": "cat", "barks": True}, ["/oneOf/1/properties/kind/const"]),
        ({"kind": "cat", "lives": 7}, ["/oneOf/0/properties/lives/multipleOf"]),
        ({"kind": "cat", "lives": "many"}, []),
        ({"kind": "bird"}, []),
    ],
)
def test_in_a_discriminated_union(value, blamed):
    found = predicted(findings(PETS, "shannon"), PETS, value, Validator(PETS).problems(value))
    assert [finding.pointer for finding in found.values()] == blamed


def test_one_of_is_blamed_where_two_branches_fit():
    schema = {"oneOf": [{"type": "integer"}, {"type": "number"}]}
    [finding] = predicted(findings(schema, "shannon"), schema, 1, Validator(schema).problems(1)).values()
    assert finding.pointer == "/oneOf"
