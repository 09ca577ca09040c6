import pytest

from schemalab import limits
from schemalab.compare.case_table import read_case_table
from schemalab.conversation.tools import Tool
from schemalab.text.document import DocumentError, decode_text

SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string"},
        "code": {"type": "string"},
        "age": {"type": "integer"},
        "price": {"anyOf": [{"type": "number"}, {"type": "null"}]},
        "is_member": {"type": "boolean"},
        "born": {"type": "string", "format": "date"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "address": {"$ref": "#/$defs/address"},
        "lines": {"type": "array", "items": {"properties": {"sku": {"type": "string"}}}},
        "answer": {"type": "string"},
    },
    "$defs": {"address": {"properties": {"zip": {"type": "string"}}}},
}
TOOLS = [Tool("get_weather", parameters={"properties": {"zip": {"type": "string"}, "days": {"type": "integer"}}})]
ADA = {"code": "007", "age": 36, "price": 1.5, "is_member": True, "address": {"zip": "01234"}}
CLEAN = 'prompt,code,age,price,is_member,address.zip\n"Ada, 36\nof Zürich",007,36,1.5,true,01234\nBo,,,,,\n'


def cases(text, schema=SCHEMA):
    return [(row.prompt, row.expect) for row in read_case_table(text, schema).rows]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        f"```csv\n{CLEAN}Total,,36,1.5,,\n```\n".encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("utf-16"),
        "sep=;\nInput;Code;Age;Price;Is Member;Address.ZIP\n"
        '"Ada, 36\nof Zürich";007;36;1,5;WAHR;01234\n;;;\nBo\n'.encode(),
        "Questions\n\n Question \texpected.code\tExpected age\texpected_price\tisMember\taddress/zip\t\n"
        '"Ada, 36\nof Zürich"\t007\t36.0\t1.50\tTRUE\t01234\t\n\nBo\n'.encode(),
        'input,ideal\n"Ada, 36\nof Zürich","{""code"": ""007"", ""age"": 36, ""price"": 1.5, ""is_member"": true, '
        '""address"": {""zip"": ""01234""}}"\nBo,\n'.encode(),
        '# exported\n{"Prompt": "Ada, 36\\nof Zürich", "code": "007", "age": "36", "price": 1.5, "is_member": true, '
        '"address.zip": "01234"}\r\n\r\n{"question": "Bo", "expected": null}'.encode("utf-8-sig"),
        f'[{{"input": "Ada, 36\\nof Zürich", "output": {ADA}}},\n{{"input": "Bo"}}]'.encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    assert cases(decode_text(saved)) == [("Ada, 36\nof Zürich", ADA), ("Bo", None)]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("price", "null", {"price": None}),
        ("price", "1.234,5", {"price": 1234.5}),
        ("price", "−1 234,5", {"price": -1234.5}),
        ("price;age", "1,5;1.000", {"price": 1.5, "age": 1000}),
        ("age", "1.234", {"age": 1234}),
        ("name", "null", {"name": "null"}),
        ("name", "{Ada}", {"name": "{Ada}"}),
        ("name", "{$contains: Ada}", {"name": {"$contains": "Ada"}}),
        ("born", "2024-02-01 00:00:00", {"born": "2024-02-01"}),
        ("born", "31/12/2024", {"born": "2024-12-31"}),
        ("expected", '{"age": "36", "code": "007"}', {"age": 36, "code": "007"}),
        ("tags", "['a', 'b']", {"tags": ["a", "b"]}),
        ("lines[1].sku;lines.0.sku", "02;01", {"lines": [{"sku": "01"}, {"sku": "02"}]}),
        ("lines[1].sku", "02", {"lines": [{"$absent": False}, {"sku": "02"}]}),
        ("answer", "4", {"answer": "4"}),
        ("answer", '{"answer": "4", "age": 1}', {"answer": "4", "age": 1}),
        ("age;expected", '36;{"name": "Ada"}', {"name": "Ada", "age": 36}),
        ("expected.other", "5", {"other": 5}),
    ],
)
def test_the_schema_gives_a_cell_its_type(header, cells, expected):
    assert cases(f"prompt;{header}\nAda;{cells}") == [("Ada", expected)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: there is nothing here"),
        ("who,age\nAda,36", "line 1: no column holds the prompts"),
        ("prompt,age\n", "the table has no cases"),
        ("prompt,age,age\nAda,1,2", "line 1: two columns are named 'age'"),
        ("prompt,age\nAda, who is,36", "line 2: there are 3 cells, but the header has 2"),
        ('prompt,age\nAda,36\n"Bo,7\nCy,8', "line 3: a quote in this row is never closed"),
        ('prompt,age\n"A\nda",36\nBo,seven', 'line 4: in row 3, column `age`: "seven" is not a whole number'),
        ("prompt,age\nAda,36.5", "36.5 is not a whole number"),
        ("prompt,age\n,36", "line 2: the prompt is empty"),
        ("prompt;price\nAda;1,234", "line 2: column `price`: 1,234 may mean 1234 or 1.234"),
        ("prompt,born\nAda,01/02/2024", "may mean 2024-01-02 or 2024-02-01"),
        ("prompt,tags\nAda,a b", "is not a JSON list"),
        ('prompt,expected\nAda,"{""age"": }"', "column `expected`: its JSON cannot be read"),
        ('prompt;age;expected\nAda;36;{"age": 37}', "another column says otherwise of age"),
        ('{"prompt": "Ada"}\n{"prompt": "Bo"\n', "line 2: .* one whole JSON object"),
        ('{"prompt": "Ada"}\n{"who": "Bo"}\n', "line 2: no column holds the prompts"),
        ("prompt" + ",x" * 1000, "more columns than the limit"),
        ("prompt\n" + "Ada\n" * 501, f"line 502: .* limit of {limits.BATCH_REQUESTS} cases"),
    ],
)
def test_a_fault_names_its_line_and_cause(text, message):
    with pytest.raises(DocumentError, match=message):
        read_case_table(text, SCHEMA)


