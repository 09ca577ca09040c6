import textwrap

import pytest

from schemalab.importers.recognise import tools_from
from schemalab.schema.validation import Validator
from schemalab.text.document import DocumentError

TEXT, WHOLE, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}
PRELUDE = """
from typing import Optional as Maybe
LIMIT = 5
Mode = Literal["a", "b"]
class Unit(str, Enum):
    C = "celsius"
    F = "fahrenheit"
class Size(StrEnum):
    BIG = auto()
class Base(TypedDict):
    a: int
class Query(Base, total=False):
    b: str
    c: Required[str]
@dataclass
class Point:
    x: int
    tags: list[str] = field(default_factory=list)
    count: ClassVar[int] = 0
class User(BaseModel):
    name: str = Field(..., alias="userName", max_length=LIMIT)
    def greet(self): ...
"""


def record(required, **properties):
    return {"type": "object", "properties": properties, "required": required}


@pytest.mark.parametrize(
    ("parameter", "schema"),
    [
        ("x: typing.Optional[int]", {"anyOf": [WHOLE, NULL]}),
        ("x: Maybe['int'] = None", {"anyOf": [WHOLE, NULL], "default": None}),
        ("x: int = None", {"anyOf": [WHOLE, NULL], "default": None}),
        ("x: 'Union[int, str] | None'", {"anyOf": [WHOLE, TEXT, NULL]}),
        ("x: Literal[-1, 'a']", {"enum": [-1, "a"]}),
        ("x: Mode", {"type": "string", "enum": ["a", "b"]}),
        ("x: Dict[str, List[int]]", {"type": "object", "additionalProperties": {"type": "array", "items": WHOLE}}),
        ("x: tuple[int, ...]", {"type": "array", "items": WHOLE}),
        ("x: tuple[int, str]", {"type": "array", "prefixItems": [WHOLE, TEXT], "minItems": 2, "maxItems": 2}),
        ("x: set[int]", {"type": "array", "items": WHOLE, "uniqueItems": True}),
        ("x: Annotated[int, 'How many', Gt(0)]", WHOLE | {"description": "How many", "exclusiveMinimum": 0}),
        ("x: Annotated[list[int], Field(min_length=1)]", {"type": "array", "items": WHOLE, "minItems": 1}),
        ("*, x: int = LIMIT", WHOLE | {"default": 5}),
        ("x=True", {"type": "boolean", "default": True}),
        ("x: float = 1e999", {"type": "number"}),
        ("x: datetime.date", TEXT | {"format": "date"}),
        ("x: Unit = Unit.F", TEXT | {"enum": ["celsius", "fahrenheit"], "default": "fahrenheit"}),
        ("x: Size", TEXT | {"enum": ["big"]}),
        ("x: Query", record(["a", "c"], a=WHOLE, b=TEXT, c=TEXT)),
        ("x: Point", record(["x"], x=WHOLE, tags={"type": "array", "items": TEXT})),
        ("x: User", record(["userName"], userName=TEXT | {"maxLength": 5})),
        ("x: numpy.ndarray", {}),
    ],
)
def test_hints_become_schemas(parameter, schema):
    [tool] = tools_from(f"{PRELUDE}\ndef f({parameter}): ...").tools
    assert tool["parameters"]["properties"] == {"x": schema}
    assert ("required" in tool["parameters"]) == (" = " not in parameter and parameter != "x=True")


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    city (str): Where\n        to look.",
        "Parameters\n----------\ncity : str\n    Where to look.",
        ":param city: Where to look.\n:type city: str",
    ],
)
@pytest.mark.parametrize(
    "paste",
    [
        str,
        "Try this:\n```python\n{}\n```\nIt's short.".format,
        lambda s: "\ufeff" + s.replace("\n", "\r\n"),
        lambda s: textwrap.indent(s, "    "),
    ],
)
def test_docstrings_in_three_styles_however_they_are_pasted(section, paste):
    source = f'@tool\nasync def weather(city):\n    """Get the weather.\n\n{textwrap.indent(section, "    ")}\n    """'
    parameters = record(["city"], city=TEXT | {"description": "Where to look."}) | {"additionalProperties": False}
    assert tools_from(paste(source)).tools == [
        {"name": "weather", "description": "Get the weather.", "parameters": parameters}
    ]


def test_a_recursive_class_is_kept_in_defs():
    [tool] = tools_from("class Node(BaseModel):\n  below: list['Node']\ndef plant(tree: Node): ...").tools
    validator = Validator(tool["parameters"])
    assert validator.accepts({"tree": {"below": [{"below": []}]}})
    assert not validator.accepts({"tree": {"below": [{"below": [1]}]}})


def test_nothing_runs_and_what_is_skipped_is_named(tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    source = f"{touch}\nclass Box:\n  def put(self, a: {touch} = {touch}, *rest): ...\ndef _hidden(): ..."
    imported = tools_from(source)
    assert not (tmp_path / "ran").exists()
    assert [(tool["name"], tool["parameters"]["properties"]) for tool in imported.tools] == [("put", {"a": {}})]
    assert all(word in " ".join(imported.notes) for word in ("*rest", "_hidden", "no docstring", "the default `open("))


def test_constants_and_aliases_that_double_are_bounded():
    source = "".join(f"V{n} = [{f'V{n + 1},' * 9}]\nT{n} = tuple[T{n + 1}, list[T{n + 1}]]\n" for n in range(18))
    [tool] = tools_from(f"{source}V18 = 1\nT18 = int\ndef f(a: T0 = V0): ...").tools
    assert len(str(tool)) < 10_000


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def a(): ...\ndef b(:\n", "line 2: Python"),
        ("def a(): '\0'", "null|character"),
        ("def a(x: " + "int|" * 50_000 + "int): ...", "too deeply"),
        ("x = 1", "no tool"),
    ],
    ids=["syntax", "null", "deep", "none"],
)
def test_bad_source_is_named(source, message):
    with pytest.raises(DocumentError, match=message):
        tools_from(source, "tools.py")
