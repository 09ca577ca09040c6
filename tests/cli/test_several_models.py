"""`check` of a source file that holds several models: all are judged, and nothing else is."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from schemalab.cli import main

PY = "from pydantic import BaseModel, Field\n"
ZOD = 'import { z } from "zod";\n'
MAP = "z.record(z.string(), z.number())"
GOOD = "class Good(BaseModel):\n    a: int\n"
GOOD_ZOD = "const Good = z.object({ a: z.number() });\n"
GOOD_TS = "interface Good { a: number }\n"
BAD_THEN_GOOD = {
    "model.py": PY + "class Bad(BaseModel):\n    m: dict[str, int]\n" + GOOD,
    "data.py": PY + "@dataclass\nclass Bad:\n    m: dict[str, int]\n" + GOOD,
    "typed.py": PY + "class Bad(TypedDict):\n    m: dict[str, int]\n" + GOOD,
    "sent.py": "class Bad(TypedDict):\n    m: dict[str, int]\n"
    + "@dataclass\nclass Good:\n    a: int\nf(response_schema=Good)",
    "zod.ts": ZOD + f"const Bad = z.object({{ m: {MAP} }});\n" + GOOD_ZOD,
}
SHARED = {
    "shared.py": PY
    + "class Box(BaseModel):\n    n: int = Field(multiple_of=5)\n"
    + "class A(BaseModel):\n    box: Box\nclass B(BaseModel):\n    boxes: list[Box]\n",
    "base.py": PY
    + "class Box(BaseModel):\n    n: int = Field(multiple_of=5)\n"
    + "class A(Box):\n    a: int\nclass B(Box):\n    b: int\n",
    "shared.ts": ZOD
    + "const Box = z.object({ n: z.number().multipleOf(5) });\n"
    + "const A = z.object({ box: Box });\nconst B = z.object({ boxes: z.array(Box) });\n",
    "base.ts": ZOD
    + "const Box = z.object({ n: z.number().multipleOf(5) });\n"
    + "const A = Box.extend({ a: z.number() });\nconst B = Box.extend({ b: z.number() });\n",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)


def run(file, text, *arguments, command="check"):
    Path(file).write_text(text)
    return CliRunner().invoke(main, [command, *arguments], catch_exceptions=False)


def judged(file, text):
    line = json.loads(run(file, text, file, "--json").stdout)
    return " ".join(each["root"] for each in line.get("models", [line]))


@pytest.mark.parametrize("way", [["."], ["--only-schemas", "FILE"], ["FILE"]])
@pytest.mark.parametrize("file", BAD_THEN_GOOD)
def test_a_bad_model_before_a_good_one_fails(file, way):
    result = run(file, BAD_THEN_GOOD[file], *(each.replace("FILE", file) for each in way), "--provider=openai")
    assert result.exit_code == 1
    assert re.search(rf"{file}:Bad: \d rejected", result.stdout)
    assert not re.search(rf"{file}:Good: \d rejected", result.stdout)


def test_json_is_one_line_whose_findings_name_their_model():
    text = "interface Bad { m: Record<string, number> }\n" + GOOD_TS
    result = run("a.ts", text, "a.ts", "--provider=openai", "--json", "--received")
    line = json.loads(result.stdout)
    assert (result.exit_code, line["file"], line["root"]) == (1, "a.ts", "Good")
    assert {each["root"] for each in line["findings"] if each["effect"] == "rejected"} == {"Bad"}
    assert [each["root"] for each in line["models"]] == ["Bad", "Good"]
    assert line["models"][1]["received"] == line["received"] != line["models"][0]["received"]


@pytest.mark.parametrize(
    ("text", "models"),
    [
        ("class Base(BaseModel):\n    id: int\nclass A(Base):\n    a: int\n", "A Good"),
        ("class Base(BaseModel):\n    model_config = {'extra': 'forbid'}\n", "Good"),
        ("class Colour(str, Enum):\n    red = 'red'\nclass Oops(Exception):\n    code: int\n", "Good"),
        ("class Db(BaseModel):\n    o: dict\nclass S(BaseSettings):\n    db: Db\nclass Dev(S):\n    x: int\n", "Good"),
        ("class Service:\n    last: 'Good'\nclass Store(Protocol):\n    rows: dict\n", "Good"),
        ("class Row(Base):\n    id: Mapped[int]\nclass Job(Task):\n    n: int\n    def run(self): ...\n", "Good"),
        ("from .base import Camel\nclass A(Camel):\n    a: int\n", "A Good"),
        ("@dataclass\nclass Client:\n    last: 'Good'\n    async def ask(self): ...\n", "Good"),
        ("@dataclass\nclass Hook:\n    call: Callable[[], None] | None\n", "Good"),
        ("class _Cache(BaseModel):\n    last: 'Good'\n", "Good"),
        ("@dataclass\nclass Deps:  # schemalab: ignore\n    last: 'Good'\n", "Good"),
        ("class A(BaseModel):\n    tool: Literal['Good']\n    x: Annotated[int, 'Good']\n    _y: 'Good'\n", "A Good"),
        ("class A(BaseModel):\n    b: 'B'\nclass B(BaseModel):\n    a: A | None\n", "A Good"),
        ("class Tree(BaseModel):\n    more: list['Tree']\n", "Tree Good"),
        ("Goods = list['Good']\nclass A(BaseModel):\n    all: Goods\n", "A"),
        ("class A(BaseModel):\n    good: 'Good'\nask(response_format=Good)\n", "A Good"),
        ("class A(BaseModel):\n    good: 'Good'\n# schemalab: Good\n", "A Good"),
        ("class Tags(RootModel[list[str]]): ...\n", "Tags Good"),
        (
            "def f():\n    class R(BaseModel):\n        a: int\ndef g():\n    class R(BaseModel):\n        b: int\n",
            "R R Good",
        ),
    ],
)
def test_which_classes_are_models(text, models):
    assert judged("a.py", PY + text + GOOD) == models


@pytest.mark.parametrize(
    ("text", "models"),
    [
        (ZOD + "const Id = z.string();\nconst Kind = z.enum(['a']);\ninterface Props { a: 1 }\n" + GOOD_ZOD, "Good"),
        (ZOD + "const Env = z.object({ A: z.string() });\nEnv.parse(process.env);\n" + GOOD_ZOD, "Good"),
        (ZOD + "const Form = z.object({ // schemalab: ignore\n a: z.string() });\n" + GOOD_ZOD, "Good"),
        (ZOD + GOOD_ZOD + "const shape = { good: Good };\nconst A = z.object(shape);", "A"),
        (ZOD + GOOD_ZOD + "const Less = Good.extend({ b: z.string() });", "Less"),
        (ZOD + GOOD_ZOD + "const Less = Good.pick({ a: true });", "Good Less"),
        (ZOD + GOOD_ZOD + "const All = z.array(Good);\nzodResponseFormat(Good, 'good');", "Good All"),
        (
            ZOD + GOOD_ZOD + "f({ schema: z.object({ a: z.string() }) });\ng({ schema: z.string() });",
            "Good schema schema_2",
        ),
        (ZOD + "function f() { const s = z.object({ a: z.string() }) }\n" * 2, "s s"),
        (GOOD_TS + "type Id = string;\ntype Run = (a: Good) => void;\ninterface Store { get(): Good }", "Good"),
        (GOOD_TS + "interface Good { b: string }\ninterface A { a: 1 }", "Good A"),
        (GOOD_TS + "interface A extends Good { b: 1 }\ntype B = Pick<A, 'b'>", "A B"),
        (GOOD_TS + "interface Page<T> { items: T[] }\ntype Goods = Page<Good>", "Goods"),
    ],
)
def test_which_constants_and_types_are_models(text, models):
    assert judged("a.ts", text) == models


@pytest.mark.parametrize(
    ("file", "text", "more"),
    [
        (
            "a.py",
            PY + GOOD + "T = TypeVar('T')\nclass Page(BaseModel, Generic[T]):\n    items: list[T]\n",
            "    m: dict",
        ),
        ("a.ts", GOOD_TS + "interface Page<T> { items: T[] }\n", "interface Page<T> { m: Record<string, number> }"),
    ],
)
def test_a_generic_is_judged_for_all_but_its_variables(file, text, more):
    assert [run(file, each, file, "--provider=openai").exit_code for each in (text, text + more)] == [0, 1]


def test_the_hook_passes_over_a_file_of_settings():
    result = run("a.py", PY + "class S(BaseSettings):\n    m: dict[str, int]\n", "--only-schemas", "a.py")
    assert (result.exit_code, result.output) == (0, "")


@pytest.mark.parametrize("file", SHARED)
def test_a_shared_finding_is_reported_once_and_accepted_once(file):
    def check(*options):
        return run(file, SHARED[file], file, "--fail-on=ignored", "--provider=anthropic", *options)

    [finding] = [each for each in json.loads(check("--json").stdout)["findings"] if "multipleOf" in each["pointer"]]
    assert check("--format=github").stdout.count("::error ") == 1
    text = check().stdout
    assert re.search(rf"{file}:B: 1 ignored.* shown above\)", text)
    accepted = check(*shlex.split(re.search(r"--accept .*", text)[0]))
    assert (accepted.exit_code, accepted.stderr) == (0, "")
    for_one = check("--json", "--accept", f"{finding['rule']}@{file}:A")
    assert (for_one.exit_code, json.loads(for_one.stdout)["findings"][0]["root"]) == (1, "B")


def test_a_shared_interface_is_reported_once():
    text = "interface Box { m: Record<string, number> }\ninterface A { box: Box }\ninterface B { all: Box[] }"
    alone, both = (run("a.ts", text, each, "--provider=openai", "--format=github") for each in ("a.ts:A", "a.ts"))
    assert both.stdout.count("::error ") == alone.stdout.count("::error ") > 0


def test_accepting_a_finding_leaves_its_like_in_another_model():
    text = PY + "".join(f"class {name}(BaseModel):\n    n: int = Field(multiple_of=5)\n" for name in "AB")
    hint = re.search(r"--accept .*", run("a#1.py", text, "a#1.py", "--fail-on=ignored").stdout)[0]
    line = json.loads(run("a#1.py", text, "a#1.py", "--json", *shlex.split(hint)).stdout)
    assert [[each["field"] for each in line[key]] for key in ("accepted", "findings")] == [["A.n"], ["B.n"]]


def test_fix_says_which_models_it_leaves():
    result = run("a.py", BAD_THEN_GOOD["model.py"], "a.py", command="fix")
    assert json.loads(result.stdout)["title"] == "Good"
    assert "fixing Good only; write a.py:NAME for Bad" in result.stderr
