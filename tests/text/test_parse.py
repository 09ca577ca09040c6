import json
import textwrap

import pytest

from schemalab.text.document import Document, DocumentError, decode_text, parse

CLEAN = {"type": "object", "properties": {"größe": {"pattern": "^\\d+$", "default": None}}, "nullable": True}
PRETTY = json.dumps(CLEAN, indent=2, ensure_ascii=False)
YAML = "type: object\nproperties:\n  größe:\n    pattern: ^\\d+$\n    default: null\nnullable: true\n"

PASTED = {
    "minified": json.dumps(CLEAN),
    "bom and crlf": "\ufeff" + PRETTY.replace("\n", "\r\n"),
    "bare carriage returns": PRETTY.replace("\n", "\r"),
    "comments and trailing commas": "// mine\n" + PRETTY.replace("true\n", "true, /* last */\n"),
    "javascript": "export const schema = " + PRETTY.replace('"type"', "type") + ";",
    "no-break spaces": PRETTY.replace("  ", "\xa0\xa0"),
    "python": repr(CLEAN),
    "python assignment": f"# mine\n{CLEAN!r}".replace("# mine\n", "schema: dict = "),
    "python raw string": repr(CLEAN).replace("'^\\\\d", "r'^\\d"),
    "fence": f"Here it is:\n\n```json\n{PRETTY}\n```\nAnything else?",
    "fence that is never closed": f"```json\n{PRETTY}",
    "closing fence alone": f"{PRETTY}\n```\n",
    "fence on one line": f"```json {json.dumps(CLEAN)}```",
    "fence in a list": textwrap.indent(f"```python\n{CLEAN!r}\n```", "   "),
    "yaml": YAML,
    "yaml with a header": f"# mine\n---\n{YAML}",
    "yaml in a fence": f"Schema:\n```yaml\n{YAML}```",
}


@pytest.mark.parametrize("form", PASTED)
def test_a_pasted_form_reads_as_the_clean_one(form):
    assert json.dumps(parse(PASTED[form]).value) == json.dumps(CLEAN)


@pytest.mark.parametrize("form", PASTED)
def test_lines_are_those_of_the_text_as_pasted(form):
    document = parse(PASTED[form])
    assert "default" in document.source_lines[document.line("/properties/größe/default") - 1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_files_as_windows_tools_save_them(encoding):
    assert parse(decode_text(PRETTY.encode(encoding))).value == CLEAN


def test_a_legacy_encoding_is_named_with_its_line():
    with pytest.raises(DocumentError, match="line 4: this is not UTF-8"):
        decode_text(PRETTY.encode("cp1252"))


def test_yaml_keeps_words_and_dates_as_text():
    text = 'enum: [no, on, 2026-01-01, None, 1.5, "\\ud83d\\ude00"]\n200: ok'
    assert parse(text, name="a.yaml").value == {"enum": ["no", "on", "2026-01-01", "None", 1.5, "😀"], "200": "ok"}


def test_yaml_numbers_backslashes_and_rare_line_ends():
    text = "a: [012, 0o17, 0x1F, 1e3, 1:20, '\\ud83d', \"\\\\ud83d\", &x 1, &x 2, *x]\nb: 'c\u2028  d'\ne: 1"
    document = parse(text)
    assert document.value["a"] == [12, 15, 31, 1000.0, "1:20", "\\ud83d", "\\ud83d", 1, 2, 2]
    assert document.line("/e") == 3


def test_yaml_anchors_and_merges():
    assert parse("a: &base {type: string}\nb: {<<: *base, title: B}").value["b"] == {"type": "string", "title": "B"}


@pytest.mark.parametrize(
    "text",
    [
        'description: |\n  ```json\n  {"x": 1}\n  ```\ntype: object',
        '{"description": """\n```json\n{"x": 1}\n```\n""", "type": "object"}',
    ],
)
def test_a_fence_inside_a_description_is_text(text):
    value = parse(text).value
    assert (value["type"], value["description"].strip()) == ("object", '```json\n{"x": 1}\n```')


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (" \n", 1, "nothing here"),
        ('{\n"a": 1\n"b": 2}', 3, "comma"),
        ('{\n"a": ["x"\n"y"]}', 3, "comma"),
        ('{\n"a": {\n"b": 1}\n', 3, "ends before every bracket is closed"),
        ("{\n“a”: 1}", 2, "curly quote"),
        ('{"a": 1}\n{"b": 2}', 2, "more text follows"),
        ('{\n"a": "x\ny"}', 2, "line break"),
        ('{\n"a": NaN}', 2, "NaN"),
        ('{\n"a": 1e999}', 2, "no number this large"),
        ('{\n"a": ' + "9" * 5000 + "}", 2, "too large"),
        ('{\n"a": "\\ud800"}', 2, "surrogate"),
        ('{\n"a": "\ud800"}', 2, "surrogate"),
        ('{a: 1, // comment\nb: "\\d"}', 2, "backslash"),
        ("{'a': True,\n'b': str}", 2, "str is a name"),
        ("const A = z.object({\na: z.string()})", 1, "this is code"),
        ("import pydantic\nclass A(BaseModel):\n    a: int", 2, "this is code"),
        ("```\n{}\n```\n```\n{}\n```", 4, "more than one code block"),
        ("a:\n\tb: 1", 2, "tabs"),
        ("a: 1\nb:\xa0c\nd: 1", 3, "no-break space"),
        ("a: 1\nb: .nan", 2, "NaN"),
        ("a: 1\n---\nb: 2", 2, "single document"),
        ("a: 1\nb: \x1b", 2, "control character"),
        ('a: 1\nb: "\\U99999999"', 2, "names no character"),
        ("a: 1\nb: !!float", 2, "does not fit"),
        ("%YAML 1.3\n---\na: 1", 1, "1.1 and 1.2"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, line, cause):
    with pytest.raises(DocumentError, match=cause) as raised:
        parse(text)
    assert raised.value.line == line


@pytest.mark.parametrize(
    "template", ["{{'a': True, 'b': open({!r}, 'w')}}", "a: !!python/object/apply:builtins.open [{!r}, w]"]
)
def test_nothing_pasted_is_run(template, tmp_path):
    with pytest.raises(DocumentError, match=r"never run|YAML tag"):
        parse(template.format(str(tmp_path / "made")))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("text", ['{"a": 1,\n"a": 2}', "{a: 1,\na: 2}", "{'a': None,\n'a': 2}", "a: 1\na: 2"])
def test_a_duplicate_key_is_recorded_and_the_last_wins(text):
    document = parse(text)
    assert (document.value, document.duplicates, document.line("/a")) == ({"a": 2}, {"/a": 1}, 2)


@pytest.mark.parametrize("form", ["{}", "// JSON5\n{}", "# Python\n{}", "---\n{}"])
def test_128_levels_are_read_and_129_refused(form):
    assert parse(form.format("[" * 128 + "]" * 128)).value
    with pytest.raises(DocumentError, match="128 levels"):
        parse(form.format("[" * 129 + "]" * 129))


def test_the_size_limit_counts_bytes():
    assert parse(json.dumps("a" * 1_999_998)).value
    with pytest.raises(DocumentError, match="2 MB"):
        parse(f'"{"é" * 1_000_000}"')


def test_a_missing_pointer_has_the_line_of_its_nearest_ancestor():
    assert Document.of(CLEAN).line("/properties/größe/minimum/0") == 4
