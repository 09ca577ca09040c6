import io
import json
import pprint
import re

from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from schemalab.text import pointer
from schemalab.text.document import DocumentError, parse
from schemalab.text.document.scan import scan_places

texts = st.text(alphabet="ab \"'\\/~{}[],:#*`\n\u2028é😀", max_size=6)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
)
objects = st.dictionaries(texts, values, max_size=4)


def laid_out(value, rng, gaps):
    """JSON with random gaps between its tokens, and the line where each pointer was put."""
    pieces, lines = [], {}

    def put(text, place=None):
        pieces.append(rng.choice(gaps))
        if place is not None:
            lines.setdefault(place, 1 + "".join(pieces).count("\n"))
        pieces.append(text)

    def write(member, place):
        if not isinstance(member, dict | list):
            return put(json.dumps(member, ensure_ascii=False), place)
        is_object = isinstance(member, dict)
        put("{" if is_object else "[", place)
        for index, key in enumerate(member if is_object else range(len(member))):
            put("," if index else "")
            if is_object:
                put(json.dumps(key), pointer.child(place, key))
                put(":")
            write(member[key], pointer.child(place, key))
        return put("}" if is_object else "]")

    write(value, "")
    return "".join(pieces), lines


@given(objects, st.randoms(use_true_random=True), st.booleans())
def test_every_pointer_has_the_line_where_it_was_written(value, rng, with_comments):
    gaps = ["", "", " ", "\t", "\n", "\n \n\n", *(['// {"a": [\n', "/* ',\n*/"] if with_comments else [])]
    text, lines = laid_out(value, rng, gaps)
    document = parse(text)
    assert document.value == value
    assert {place: document.line(place) for place in lines} == lines == scan_places(text).lines


@given(objects)
def test_every_syntax_gives_the_same_value(value):
    as_yaml = io.StringIO()
    YAML().dump({"key": value}, as_yaml)
    pretty = json.dumps(value, indent=2)
    forms = [
        f"\ufeff```json\n{pretty}\n```".replace("\n", "\r\n"),
        re.sub(r"\n( *[}\]])", r",\n\1", pretty),
        pprint.pformat(value, sort_dicts=False, width=10_000),
    ]
    assert [json.dumps(parse(form).value) for form in forms] == [json.dumps(value)] * len(forms)
    assert parse(as_yaml.getvalue()).value == YAML(typ="safe", pure=True).load(as_yaml.getvalue())


FRAGMENTS = [*"{}[]:,\"'\\\n\t #-&*!|(=", "a: ", "- ", "```", "//", "/*", "1e9", "True", "\\u", "\ud800", "\0", "<<"]


@given(objects, st.randoms(use_true_random=True))
def test_damaged_text_is_read_or_refused_with_a_line(value, rng):
    for text in [json.dumps(value, indent=1), repr(value), f"a:\n  - {json.dumps(value)}\nb: &x {{c: 1}}\nd: *x"] * 5:
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(FRAGMENTS) + text[at + rng.randint(0, 2) :]
        try:
            document = parse(text)
            json.dumps(document.value, allow_nan=False, ensure_ascii=False).encode()
            line = document.line("/a")
        except DocumentError as error:
            line = error.line
        assert 1 <= line <= len(re.findall("[\n\u2028]", text)) + 2
