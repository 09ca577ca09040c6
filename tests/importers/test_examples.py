import pytest

from schemalab.importers.examples import read_examples
from schemalab.importers.inference import schema_from_examples
from schemalab.text.document import DocumentError


def schema_of(text):
    return schema_from_examples([document.value for document in read_examples(text)]).schema


@pytest.mark.parametrize(
    "text",
    [
        '{"b": 1, "a": "x\u2028"}\n{"b": 2.5}',
        '\ufeff{"b": 1, "a": "x"}\r\n\r\n{"b": 2.5}\r\n',
        '```jsonl\n{"b": 1, "a": "x"}\n{"b": 2.5}\n```',
        '{\n  "b": 1,\n  "a": "x"\n}\n{\n  "b": 2.5\n}',
        "  {'b': 1, 'a': 'x'},\n  {'b': 2.5},",
    ],
)
def test_several_examples_are_merged(text):
    schema = schema_of(text)
    properties = {"b": {"type": "number"}, "a": {"type": "string"}}
    assert schema == {"type": "object", "properties": properties, "required": ["b"]}
    assert list(schema["properties"]) == ["b", "a"]


def test_one_array_is_one_example():
    assert schema_of("[\n1,\n2\n]") == {"type": "array", "items": {"type": "integer"}}


@pytest.mark.parametrize(
    ("text", "line"),
    [('{"a": 1}\n\n{"a": 2}\n{"a" 3}', 4), ('{\n"a": 1\n"b": 2}', 3), ("", 1), ("{}\n" * 700_000, 1)],
    ids=["lines", "one", "empty", "large"],
)
def test_a_fault_has_its_line(text, line):
    with pytest.raises(DocumentError) as raised:
        schema_of(text)
    assert raised.value.line == line
