from hypothesis import given
from hypothesis import strategies as st

from schemalab.text import jsontext
from schemalab.text.jsondiff import json_stretches

WORDS = st.sampled_from(["a", "oneOf", "anyOf", "{", 'b": ['])
VALUES = st.recursive(WORDS | st.none(), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner))


def lines(value):
    return jsontext.pretty(value).split("\n")


def changes(before, after):
    old, new = lines(before), lines(after)
    changed = (stretch for stretch in json_stretches(old, new) if not stretch.is_same)
    return [
        tuple("".join(text[at].strip() for at in side) for text, side in ((old, each.old), (new, each.new)))
        for each in changed
    ]


@given(VALUES, VALUES, st.integers(1, 40))
def test_every_line_comes_once_and_only_equal_lines_are_the_same(before, after, cut):
    old, new = lines(before)[:cut], lines(after)[:cut]
    found = list(json_stretches(old, new))
    assert [old[at] for stretch in found for at in stretch.old] == old
    assert [new[at] for stretch in found for at in stretch.new] == new
    for stretch in (each for each in found if each.is_same):
        assert [old[at].strip(" ,") for at in stretch.old] == [new[at].strip(" ,") for at in stretch.new]


def test_a_definition_is_not_paired_with_the_object_that_now_stands_where_it_did():
    cat = {"type": "object", "properties": {"name": {"type": "string"}}}
    written = {"$defs": {"Cat": cat}, "type": "object", "properties": {"pet": {"$ref": "#/$defs/Cat"}}}
    assert changes(written, {"type": "object", "properties": {"pet": cat}}) == [
        ('"$defs": {"Cat": {"type": "object","properties": {"name": {"type": "string"}}}},', ""),
        ('"$ref": "#/$defs/Cat"', '"type": "object","properties": {"name": {"type": "string"}}'),
    ]


def test_a_renamed_union_keeps_its_branches_and_a_list_its_other_members():
    assert changes({"oneOf": [{"a": 1}, {"b": 2}]}, {"anyOf": [{"a": 1}, {"b": 3}]}) == [
        ('"oneOf": [', '"anyOf": ['),
        ('"b": 2', '"b": 3'),
    ]
    assert changes([{"a": 1}], [{"new": 0}, {"a": 1}]) == [("", '{"new": 0},')]
