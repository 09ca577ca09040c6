import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab.compare.cases import Case
from schemalab.compare.expectations import ExpectationError, call_mismatches, field_mismatches, literally
from schemalab.compare.expectations.fields import fits
from schemalab.compare.expectations.pairing import pair_in_any_order
from schemalab.conversation.task import Output, Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call
from schemalab.schema.worktime import TooCostlyError

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "$near", "$$b", "$", "$absent"]), inner),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (36, [36, 36.0], ["36", 36.1, None, [36]]),
        (1, [1], [True]),
        (True, [True], [1, "true"]),
        (None, [None], [0, False, ""]),
        ("Ada", ["Ada"], ["ada", "Ada "]),
        (2**53 + 1, [2**53 + 1], [float(2**53)]),
        ({"a": {"b": 1}}, [{"a": {"b": 1, "c": 2}, "d": 3}], [{"a": {}}, {"a": None}, {}, []]),
        ({"a": None}, [{"a": None}], [{}]),
        ({}, [{}, {"a": 1}], [[], None]),
        ([1, 2], [[1, 2.0]], [[2, 1], [1], [1, 2, 3], [True, 2]]),
        ([], [[]], [[1], {}, None]),
        ([{"a": 1}], [[{"a": 1, "b": 2}]], [[{"b": 2}]]),
        ({"$near": 1, "$within": 0.1}, [1.1, 0.9, 1], [1.11, True, "1"]),
        ({"$near": -200, "$within": "5%"}, [-210, -190], [-211, 200]),
        ({"$pattern": r"^\d{3}$"}, ["007"], ["0077", "007\n", 700, None]),
        ({"$contains": "Love"}, ["Ada Lovelace", ["Love", "x"]], ["love", ["Lovelace"], {"Love": 1}]),
        ({"$contains": 2024}, ["in 2024", [2024]], ["in 2025", ["2024"], 2024]),
        ({"$contains": ["a", "a"]}, [["a", "b", "a"], "cat"], [["a", "b"]]),
        ({"$contains": {"id": 1}}, [[{"id": 2}, {"id": 1, "x": 0}]], [[{"id": True}], "id"]),
        ({"$any_order": [1, 1, 2]}, [[2, 1, 1]], [[1, 2, 2], [1, 2], [1, 1, 2, 3]]),
        ({"$any_order": [{"$pattern": "a"}, "ab"]}, [["ab", "ac"]], [["ab", "b"]]),
        ({"$in_order": [1, 2]}, [[0, 1, 5, 2]], [[2, 1]]),
        ({"$equals": {"$near": 1}}, [{"$near": 1.0}], [{"$near": 1, "b": 2}, {"$near": True}, 1]),
        ({"a": {"$absent": True}}, [{}], [{"a": None}]),
        ({"a": {"$absent": False}}, [{"a": None}], [{}]),
        ({"$$pattern": "x", "pattern": "y"}, [{"$pattern": "x", "pattern": "y"}], ["x"]),
    ],
)
def test_what_meets_an_expectation(expected, right, wrong):
    Case("", expect=expected).check_spelling()
    assert [got for got in (*right, *wrong) if not list(field_mismatches(expected, got))] == right


def test_a_mismatch_names_its_field_and_tells_missing_from_null():
    found = list(
        field_mismatches({"lines": [{"n": 1}, {"n": 2}], "a": 1, "b": 1}, {"lines": [{"n": 1}, {}], "a": None})
    )
    assert list(map(str, found)) == [
        "lines[1].n: expected 2, got nothing",
        "a: expected 1, got null",
        "b: expected 1, got nothing",
    ]
    assert [each.as_json()["missing"] for each in found] == [True, False, True]


def test_long_values_are_shown_where_they_differ():
    [mismatch] = field_mismatches("a" * 900 + "X" + "z" * 900, "a" * 900 + "Y")
    assert mismatch.texts(8) == ("…aaXzzzzz…", '…aaY"')


@given(JSON)
def test_any_answer_meets_itself_whatever_its_fields_are_named(value):
    Case("", expect=literally(value)).check_spelling()
    assert not list(field_mismatches(literally(value), value))


