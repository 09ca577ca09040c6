"""Input past the limits, or built to run away, in a process whose memory and CPU time are capped."""

import json
import subprocess
import sys

import pytest

from tests.doctor.asking import STRING, record, ref
from tests.servers import serve

resource = pytest.importorskip("resource")

VALIDATE = """
import json, pathlib, sys, schemalab
for name in sys.argv[1:]:
    try:
        verdict = schemalab.validate(pathlib.Path(name), pathlib.Path(name + ".answer").read_text())
        said = " ".join([verdict.kind, verdict.detail, *(problem.message for problem in verdict.problems)])
    except schemalab.SchemaLabError as error:
        said = str(error)
    print(json.dumps({"file": name, "said": said}))
"""
COMMANDS = {
    "check": ["-m", "schemalab", "check", "--json", "--received"],
    "check for openai": ["-m", "schemalab", "check", "--json", "--provider", "openai"],
    "fix": ["-m", "schemalab", "fix", "--json"],
    "fix for openai": ["-m", "schemalab", "fix", "--json", "--provider", "openai"],
    "fix for the filter": ["-m", "schemalab", "fix", "--json", "--as", "tool", "--model", "shannon-2-pro"],
    "validate": ["-c", VALIDATE],
}


def capped(command, folder, cases, seconds):
    """By case, the command's line. A case is the text of a schema and of an answer."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    for name, (schema, answer) in cases.items():
        (folder / name).write_text(schema, encoding="utf-8")
        (folder / f"{name}.answer").write_text(answer)
    arguments = [sys.executable, *COMMANDS[command], *(str(folder / name) for name in cases)]
    result = subprocess.run(arguments, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert (result.stderr, result.returncode in (0, 1, 2)) == ("", True)
    return dict(zip(cases, map(json.loads, result.stdout.splitlines()), strict=True))


def nested(wrap, levels, leaf):
    for _ in range(levels):
        leaf = wrap(leaf)
    return leaf


def chain(link, count):
    return ref("d0") | {"$defs": {f"d{n}": link(ref(f"d{n + 1}")) for n in range(count)} | {f"d{count}": STRING}}


REFUSED = {
    "large": (json.dumps({"description": "a" * 2_000_000}), "2 MB"),
    "just too deep": ('{"not":' * 128 + "{}" + "}" * 128, "128 levels"),
    "deep": ("[" * 900_000 + "]" * 900_000, "128 levels"),
    "deep and never closed": ('{"a":' * 300_000, "128 levels"),
    "deep json5": ("{a:" * 300_000, "128 levels"),
    "deep python": ("{'a': None, 'b': " + "[" * 5000 + "]" * 5000 + "}", "128 levels"),
    "deep yaml": ("- " * 500_000 + "a", "128 levels"),
    "yaml cycle": ("a: &a [*a]", "128 levels"),
    "yaml aliases": ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases"),
    "python arithmetic": ("{'a': None, 'b': 9**9**9}", "never run"),
    "long fence": ("~" * 1_000_000 + "`", "expected a value"),
    "nan": ('{"minimum": NaN}', "NaN"),
    "overflow": ('{"minimum": 1e999999999}', "number"),
    "many digits": ('{"minimum": ' + "9" * 1_000_000 + "}", "too large"),
    "surrogate": ('{"title": "\\udc00"}', "surrogate"),
    "surrogate key": ('{"\\udc00": 1}', "surrogate"),
}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["check", "fix", "validate"])
def test_what_is_past_a_limit_or_not_json_is_refused_quickly(command, tmp_path):
    lines = capped(command, tmp_path, {name: (text, "1") for name, (text, _) in REFUSED.items()}, seconds=15)
    for name, (_, cause) in REFUSED.items():
        assert cause in lines[name].get("error", lines[name].get("said")), name


OPERATORS = [record(op={"const": op}, left={"$ref": "#"}) | {"required": ["op"]} for op in "abcde"]
# a schema, an answer, and what the verdict says
RUNAWAY = {
    "pattern": ({"pattern": r"^(a+)+\1$"}, "a" * 5000 + "b", "backtracks too much"),
    "large pattern": ({"pattern": "((a{1000}){1000}){1000}"}, "a", "does not match"),
    "long pattern": ({"pattern": r"\p{L}" * 400}, "a", "too large to compile"),
    "self": ({"$ref": "#"}, 1, "leads back to itself"),
    "cycle": (ref("a") | {"$defs": {"a": {"allOf": [ref("b")]}, "b": ref("a")}}, 1, "leads back to itself"),
    "long chain": (chain(lambda link: {"items": link}, 2010), 1, "2,000 deep"),
    "fan": (chain(lambda link: {"allOf": [link, link]}, 60), "a", "multiply"),
    "fan of fields": (chain(lambda link: record(a=link, b=link), 60), {"a": 1}, "not of type"),
    "recursive union": (
        {"anyOf": [{"type": "number"}, *OPERATORS]},
        nested(lambda left: {"op": "e", "left": left}, 30, "x"),
        "too deeply to say where",
    ),
    "maps at the limit": (nested(lambda sub: {"type": "object", "additionalProperties": sub}, 127, STRING), 1, "type"),
    "tuples at the limit": (nested(lambda sub: {"type": "array", "prefixItems": [sub, STRING]}, 63, STRING), 1, "type"),
    "huge numbers": ({"type": "integer", "allOf": [{"multipleOf": 10**3000 + n} for n in (1, 3)]}, 7, "multiple"),
}


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_what_could_run_away_gets_an_answer(command, tmp_path):
    cases = {name: (json.dumps(schema), json.dumps(answer)) for name, (schema, answer, _) in RUNAWAY.items()}
    for name, line in capped(command, tmp_path, cases, seconds=40).items():
        assert RUNAWAY[name][2] in line["said"] if command == "validate" else "findings" in line, name


@pytest.mark.parametrize("command", ["check for openai", "fix for openai", "validate"])
def test_no_reference_is_fetched(command, tmp_path):
    (tmp_path / "beside.json").write_text('{"title": "from disk"}')
    with serve(lambda request: request.reply({})) as server:
        places = {"remote": f"{server.url}/a.json", "file": (tmp_path / "beside.json").as_uri(), "near": "beside.json"}
        schemas = {name: record(a={"$ref": place}) for name, place in places.items()}
        schemas["dialects"] = {"$schema": server.url, **record(a={"$id": server.url, "$schema": f"{server.url}/b"})}
        lines = capped(command, tmp_path, {name: (json.dumps(each), "{}") for name, each in schemas.items()}, 10)
    assert all("nothing is fetched" in str(lines[name]) for name in places)
    assert (server.requests, "from disk" in str(lines)) == ([], False)


def test_an_answer_with_nan_or_a_lone_surrogate_is_not_json(tmp_path):
    answers = {"nan": "[NaN]", "overflow": "[1e999]", "surrogate": '"\\ud800"', "deep": "[" * 9999 + "]" * 9999}
    lines = capped("validate", tmp_path, {name: ("{}", answer) for name, answer in answers.items()}, seconds=10)
    assert {line["said"].split()[0] for line in lines.values()} == {"not_json"}
