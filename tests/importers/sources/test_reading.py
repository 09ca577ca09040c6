"""Lines, roots, unknowns and limits, in every language."""

import textwrap

import pytest

import schemalab
from schemalab.importers.schemas import schema_from
from schemalab.importers.sources import language_of, read_schema, with_root
from schemalab.text.document import DocumentError

PYDANTIC = """class Line(BaseModel):
    größe: int = Field(ge=1)
class Invoice(BaseModel):
    lines: list[Line]
    taxes: dict[str, float]
"""
ZOD = """const Line = z.object({
  größe: z.number().min(1) });
const Invoice = z.object({
  lines: z.array(Line),
  taxes: z.record(z.string(), z.number()) });
"""
TYPESCRIPT = """interface Line {
  /** @minimum 1 */ größe: number }
interface Invoice {
  lines: Line[]
  taxes: Record<string, number> }
"""
ALL = pytest.mark.parametrize("text", [PYDANTIC, ZOD, TYPESCRIPT], ids=["pydantic", "zod", "typescript"])


@ALL
def test_findings_and_violations_stand_at_the_lines_of_the_source(text):
    found = {(each.field, each.line) for each in schemalab.check(text, "openai").findings if each.effect == "rejected"}
    assert ("Invoice.taxes", 5) in found
    (problem,) = schemalab.validate(text, '{"lines": [{"größe": 0}], "taxes": {}}').problems
    assert problem.line == 2


@ALL
@pytest.mark.parametrize(
    "paste",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: textwrap.indent(text, "    "),
        "Here it is – enjoy:\n```\n{}```\nThat's all.".format,
    ],
)
def test_however_it_is_pasted_the_schema_and_the_spans_are_the_same(text, paste):
    source = read_schema(paste(text))
    assert source.value == read_schema(text).value
    span = source.origin("/properties/taxes").type_span
    assert source.text[span.start : span.end] in (
        "dict[str, float]",
        "z.record(z.string(), z.number())",
        "Record<string, number>",
    )


@ALL
def test_a_picked_root_travels_with_the_text(text):
    assert (read_schema(text).root, read_schema(text).roots) == ("Invoice", ("Line", "Invoice"))
    picked = with_root(with_root(text, "Invoice"), "Line")
    assert (read_schema(picked).root, picked.count("schemalab")) == ("Line", 1)
    assert read_schema(with_root(text, "Renamed")).root == "Invoice"
    with pytest.raises(DocumentError, match='no schema named "Nope"; it has Line, Invoice'):
        read_schema(text, root="Nope")


@ALL
def test_import_keeps_the_source(text):
    assert schema_from(text).text == text


@pytest.mark.parametrize(
    ("text", "root"),
    [
        (PYDANTIC + "class Note(BaseModel):\n    a: str", "Invoice"),
        (PYDANTIC + "client.parse(response_format=Line)", "Line"),
        ("MOST: int = 5\nclass Valid(BaseModel):\n  yaml: int", "Valid"),
        ("def main():\n    class Inner(BaseModel):\n        a: int", "Inner"),
        (ZOD + "type Invoice = z.infer<typeof Invoice>; const got = Invoice.parse(x)", "Invoice"),
        (ZOD + 'zodResponseFormat(Line, "line")', "Line"),
        (ZOD + "export default z.array(Invoice)", "schema"),
        ("await generateObject({ schema: z.object({ a: z.string() }) })", "schema"),
    ],
)
def test_the_likeliest_root(text, root):
    assert read_schema(text).root == root


@pytest.mark.parametrize(
    "text",
    [
        '{"description": "z.object({})"}',
        "type: string\ndescription: |\n  class A(BaseModel):\n      a: int",
        'const schema = {type: "string"}',
    ],
)
def test_data_that_quotes_code_is_data(text):
    assert language_of(text) is None


