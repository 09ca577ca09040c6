"""What is wrong whoever the provider is, and Shannon's settings."""

import pytest

from schemalab.conversation.task import Output, Settings, Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.doctor.body import diagnose_settings
from schemalab.doctor.diagnose import diagnose, group
from schemalab.doctor.finding import Measurement
from schemalab.doctor.grid import portability
from schemalab.doctor.predict import predicted
from schemalab.schema.validation import Validator
from schemalab.text.document import Document, parse
from tests.doctor.asking import STRING, closed, findings, found, loud, record, ref, target_of

A = "/properties/a"


@pytest.mark.parametrize(
    ("field", "rule", "effect", "place", "words"),
    [
        ({"type": "strng"}, "unknown-type", "rejected", "/type", 'did you mean "string"'),
        ({"type": ["int", "null"]}, "unknown-type", "rejected", "/type", 'did you mean "integer"'),
        ({"type": "Boolean"}, "unknown-type", "rejected", "/type", 'did you mean "boolean"'),
        ({"type": "any"}, "unknown-type", "rejected", "/type", "the types are"),
        ({"minimun": 1}, "misspelt-keyword", "ignored", "/minimun", "did you mean `minimum`"),
        ({"max_length": 1}, "misspelt-keyword", "ignored", "/max_length", "did you mean `maxLength`"),
        ({"requried": ["b"]}, "misspelt-keyword", "ignored", "/requried", "did you mean `required`"),
        ({"tpye": "string"}, "misspelt-keyword", "ignored", "/tpye", "did you mean `type`"),
        ({"desciption": "D"}, "misspelt-annotation", "note", "/desciption", "did you mean `description`"),
        ({"minimum": "1"}, "invalid-value", "rejected", "/minimum", "takes a number"),
        ({"minLength": -1}, "invalid-value", "rejected", "/minLength", "from 0 up"),
        ({"properties": {"b": "string"}}, "invalid-value", "rejected", "/properties/b", "a schema"),
        ({"required": True}, "boolean-required", "rejected", "/required", "list of names"),
        ({"pattern": "(a"}, "invalid-pattern", "rejected", "/pattern", "not a regular expression"),
        ({"patternProperties": {"*": {}}}, "invalid-pattern", "rejected", "/patternProperties/*", "not a regular"),
        (ref("Missing"), "dangling-ref", "rejected", "/$ref", "names nothing"),
        ({"$ref": "file:///a.json"}, "dangling-ref", "rejected", "/$ref", "nothing is fetched"),
        ({"$ref": "#/properties/a"}, "ref-loop", "ignored", "/$ref", "leads back to itself"),
        (record(name={}) | {"required": ["nmae"]}, "required-undeclared", "note", "/required/0", 'mean "name"'),
        (record() | {"required": ["b"]}, "required-undeclared", "note", "/required/0", "does not declare"),
        ({"type": "string", "minimum": 1}, "wrong-type-keyword", "note", "/minimum", "no effect"),
        ({"enum": []}, "unsatisfiable-part", "note", "/enum", "empty"),
        ({"type": ["null", "null"]}, "cannot-validate", "note", "/type", "cannot be checked"),
    ],
)
def test_a_slip_gets_one_finding(field, rule, effect, place, words):
    (finding,) = findings(record(a=field), "generic")
    assert (finding.rule, finding.effect, finding.pointer) == (rule, effect, A + place)
    assert words in finding.message


@pytest.mark.parametrize(
    "field",
    [
        {"x-minimun": 1, "propertyOrder": 1, "markdownDescription": "D"},
        record(minimun=STRING, type=STRING, required=STRING),
        {"default": {"type": "strng", "$ref": "#/nowhere"}, "enum": [{"minimun": 1}]},
        record(b=STRING) | {"anyOf": [{"required": ["b"]}]},
        {"type": "integer", "minimum": 1, "maximum": 1},
        {"type": ["string", "null"], "minLength": 2, "maxLength": 1},
        {"$anchor": "here", "items": {"$ref": "#here"}},
    ],
)
def test_what_only_looks_like_a_slip_gets_none(field):
    assert findings(record(a=field), "generic") == []


