"""Imports point one way, folder by folder. docs/architecture.md describes the house."""

import ast
import graphlib
import re
from collections import defaultdict
from pathlib import Path
from typing import get_args

import pytest

from schemalab.conversation.endpoint import Endpoint

ROOT = Path(__file__).parents[1]
# From the top down. Folders on one line stand side by side.
LAYERS = [
    "app pages",
    "components",
    "cli notebook __init__ __main__",
    "lessons compare probe shrink render watch export",
    "session",
    "history",
    "stepper",
    "mcp_servers",
    "verdict",
    "sandbox",
    "doctor",
    "importers pricing",
    "client",
    "wire",
    "providers",
    "conversation",
    "schema",
    "text",
    "errors limits",
]
DEPTHS = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for pattern in ("app.py", "schemalab/**/*.py", "components/**/*.py", "pages/*.py")
    for path in ROOT.glob(pattern)
}


def folder_of(module):
    first, *rest = module.split(".")
    return rest[0] if first == "schemalab" and rest else first


def module_of(name):
    """The source file that a dotted name comes from, or else its library."""
    while "." in name and name not in SOURCES and f"{name}.__init__" not in SOURCES:
        name = name.rpartition(".")[0]
    return f"{name}.__init__" if f"{name}.__init__" in SOURCES else name


def imported_by(tree, lazy):
    """`lazy` takes in imports inside functions and under `if`, which do not run when the module loads."""
    for node in ast.walk(tree) if lazy else tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (module_of(prefix + alias.name) for alias in node.names)


@pytest.fixture(scope="module")
def trees():
    return {module: ast.parse(path.read_bytes()) for module, path in SOURCES.items()}


@pytest.fixture(scope="module")
def imports(trees):
    """(module, a module or library that it imports)."""
    return sorted({(module, used) for module, tree in trees.items() for used in imported_by(tree, lazy=True)})


def cycle_in(edges):
    graph = defaultdict(set)
    for user, used in edges:
        if user != used:
            graph[user].add(used)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_every_folder_has_a_place():
    assert {folder_of(module) for module in SOURCES} - DEPTHS.keys() == set()


def test_no_folder_imports_one_above_it(imports):
    ours = [(module, used) for module, used in imports if used in SOURCES]
    assert [(module, used) for module, used in ours if DEPTHS[folder_of(used)] < DEPTHS[folder_of(module)]] == []


def test_no_folders_import_each_other(imports):
    assert cycle_in((folder_of(module), folder_of(used)) for module, used in imports) is None


def test_no_modules_import_each_other_as_they_load(trees):
    edges = ((module, used) for module, tree in trees.items() for used in imported_by(tree, lazy=False))
    assert cycle_in(edges) is None


def test_a_cycle_is_found():
    assert set(cycle_in([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")])) == {"a", "b", "c"}


def test_the_sandbox_shares_no_codec_with_the_client(imports):
    used = {used for module, used in imports if folder_of(module) == "sandbox"}
    assert {name for name in used if folder_of(name) in ("wire", "client") or name.endswith(".reply")} == set()


@pytest.mark.parametrize(
    ("library", "homes"),
    [("streamlit", "cli.launch"), ("httpx", "client.transport client.upstream"), ("jsonschema_rs", "schema.compiled")],
)
def test_a_library_with_one_job_has_one_home_in_the_core(imports, library, homes):
    users = {module for module, used in imports if used == library and module.startswith("schemalab.")}
    assert users == {f"schemalab.{home}" for home in homes.split()}


def endpoint_names(*nodes):
    return {node.value for node in nodes if isinstance(node, ast.Constant)} & set(get_args(Endpoint))


def turns_on_an_endpoint(node):
    """A lone key "messages" proves nothing: a draft has a field of that name too."""
    match node:
        case ast.Compare(ast.Constant("messages"), [ast.In() | ast.NotIn()]):
            return False
        case ast.Compare(left, _, others):
            sides = [left, *others]
            return bool(endpoint_names(*sides, *(each for side in sides for each in getattr(side, "elts", ()))))
        case ast.MatchValue(value):
            return bool(endpoint_names(value))
        case ast.Dict(keys):
            return bool(endpoint_names(*keys) - {"messages"})
        case ast.Subscript(_, key):
            return bool(endpoint_names(key) - {"messages"})
        case ast.Call(ast.Name("dict"), _, keywords):
            return bool(endpoint_names(*(ast.Constant(keyword.arg) for keyword in keywords)) - {"messages"})
        case ast.Tuple(members) | ast.List(members) | ast.Set(members):
            return len(endpoint_names(*members)) > 1
    return False


def test_only_wire_tells_one_endpoint_from_another(trees):
    """The sandbox is a server, with its own code for each endpoint that it serves."""
    outside = {module: tree for module, tree in trees.items() if folder_of(module) not in ("wire", "sandbox")}
    del outside["schemalab.conversation.endpoint"]
    nodes = ((module, node) for module, tree in outside.items() for node in ast.walk(tree))
    assert [f"{module}:{node.lineno}" for module, node in nodes if turns_on_an_endpoint(node)] == []


def test_no_template_outside_wire_names_an_endpoint_in_its_logic():
    naming = re.compile(rf"""{{%[^%]*["']({"|".join(get_args(Endpoint))})["']""")
    templates = [path for path in ROOT.glob("schemalab/**/*.jinja") if "wire" not in path.relative_to(ROOT).parts]
    assert templates
    assert [path.name for path in templates if naming.search(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    "source",
    [
        'target.endpoint == "messages"',
        'endpoint not in ("gemini",)',
        'match endpoint:\n case "chat": pass',
        '{"converse": 1}[endpoint]',
        "dict(ollama=1)",
        'FORMATS["chat"]',
        'OLD = {"chat", "responses"}',
    ],
)
def test_each_way_to_turn_on_an_endpoint_is_found(source):
    assert any(map(turns_on_an_endpoint, ast.walk(ast.parse(source))))
