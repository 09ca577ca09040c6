"""Pydantic models, dataclasses and TypedDicts, read from their syntax tree. The source is never run."""

import ast
from pathlib import Path
from typing import Any

from schemalab.importers.sources.python.frameworks import uses_in
from schemalab.importers.sources.python.models import Models
from schemalab.importers.sources.python.module import PythonModule
from schemalab.importers.sources.python.survey import classes_used, holds_data, inherits_a_model, models_in, sent
from schemalab.importers.sources.python.values import value_of
from schemalab.importers.sources.reading import Budget, source_from, with_root_on_top, within_depth
from schemalab.importers.sources.roots import NoSchema, NoSuchRoot, likeliest_root
from schemalab.importers.sources.uses import Model, distinct
from schemalab.text.document import DocumentError, Origin, Source
from schemalab.text.document.model import Syntax

__all__ = ["PythonModule", "has_pydantic_class", "read_models", "read_source", "source_of", "value_of"]

_SYNTAXES: dict[str, Syntax] = {"dataclass": "dataclass", "TypedDict": "TypedDict"}


def read_source(text: str, root: str = "") -> Source:
    """The schema of the class or alias named `root`, or else of the likeliest class. Raises DocumentError."""
    module = PythonModule(text)
    with within_depth():
        classes = {each.name: each for each in module.classes if holds_data(module, each)}
        if not root and not classes:
            raise NoSchema("this Python has no Pydantic model, dataclass or TypedDict to take a schema from")
        uses = {name: {other.name for other in classes_used(module, each)} for name, each in classes.items()}
        root = root or likeliest_root(uses, [name.id for name in sent(module)])
    named = classes.get(root) or module.member(module.tree, root)
    if not isinstance(named, ast.expr | ast.stmt):
        raise NoSuchRoot(root, classes)
    return _source(module, _name_for(root, named), Origin(root, module.span(named)), tuple(classes))


def has_pydantic_class(text: str, file: Path) -> bool:
    """Also by way of a base in another of the project's files. Code that cannot be read shows none."""
    try:
        with within_depth():
            return inherits_a_model(PythonModule(text), file)
    except DocumentError:
        return False


def read_models(text: str, file: Path | None = None) -> list[Model]:
    """The schema of each class that is a model in its own right, once for each use. Raises DocumentError."""
    module = PythonModule(text)
    with within_depth():
        uses = uses_in(module)
        models = models_in(module, uses, file)
    sources = []
    for each in models:
        module.budget = Budget()  # the limit is that of one schema
        root = Origin(each.name, module.span(each))
        source = _source(module, _name_for(each.name, each), root, (), is_template=True)
        sources += [Model(source, use) for use in distinct(uses.get(each, ()))]
    return sources


def _name_for(name: str, definition: ast.expr | ast.stmt) -> ast.Name:
    """A name just past its definition means that definition, in whichever scope it stands."""
    return ast.Name(name, lineno=definition.end_lineno or 1, col_offset=definition.end_col_offset or 0)


def source_of(module: PythonModule, node: ast.expr) -> Source:
    """The schema that an expression of the module stands for, such as `Invoice` or `list[Invoice]`."""
    return _source(module, node, Origin(ast.unparse(node), module.span(node)), ())


def _source(
    module: PythonModule, node: ast.expr, root: Origin, roots: tuple[str, ...], *, is_template: bool = False
) -> Source:
    """In a template, other code will fill in a generic class's variables, so they are unknown and not `Any`."""
    models = Models(module)
    if is_template and isinstance(definition := module.meaning(node), ast.ClassDef):
        models.hints.left_open = models.hints.variables_in(definition.bases)
    with within_depth(), models.reading.at(root.field):
        hint = models.hints.read(node, {})
        schema = with_root_on_top(models.schema(hint), models.definitions)
        kind = models.classes.record(hint).kind if hint.name == "class" else ""
        syntax = _SYNTAXES.get(kind, "Pydantic")
        return source_from(module.text, syntax, _sorted(schema, {}), root, roots, models.reading.unknowns)


def _sorted(value: Any, done: dict[int, Any], parent: str = "") -> Any:
    """Pydantic sorts keywords, but not fields or defaults. `done` keeps shared parts shared."""
    if isinstance(value, list):
        return [_sorted(item, done, parent) for item in value]
    if not isinstance(value, dict):
        return value
    if id(value) not in done:
        keys = value if parent in ("properties", "default") else sorted(value)
        done[id(value)] = {key: _sorted(value[key], done, key) for key in keys}
    return done[id(value)]