@pytest.mark.parametrize(
    ("field", "keyword"),
    [
        ({"type": "number", "minimum": 5, "maximum": 1}, "minimum"),
        ({"type": "integer", "exclusiveMinimum": 1, "exclusiveMaximum": 2}, "exclusiveMinimum"),
        ({"type": "array", "minItems": 3, "maxItems": 2}, "minItems"),
        ({"type": "integer", "enum": ["1"]}, "enum"),
        ({"allOf": [STRING, {"type": "integer"}]}, "allOf"),
        ({"not": {}}, "not"),
        (closed() | {"required": ["b"]}, "required"),
    ],
)
def test_a_contradiction_is_a_rejection_only_where_every_answer_meets_it(field, keyword):
    assert loud(closed(a=field), "generic") == {("unsatisfiable", "rejected", f"{A}/{keyword}")}
    assert ("unsatisfiable-part", "note", f"{A}/{keyword}") in found(record(a=field), "generic")


@pytest.mark.parametrize(("value", "rule"), [(False, "unsatisfiable"), ("text", "not-a-schema"), (1, "not-a-schema")])
def test_a_root_that_is_no_use(value, rule):
    assert found(value, "generic") == {(rule, "rejected", "")}


def test_a_duplicate_key_names_both_lines():
    (finding,) = diagnose(parse('{"properties": {\n"a": {},\n"a": {}}}'), target_of("generic")).findings
    assert (finding.rule, finding.pointer, finding.line) == ("duplicate-key", A, 3)
    assert "line 2" in finding.message


FORMAT = {"name": "n", "strict": True, "schema": record(a={"type": "strng"})}


@pytest.mark.parametrize(
    ("wrapper", "inner"),
    [
        (FORMAT, "/schema"),
        ({"type": "json_schema", "json_schema": FORMAT}, "/json_schema/schema"),
        ({"response_format": {"type": "json_schema", "json_schema": FORMAT}}, "/response_format/json_schema/schema"),
        ({"text": {"format": {"type": "json_schema", **FORMAT}}}, "/text/format/schema"),
    ],
)
def test_a_pasted_wrapper_is_named_and_its_schema_checked(wrapper, inner):
    assert found(wrapper, "generic") == {("wrapper", "rejected", ""), ("unknown-type", "rejected", f"{inner}{A}/type")}


LOSSY = record(a={"const": 1})


@pytest.mark.parametrize(
    ("tools", "place"),
    [
        ([{"type": "function", "function": {"name": "t", "parameters": LOSSY}}], "/0/function/parameters"),
        ([{"type": "web_search"}, {"type": "function", "name": "t", "parameters": LOSSY}], "/1/parameters"),
        ({"name": "t", "input_schema": LOSSY}, "/input_schema"),
        ({"tools": [{"name": "t", "inputSchema": LOSSY}], "nextCursor": "x"}, "/tools/0/inputSchema"),
        ({"jsonrpc": "2.0", "result": {"tools": [{"name": "t", "inputSchema": LOSSY}]}}, "/result/tools/0/inputSchema"),
    ],
)
def test_tools_are_found_in_any_spelling(tools, place):
    assert found(tools, "shannon shannon-2-pro") == {("shannon.K1", "ignored", f"{place}{A}/const")}


def test_tools_need_names_of_their_own():
    tools = [{"name": "t", "parameters": {}}, {"name": "t"}, {"description": "D"}]
    assert found(tools, "generic") == {("duplicate-tool", "note", "/1/name"), ("tool-without-name", "rejected", "/2")}


def test_findings_come_worst_first_and_repeats_are_grouped():
    schema = {"$comment": "C", **record(a={"const": 1}, b={"oneOf": [{}]}, c={"const": 2}, d={"type": "strng"})}
    groups = [(each.effect, len(each.findings)) for each in group(findings(schema, "shannon"))]
    assert groups == [("rejected", 1), ("ignored", 2), ("changed", 1), ("note", 1)]


