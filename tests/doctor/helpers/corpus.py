"""The models that our readers are tested on, and some more that give providers trouble."""

import ast
import sys
import types
import warnings
from functools import cache
from pathlib import Path

from schemalab.importers.sources import read_schema
from tests.importers.sources import test_pydantic, test_zod

TROUBLES = Path(__file__).with_name("troubles.txt").read_text("utf-8")
ZOD_TROUBLES = Path(__file__).with_name("troubles.ts.txt").read_text("utf-8")
MODELS = [(test_pydantic.TEXT, name) for name in test_pydantic.NAMES]
MODELS += [(TROUBLES, node.name) for node in ast.parse(TROUBLES).body if isinstance(node, ast.ClassDef)]
ZOD_TEXTS = {version: text + ZOD_TROUBLES for version, text in test_zod.TEXTS.items()}
ZOD_NAMES = {version: [*names, "Bill", "Bills", "Converted"] for version, names in test_zod.NAMES.items()}


@cache
def run(text):
    module = types.ModuleType(f"models_{abs(hash(text))}")
    sys.modules[module.__name__] = module
    module.__file__ = str(test_pydantic.FILE)  # Pydantic reads the docstrings of fields from it
    with warnings.catch_warnings(action="ignore"):
        exec(compile(text, test_pydantic.FILE, "exec"), vars(module))
    return module


@cache
def source_of(text, name):
    return read_schema(text, root=name)
