"""Our reading of each class in models.txt, set beside Pydantic's own schema for it."""

import ast
import json
import sys
import types
import warnings
from pathlib import Path

import pydantic
import pytest

from schemalab.importers.sources import read_schema

FILE = Path(__file__).with_name("models.txt")
TEXT = FILE.read_text(encoding="utf-8")
NAMES = [node.name for node in ast.parse(TEXT).body if isinstance(node, ast.ClassDef) and node.name != "Stamped"]


@pytest.fixture(scope="module")
def models():
    module = sys.modules["models_as_run"] = types.ModuleType("models_as_run")
    module.__file__ = str(FILE)  # Pydantic reads the docstrings of fields from it
    with warnings.catch_warnings(action="ignore"):
        exec(compile(TEXT, FILE, "exec"), vars(module))
    yield module
    del sys.modules["models_as_run"]


def test_there_are_fifty():
    assert len(NAMES) >= 50


@pytest.mark.parametrize("name", NAMES)
def test_our_reading_equals_pydantics(models, name):
    ours, theirs = read_schema(TEXT, root=name).value, pydantic.TypeAdapter(getattr(models, name)).json_schema()
    assert ours == theirs
    assert json.dumps(ours, indent=1) == json.dumps(theirs, indent=1)  # the order of fields decides that of an answer
