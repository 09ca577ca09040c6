import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab.text import jsontext
from schemalab.text.linediff import stretches

LINES = st.lists(st.sampled_from(["{", "}", "},", "[", "]", '"a": {', '  "a": 1,', '"a": 1', "", "x"]), max_size=30)


def changes(before, after):
    old, new = (jsontext.pretty(value).split("\n") for value in (before, after))
    changed = [stretch for stretch in stretches(old, new) if not stretch.is_same]
    return [old[at] for each in changed for at in each.old], [new[at] for each in changed for at in each.new]


@given(LINES, LINES)
def test_every_line_comes_once_and_only_equal_lines_are_the_same(old, new):
    found = list(stretches(old, new))
    assert [old[at] for stretch in found for at in stretch.old] == old
    assert [new[at] for stretch in found for at in stretch.new] == new
    for stretch in found:
        if stretch.is_same:
            assert [old[at].strip(" ,") for at in stretch.old] == [new[at].strip(" ,") for at in stretch.new]


def test_a_last_comma_and_indentation_are_no_change():
    assert changes({"a": 1, "b": 2}, {"a": 1}) == (['  "b": 2'], [])
    assert changes({"a": 1}, [{"a": 1}]) == ([], ["[", "]"])


@pytest.mark.parametrize("names", ["ab", "ba", "b"])
def test_a_removed_object_takes_its_own_bracket(names):
    before = {name: {name * 2: 1} for name in names}
    removed, added = changes({"z": 0} | before, {"z": 0} | {name: before[name] for name in names if name != "b"})
    assert ([line.rstrip(",") for line in removed], added) == (['  "b": {', '    "bb": 1', "  }"], [])