@given(st.lists(st.sets(st.integers(0, 4)), max_size=5))
def test_pairing_finds_as_many_as_trying_every_order(wanted):
    loose = [{"$contains": options} for options in wanted]
    pairs = pair_in_any_order(loose, range(5), lambda item, other: other in item["$contains"])
    assert all(partner in wanted[index] for index, partner in pairs.items())
    most = max(sum(map(set.__contains__, wanted, order)) for order in permutations(range(5)))
    assert len(set(pairs.values())) == len(pairs) == most


@given(st.lists(JSON, max_size=5), st.randoms())
def test_any_list_meets_itself_in_any_order(items, random):
    assert not list(field_mismatches({"$any_order": literally(items)}, random.sample(items, len(items))))


@pytest.mark.parametrize("kinds", [1000, 1])
@pytest.mark.parametrize("strays", [0, 1])
def test_a_long_list_in_any_order_takes_a_comparison_for_each_item(kinds, strays):
    wanted, asked = [{"sku": {"$pattern": "x"}, "tags": [n % kinds]} for n in range(1000)], []
    got = [{"sku": "x", "tags": [n % kinds if n >= strays else -1]} for n in reversed(range(1000))]
    pairs = pair_in_any_order(wanted, got, lambda item, other: not asked.append(item))
    assert len(pairs) == 1000 - strays
    assert len(asked) <= 2000


@pytest.mark.parametrize("matcher", [lambda n: {"$near": n, "$within": 0.1}, lambda n: {"$equals": n + 0.1}])
def test_near_and_exact_matchers_in_any_order_take_a_comparison_each(matcher):
    wanted, got, asked = [{"price": matcher(n)} for n in range(300)], [{"price": n + 0.1} for n in range(300)], []
    pairs = pair_in_any_order(wanted, got[::-1], lambda item, other: not asked.append(item))
    assert (pairs, len(asked)) == ({n: 299 - n for n in range(300)}, 300)


@given(JSON, st.integers(-20, 20), st.integers(-20, 20), st.sampled_from([0, 0.1, 0.3, "50%"]))
def test_an_item_in_any_order_matches_as_it_does_alone(value, centre, tenths, within):
    for item in ({"$near": centre / 10, "$within": within}, {"$equals": value}):
        for other in (value, tenths / 10, True):
            assert any(field_mismatches({"$any_order": [item]}, [other])) == any(field_mismatches(item, other))


PARIS, ROME, TIME = ("weather", {"city": "Paris", "days": 1}), ("weather", {"city": "Rome"}), ("time", {})
IN_PARIS, IN_ROME = ({"name": "weather", "arguments": {"city": city}} for city in ("Paris", "Rome"))


@pytest.mark.parametrize(
    ("expected", "made", "fields"),
    [
        ([], [], []),
        ([], [TIME], ["(calls)"]),
        (["time"], [], ["(calls)"]),
        ("time", [TIME], []),
        ([IN_PARIS], [PARIS], []),
        ([IN_PARIS], [ROME], ["weather().city"]),
        ([IN_PARIS], [PARIS, PARIS], ["(calls)"]),
        ([IN_PARIS, "time"], [TIME, PARIS], ["(calls)"]),
        ([IN_PARIS, IN_ROME], [ROME, PARIS], ["weather().city"] * 2),
        ({"$any_order": ["weather", IN_PARIS]}, [PARIS, ROME], []),
        ({"$any_order": [IN_ROME, IN_PARIS]}, [PARIS, PARIS], ["weather().city"]),
        ({"$any_order": [IN_PARIS]}, [PARIS, TIME], ["(calls)"]),
        ({"$contains": IN_PARIS}, [TIME, ROME, PARIS], []),
        ({"$in_order": [IN_PARIS, "time"]}, [ROME, PARIS, ROME, TIME], []),
        ({"$in_order": [IN_PARIS, "time"]}, [TIME, PARIS], ["(calls)"]),
        ([IN_PARIS], [("weather", "Paris")], ["weather()"]),
    ],
)
def test_expected_calls(expected, made, fields):
    Case("", calls=expected).check_spelling()
    calls = [Call("id", name, json.dumps(arguments)) for name, arguments in made]
    assert [mismatch.field for mismatch in call_mismatches(expected, calls)] == fields


