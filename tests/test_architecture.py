"""Imports point one way. docs/architecture.md describes the layers."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "errors limits pointer jsontext linediff document spreadsheet",
    "schema providers conversation exchange tools task reply",
    "wire verdict doctor request_file importers decoding sandbox connection transport",
    "run batch models timeline review history hosting workspace examples session moves aftermath examination "
    "export shrink probe compare lessons",
    "cli notebook __init__ __main__",
    "components",
    "pages app",
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
SOURCES = ["app.py"] + [
    str(path.relative_to(ROOT))
    for folder in ("schemalab", "components", "pages")
    for path in (ROOT / folder).rglob("*.py")
]


def part_of(dotted):
    first, *rest = dotted.split(".")
    return rest[0] if first == "schemalab" and rest else first


@pytest.fixture(scope="module")
def imports():
    """(file, its part, an imported part or library)."""
    found = set()
    for source in SOURCES:
        for node in ast.walk(ast.parse((ROOT / source).read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                own = part_of(source.removesuffix(".py").replace("/", "."))
                found |= {(source, own, part_of(prefix + alias.name)) for alias in node.names}
    return found


def test_no_layer_imports_one_above_it(imports):
    assert [(source, used) for source, own, used in imports if LEVELS.get(used, 0) > LEVELS[own]] == []


def test_the_sandbox_shares_no_codec_with_the_client(imports):
    assert {used for _, own, used in imports if own == "sandbox"} & {"wire", "transport", "reply"} == set()


@pytest.mark.parametrize(
    ("library", "home"),
    [("streamlit", "cli/launch.py"), ("httpx", "transport.py"), ("jsonschema_rs", "schema/validation.py")],
)
def test_a_library_with_one_job_has_one_home_in_the_core(imports, library, home):
    users = {source for source, _, used in imports if used == library and source.startswith("schemalab/")}
    assert users == {f"schemalab/{home}"}