SCHEMA = Output("json_schema", {})
TOOLS = (Tool("t"),)


def about_settings(name, **fields):
    return [(each.rule, each.effect, each.pointer) for each in diagnose_settings(Task((), **fields), target_of(name))]


def test_E1_and_E2_a_refused_mode_is_foreseen():
    laguna, inkling = "shannon Laguna-S-2.1-W4A16-AUTOROUND-REAP", "shannon inkling-W4A16-AUTOROUND-REAP"
    assert about_settings(laguna, output=Output("json_object")) == [("shannon.E1", "rejected", "/response_format")]
    assert about_settings(f"{inkling} responses", output=SCHEMA) == [("shannon.E2", "rejected", "/text/format")]
    assert about_settings(inkling, output=Output("json_object")) == []
    assert found({}, inkling) == {("shannon.E2", "rejected", "")}


@pytest.mark.parametrize("choice", [ToolChoice("required"), ToolChoice("named", "t")])
def test_C2_forcing_is_foreseen_to_be_ignored(choice):
    assert about_settings("shannon", tools=TOOLS, tool_choice=choice) == [("shannon.C2", "ignored", "/tool_choice")]
    assert about_settings("shannon Kimi-K3-3BIT-REAP", tools=TOOLS, tool_choice=choice) == []


def test_C5_none_and_parallel_tool_calls_are_foreseen_to_do_nothing():
    fields = {"tool_choice": ToolChoice("none"), "settings": Settings(extra={"parallel_tool_calls": False})}
    expected = [("shannon.C5", "ignored", "/tool_choice"), ("shannon.C5", "ignored", "/parallel_tool_calls")]
    assert about_settings("shannon", tools=TOOLS, **fields) == expected


def test_O3_strict_false_is_foreseen_not_to_be_read():
    assert found({}, "shannon", strict=False) == {("shannon.O3", "ignored", "")}
    assert found({}, "shannon Kimi-K3-3BIT-REAP", strict=False) == set()


def test_a_measurement_outweighs_the_record():
    schema = record(a={"const": "a", "pattern": "a"})
    measured = [
        Measurement("keyword:const", "chat", "enforced", "2026-12-01"),
        Measurement("keyword:pattern", "chat", "ignored", "2026-12-01"),
        Measurement("keyword:properties", "responses", "rejected", "2026-12-01"),
    ]
    expected = {("shannon.S7", "note", f"{A}/const"), ("measured.keyword:pattern", "ignored", f"{A}/pattern")}
    assert found(schema, "shannon", measured=measured) == expected


def test_a_violation_is_linked_to_the_finding_that_foresaw_it():
    schema = record(a=ref("N"), b=ref("N"), c={"maximum": 1}) | {"$defs": {"N": {"maximum": 1}}}
    foreseen = findings(schema, "shannon shannon-2-pro", role="tool")
    problems = Validator(schema).problems(answer := {"b": 2, "c": 2})
    causes = map(predicted(foreseen, schema, answer, problems).get, problems)
    assert [cause and cause.pointer for cause in causes] == ["/properties/b/$ref", None]


def test_the_grid_names_the_nearest_target_that_takes_the_schema_whole():
    grid = portability(Document.of(LOSSY))
    effects = {(cell.label, cell.target.endpoint, cell.role): cell.effect for cell in grid.cells}
    assert effects["Shannon 3", "chat", "output"] == effects["earlier Shannon", "messages", "tool"] == "ignored"
    assert (
        effects["Shannon 3", "chat", "tool"],
        effects[f"OpenAI, {target_of('openai').model}", "chat", "output"],
    ) == (None, "rejected")
    assert grid.nearest_whole(target_of("shannon"), "output").target == target_of("shannon shannon-3 responses")


def test_a_tool_list_gets_tool_cells_only():
    assert {cell.role for cell in portability(Document.of([{"name": "t", "parameters": LOSSY}])).cells} == {"tool"}