def fields(**properties):
    return {"type": "object", "properties": properties}


SCHEMA = fields(
    zip={"type": "string"},
    size={"enum": ["small", "large"]},
    pet={"anyOf": [{"$ref": "#/$defs/Cat"}, fields(barks={"type": "boolean"}), {"type": "null"}]},
    lines={"type": "array", "items": {"allOf": [fields(sku={"type": "string"}), fields(n={"type": "integer"})]}},
    counts={"type": "object", "additionalProperties": {"type": "integer"}},
    anything={},
    parent={"$ref": "#"},
) | {"$defs": {"Cat": fields(lives={"type": "integer"})}}
TASK = Task((), Output("json_schema", SCHEMA), (Tool("weather", "", fields(city={"type": "string"})),))


@pytest.mark.parametrize(
    "expect",
    [
        {"pet": {"lives": 9.0}, "size": {"$pattern": "^s"}},
        {"pet": {"barks": True}},
        {"pet": None},
        {"lines": {"$contains": {"sku": "a", "n": 1}}},
        {"counts": {"apples": 1}, "anything": {"at": ["all"]}},
        {"parent": {"parent": {"zip": "007"}}},
        {"password": {"$absent": True}},
    ],
)
def test_what_a_valid_answer_can_have_is_accepted(expect):
    assert Case("", expect=expect).check(TASK) is None


@pytest.mark.parametrize(
    ("case", "pointer", "words"),
    [
        ({"expect": {"Zip": "1"}}, "/expect/Zip", "Did you mean `zip`"),
        ({"expect": {"zip": 7}}, "/expect/zip", "Put text in quotes"),
        ({"expect": {"zip": None}}, "/expect/zip", "only string"),
        ({"expect": {"size": "medium"}}, "/expect/size", 'only "small", "large"'),
        ({"expect": {"pet": {"live": 9}}}, "/expect/pet/live", "`lives`"),
        ({"expect": {"lines": {"$any_order": [{"skew": "a"}]}}}, "/expect/lines/$any_order/0/skew", "no field"),
        ({"expect": {"lines": [{"n": "1"}]}}, "/expect/lines/0/n", "only integer"),
        ({"expect": {"zip": {"$near": 1, "$within": 1}}}, "/expect/zip", "only string"),
        ({"expect": {"zip": {"$patern": "a"}}}, "/expect/zip/$patern", "`$pattern`"),
        ({"expect": {"zip": {"$pattern": "("}}}, "/expect/zip/$pattern", "not a regular expression"),
        ({"expect": {"zip": {"$near": 1}}}, "/expect/zip/$near", "`$within`"),
        ({"expect": {"zip": {"$contains": ""}}}, "/expect/zip/$contains", "every answer"),
        ({"expect": {"pet": {"$absent": False, "lives": 9}}}, "/expect/pet/lives", "stands alone"),
        ({"calls": ["wether"]}, "/calls/0", "`weather`"),
        ({"calls": "none"}, "/calls", "write []"),
        ({"calls": [{"name": "weather", "arguments": "{}"}]}, "/calls/0/arguments", "no quotes"),
        ({"calls": [{"name": "weather", "args": {}}]}, "/calls/0/args", "arguments"),
        ({"calls": [{"name": "weather", "arguments": {"town": "a"}}]}, "/calls/0/arguments/town", "city"),
    ],
)
def test_what_no_answer_can_meet_is_refused_with_its_place(case, pointer, words):
    with pytest.raises(ExpectationError) as caught:
        Case("", **case).check(TASK)
    assert caught.value.pointer == pointer
    assert words in str(caught.value)


def test_a_pattern_that_gives_up_finds_no_mismatch():
    with pytest.raises(TooCostlyError):
        fits({"$pattern": r"^(?:(a*)*\1c|a+)$"}, "a" * 3000)