@pytest.mark.parametrize(
    ("text", "line", "field", "what"),
    [
        ("class A(BaseModel):\n a: int\n @field_validator('a')\n def odd(cls, v): ...", 4, "A.a", "validator `odd`"),
        ("from shop import Path\nclass A(BaseModel):\n a: Path", 3, "A.a", "the type `Path`"),
        ("class A(Stamped):\n a: int", 1, "A", "inherits from `Stamped`"),
        ("class A(BaseModel):\n a: int = Field(le=limit())", 2, "A.a", "`limit()`"),
        ("N = 1\nN += 1\nclass A(BaseModel):\n a: int = Field(le=N)", 4, "A.a", "`N`"),
        ("class A(BaseModel):\n a: Decimal = Field(decimal_places=2)", 2, "A.a", "decimal_places=2"),
        ("def to_camel(s): ...\nclass A(BaseModel, alias_generator=to_camel):\n a: int", 2, "A.a", "`to_camel`"),
        ("const A = z.object({\n a: z.number()\n  .refine(odd) })", 3, "A.a", "refine"),
        ("import { B } from './b'\nconst A = z.object({ a: B.optional() })", 2, "A.a", "`B`"),
        ("let n = 1; n = 9\nconst A = z.object({ a: z.number().max(n) })", 2, "A.a", "max"),
        ("interface A {\n a: Imported }", 2, "A.a", "`Imported`"),
    ],
)
def test_what_only_running_would_tell_is_listed_and_keeps_the_verdict_from_green(text, line, field, what):
    (unknown,) = read_schema(text).unknowns
    assert (unknown.line, unknown.field) == (line, field)
    assert what in unknown.what
    verdict = schemalab.validate(text, '{"a": 2}')
    assert verdict.valid
    assert f"{unknown.what} (line {line})" in verdict.detail


def test_a_computed_default_is_listed_but_refuses_nothing():
    text = "class A(BaseModel):\n a: int = now()"
    assert len(read_schema(text).unknowns) == 1
    assert schemalab.validate(text, "{}").detail == ""


def test_a_blank_for_an_imported_type_is_no_rejection():
    def effects(hint):
        findings = schemalab.check(f"class A(BaseModel):\n a: {hint}", "openai").findings
        return {each.effect for each in findings if each.field == "A.a"}

    assert (effects("list[Imported]"), effects("list[Any]")) == ({"note"}, {"rejected"})


def test_nothing_is_run(tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    source = read_schema(f'{touch}\nclass A(BaseModel):\n a: "{touch}" = Field({touch}, title={touch})')
    assert len(source.unknowns) == 3
    assert not (tmp_path / "ran").exists()


def doubling(line, last):
    return last + "".join(line.format(n=n, m=n + 1) for n in reversed(range(60)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class A(BaseModel):\n    a: int\n    b: list[int\n", "line 3: Python"),
        ("    class A(BaseModel):\n        a: int\n        b int\n", "line 3: Python"),
        ("const A = z.object({\n  a: z.string(),\n  b: z.string()\n  c: z.string(),\n})", "line [34]: TypeScript"),
        ("interface A {\n  a: string\n  b: ;\n}", "line 3: TypeScript"),
        ("from pydantic import BaseModel", "no Pydantic model"),
        ("class A(BaseModel):\n a: int\n" + "#" * 500_000, "0.5 MB"),
        ("class A(BaseModel):\n a: " + "int|" * 50_000 + "int", "too deeply"),
        ("const A = z.string()" + ".array()" * 5000, "too deeply"),
        ("const A = z.string()" + ".array()" * 130, "128 levels"),
        ("type A<T> = { a: A<T[]> }", "too deeply|limit"),
        ("T = TypeVar('T')\nclass A(BaseModel, Generic[T]):\n a: 'A[tuple[T, T]]'", "without end"),
        (doubling("T{n} = tuple[T{m}, T{m}]\n", "T60 = int\n") + "class A(BaseModel):\n a: T0", "limit"),
        (doubling("class C{n}(C{m}, C{m}): ...\n", "class C60(BaseModel): ...\n"), "limit"),
        (doubling("const T{n} = z.tuple([T{m}, T{m}])\n", "const T60 = z.string()\n"), "limit"),
        (doubling("type T{n} = T{m} & T{m}\n", "type T60 = {a: 1}\n"), "limit"),
        (
            doubling(
                "const T{n} = z.object({{a: T{m}}}).and(z.object({{a: T{m}, b: T{m}}}))\n", "const T60 = z.string()\n"
            ),
            "limit|deeply",
        ),
    ],
    ids=lambda value: value[:24],
)
@pytest.mark.slow
def test_bad_source_is_refused_with_its_cause(text, message):
    with pytest.raises(DocumentError, match=message):
        read_schema(text)
