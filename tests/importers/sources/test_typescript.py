import pytest

from schemalab.importers.sources import read_schema

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
PRELUDE = """
interface Pet {
  name: string
  in_stock?: number
}
enum Kind { Cat = "cat", Dog = "dog" }
const SIZES = ["s", "m"] as const
type Shape = { k: "a" } | { k: "b" }
type Box<T = string> = { held: T }
"""


def closed(required, **properties):
    needed = {"required": required} if required else {}
    return {"type": "object", "properties": properties, **needed, "additionalProperties": False}


def words(*values):
    return TEXT | ({"enum": list(values)} if values[1:] else {"const": values[0]})


@pytest.mark.parametrize(
    ("written", "schema"),
    [
        ("Pet", closed(["name"], name=TEXT, in_stock=NUMBER)),
        ("string | null", {"type": ["string", "null"]}),
        ("'a' | 'b' | null", {"anyOf": [words("a", "b"), {"type": "null"}]}),
        ("readonly number[]", {"type": "array", "items": NUMBER}),
        ("Array<Date>", {"type": "array", "items": TEXT | {"format": "date-time"}}),
        ("[a: string, b?: number]", {"type": "array", "prefixItems": [TEXT, NUMBER], "minItems": 1, "maxItems": 2}),
        ("[string, ...number[]]", {"type": "array", "prefixItems": [TEXT], "minItems": 1, "items": NUMBER}),
        ("{ a: string | undefined; f(): void }", closed([], a=TEXT)),
        ("{ [key: string]: number }", {"type": "object", "additionalProperties": NUMBER}),
        ("Record<Kind, number>", closed(["cat", "dog"], cat=NUMBER, dog=NUMBER)),
        ("Partial<Omit<Pet, 'in_stock'>>", closed([], name=TEXT)),
        ("Required<Pick<Pet, 'in_stock'>>", closed(["in_stock"], in_stock=NUMBER)),
        ("{ [K in keyof Pet]?: Pet[K] }", closed([], name=TEXT, in_stock=NUMBER)),
        ("keyof Pet", words("name", "in_stock")),
        ("(typeof SIZES)[number]", words("s", "m")),
        ("Exclude<Kind, Kind.Cat>", words("dog")),
        ("NonNullable<string | null>", TEXT),
        ("Box", closed(["held"], held=TEXT)),
        ("Box<number>", closed(["held"], held=NUMBER)),
        ("Shape & { n: number }", {"anyOf": [closed(["k", "n"], k=words(k), n=NUMBER) for k in "ab"]}),
        ("string & { __brand: 1 }", TEXT),
        ("`id-${Kind}`", TEXT | {"pattern": "^id-(?:cat|dog)$"}),
        (
            "{\n/**\n * How many.\n * @integer\n * @maximum 9\n * @default 1\n * @see that\n */\nn: number }",
            closed(["n"], n={"type": "integer", "description": "How many.", "maximum": 9, "default": 1}),
        ),
    ],
)
def test_types_become_schemas(written, schema):
    source = read_schema(f"{PRELUDE}type Root = {written}", root="Root")
    read = dict(source.value)
    definitions = read.pop("$defs", {})
    assert (definitions[read["$ref"].rpartition("/")[2]] if "$ref" in read else read) == schema
    assert source.unknowns == ()


def test_interfaces_inherit_merge_and_refer_to_themselves():
    text = "interface A { a: string }\n/** A tree. */\nexport interface B extends A { below: B[] }"
    text += "\ninterface B { n?: number }"
    tree = closed(["a", "below"], a=TEXT, below={"type": "array", "items": {"$ref": "#/$defs/B"}}, n=NUMBER)
    assert read_schema(text, root="B").value == {"$ref": "#/$defs/B", "$defs": {"B": tree | {"description": "A tree."}}}
