import json

import pytest

import schemalab
from tests.doctor.asking import STRING, closed, fixed, record

COUNTS = {"type": "object", "additionalProperties": {"type": "integer"}}


def pairs(*keys):
    return [{"key": key, "value": 1} for key in keys]


@pytest.mark.parametrize(
    ("schema", "answer", "place"),
    [
        (closed(m=COUNTS), {"m": pairs("a", "b", "a")}, "/m"),
        (COUNTS | record(b=STRING), {"b": None, "additional_properties": pairs("a", "a")}, "/additional_properties"),
        (COUNTS | record(a=STRING), {"a": "x", "additional_properties": pairs("a")}, ""),
    ],
)
def test_a_key_given_twice_is_a_problem_and_no_pair_is_dropped(schema, answer, place):
    result = fixed(schema, "openai")
    restored = result.map_back(answer)
    assert [(each.pointer, each.message) for each in restored.problems] == [
        (place, 'The key "a" is given more than once')
    ]
    assert not schemalab.validate(schema, json.dumps(result.restore(answer))).valid
    assert str(restored.value).count("'a'") == 2


def test_restore_raises_where_the_original_would_pass_the_pairs():
    repair = schemalab.fix(closed(m={"additionalProperties": {"type": "integer"}}), "openai")
    assert repair.restore({"m": pairs("a", "b")}) == {"m": {"a": 1, "b": 1}}
    with pytest.raises(schemalab.SchemaLabError, match="more than once"):
        repair.restore({"m": pairs("a", "a")})


@pytest.mark.parametrize(("field", "widens"), [({"type": "object"}, True), (COUNTS, True), ({}, False)])
def test_a_new_shape_that_enforces_less_is_said_to_widen(field, widens):
    meanings = {each.meaning for each in fixed(closed(a=field), "openai").fixes}
    assert meanings == ({"reshapes", "widens"} if widens else {"reshapes"})


def test_the_fixes_of_several_targets_map_back_as_one():
    tools = [{"name": "a b", "strict": True, "parameters": record(**{"x y": COUNTS, "z": STRING})}]
    repair = schemalab.fix(tools, ["openai", "anthropic"])
    assert {each.rule.partition(".")[0] for each in repair.fixes} == {"openai", "anthropic"}
    assert repair.restore({"x_y": pairs("k"), "z": None}, repair.schema[0]["name"]) == {"x y": {"k": 1}}
