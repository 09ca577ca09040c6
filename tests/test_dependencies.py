"""An install brings all that the source imports, and nothing that it does not."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OURS = ("schemalab", "components", "pages")
# The one file that may import from each extra. It says what to install where the extra is missing.
EXTRAS = {"schemalab/notebook/widget.py": "notebook", "schemalab/lessons/decoding.py": "tokenizers"}
FOR_EXPORTED_CODE = {"jsonschema"}


def names(requirements):
    return {re.sub(r"[_.]", "-", re.match(r"[\w.-]+", each)[0]).lower() for each in requirements}


def libraries_in(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            yield from {module.partition(".")[0] for module in modules} - {*sys.stdlib_module_names, *OURS}


@pytest.fixture(scope="module")
def imported():
    """(file, the distribution that it imports from)."""
    distributions = packages_distributions()
    paths = [ROOT / "app.py", *(path for folder in OURS for path in (ROOT / folder).rglob("*.py"))]
    return {
        (path.relative_to(ROOT).as_posix(), name)
        for path in paths
        for library in libraries_in(path)
        for name in names(distributions.get(library, [library]))
    }


def test_every_imported_library_is_declared(imported):
    declared = names(PROJECT["dependencies"])
    optional = {
        (file, name) for file, extra in EXTRAS.items() for name in names(PROJECT["optional-dependencies"][extra])
    }
    assert {(file, name) for file, name in imported if name not in declared} - optional == set()


def test_every_dependency_is_used(imported):
    assert names(PROJECT["dependencies"]) - {name for _, name in imported} == FOR_EXPORTED_CODE
