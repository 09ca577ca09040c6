import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab.schema.outline import MAX_ROWS, outline
from schemalab.text import pointer


def brief(schema):
    return [(row.field, row.type, row.required, row.constraints) for row in outline(schema)]


def test_fields_are_listed_through_references_with_their_rules():
    line = {"properties": {"price": {"type": "number", "exclusiveMinimum": 0}}, "required": ["price"]}
    schema = {
        "type": "object",
        "properties": {
            "lines": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/Line"}},
            "a.b": {"anyOf": [{"enum": ["x", "y"]}, {"type": "null"}], "description": "Kind"},
            "pattern": {"additionalProperties": {"type": "string", "pattern": "^a"}, "type": "object"},
            "far": {"$ref": "https://example.invalid/a"},
        },
        "required": ["lines"],
        "additionalProperties": False,
        "$defs": {"Line": line},
    }
    assert brief(schema) == [
        ("(root)", "object", None, "no other keys"),
        ("lines", "array", True, "items ≥ 1"),
        ("lines[]", "object", None, ""),
        ("lines[].price", "number", True, "> 0"),
        ('["a.b"]', "string | null", False, 'one of "x", "y"'),
        ("pattern", "object", False, ""),
        ("pattern.*", "string", None, "pattern ^a"),
        ("far", "any", False, '"https://example.invalid/a" is not in this schema'),
    ]
    rows = outline(schema)
    assert (rows[3].pointer, rows[4].description) == ("/$defs/Line/properties/price", "Kind")


def test_all_of_is_merged_and_alternatives_are_numbered():
    either = {"oneOf": [{"type": "string"}, {"properties": {"b": False}}]}
    assert brief({"allOf": [{"properties": {"a": either}}, {"required": ["a"]}]})[1:] == [
        ("a", "string | object", True, ""),
        ("a (option 1)", "string", None, ""),
        ("a (option 2)", "object", None, ""),
        ("a (option 2).b", "never", False, ""),
    ]


def test_recursion_is_cut():
    tree = {"properties": {"children": {"type": "array", "items": {"$ref": "#"}}}}
    assert brief(tree)[-1] == ("children[]", "object", None, "recursive: like (root)")
    assert len(outline({"$ref": "#"})) == 1


@pytest.mark.parametrize("holder", [lambda r: {"properties": {"a": r, "b": r}}, lambda r: {"anyOf": [r, r]}])
def test_a_schema_that_doubles_at_each_level_is_bounded(holder):
    definitions = {str(n): holder({"$ref": f"#/$defs/{n + 1}"}) for n in range(60)}
    rows = outline({"$ref": "#/$defs/0", "$defs": definitions})
    assert len(rows) == MAX_ROWS + 1
    assert "first 2,000" in rows[-1].constraints


KEYS = st.sampled_from(["properties", "items", "anyOf", "allOf", "$ref", "type", "required", "enum", "minimum", "a/~"])
ANYTHING = st.recursive(
    st.sampled_from([None, True, False, 1, "#", "#/items", "null"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(ANYTHING)
def test_any_value_has_an_outline_whose_pointers_exist(schema):
    rows = outline(schema)
    assert pointer.lookup(schema, rows[0].pointer) is schema
    assert all(isinstance(pointer.lookup(schema, row.pointer), dict | bool) for row in rows[1:])
