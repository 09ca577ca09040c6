"""The models that our readers are tested on, and some more that give providers trouble."""

import ast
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
def source_of(text, name):
    return read_schema(text, root=name)
