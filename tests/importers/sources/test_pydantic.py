"""Our reading of each class in models.txt, set beside Pydantic's own schema for it."""

import ast
import json
import sys
import tempfile
import types
import warnings
from functools import cache
from pathlib import Path

import pydantic
import pytest

from schemalab.importers.sources import read_schema

MODULES = tempfile.TemporaryDirectory()
FILE = Path(__file__).with_name("models.txt")
TEXT = FILE.read_text(encoding="utf-8")
NAMES = [node.name for node in ast.parse(TEXT).body if isinstance(node, ast.ClassDef) and node.name != "Stamped"]


@cache
def run(text):
    """The text as a module. Pydantic finds the docstrings of fields through its file, which no other may share."""
    module = types.ModuleType(f"models_{abs(hash(text))}")
    sys.modules[module.__name__] = module
    module.__file__ = str(Path(MODULES.name) / f"{module.__name__}.py")
    Path(module.__file__).write_text(text, encoding="utf-8")
    with warnings.catch_warnings(action="ignore"):
        exec(compile(text, module.__file__, "exec"), vars(module))
    return module


@pytest.fixture
def models():
    return run(TEXT)


def test_there_are_fifty():
    assert len(NAMES) >= 50


@pytest.mark.parametrize("name", NAMES)
def test_our_reading_equals_pydantics(models, name):
    ours, theirs = read_schema(TEXT, root=name).value, pydantic.TypeAdapter(getattr(models, name)).json_schema()
    assert ours == theirs
    assert json.dumps(ours, indent=1) == json.dumps(theirs, indent=1)  # the order of fields decides that of an answer