def test_a_column_that_is_not_used_is_named():
    table = read_case_table("id,prompt,agee,files\nfirst,Ada,36,a.png; b.pdf", SCHEMA)
    assert [(row.name, row.expect, row.attach) for row in table.rows] == [("first", None, ["a.png", "b.pdf"])]
    assert "agee" in table.notes[0]


def test_a_single_column_keeps_its_commas_and_semicolons():
    assert cases("Prompt\nAda, 36\nBo") == [("Ada, 36", None), ("Bo", None)]
    assert cases('Prompt\n"Ada, 36"\nBo; 7') == [("Ada, 36", None), ("Bo; 7", None)]


def test_a_bare_value_is_the_one_field_of_its_schema():
    schema = {"properties": {"mood": {"enum": ["1", "2"]}}}
    assert cases("text,label\nGood,1", schema) == [("Good", {"mood": "1"})]


def test_chat_messages_give_the_prompt_and_the_answer():
    turns = [("system", "Extract."), ("user", "Ada is 36."), ("assistant", '{"age": 36}')]
    table = read_case_table(str({"messages": [{"role": role, "content": text} for role, text in turns]}), SCHEMA)
    assert [(row.prompt, row.expect) for row in table.rows] == [("Ada is 36.", {"age": 36})]
    assert "only the last from the user" in table.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "prompt,tool,zip,days\nRain?,get_weather,01234,2\nHi,none,,",
        'prompt;Expected tool;Arguments\nRain?;get_weather;{"zip": "01234", "days": 2}\nHi;[]',
        'prompt;expected\nRain?;[{name: get_weather, arguments: {zip: "01234", days: 2}}]\nHi;none',
        '{"prompt": "Rain?", "tool_calls": [{"id": "1", "type": "function", "function": {"name": "get_weather", '
        '"arguments": "{\\"zip\\": \\"01234\\", \\"days\\": 2}"}}]}\n{"prompt": "Hi", "tool_calls": []}',
    ],
)
def test_expected_calls(text):
    call = {"name": "get_weather", "arguments": {"zip": "01234", "days": 2}}
    assert [(row.calls, row.expect) for row in read_case_table(text, tools=TOOLS).rows] == [([call], None), ([], None)]
