"""Pydantic models, dataclasses and TypedDicts, read from their syntax tree. The source is never run."""

import ast
from typing import Any

from schemalab.importers.sources.python.models import Models
from schemalab.importers.sources.python.module import PythonModule, unquoted
from schemalab.importers.sources.python.values import enum_bases, value_of
from schemalab.importers.sources.reading import source_from, with_root_on_top, within_depth
from schemalab.importers.sources.roots import NoSchema, NoSuchRoot, likeliest_root
from schemalab.text.document import Origin, Source
from schemalab.text.document.model import Syntax

__all__ = ["PythonModule", "read_source", "source_of", "value_of"]

_SENT_AS = {"response_format", "response_model", "response_schema", "text_format", "output_format", "output_type"}
_SENT_TO = {"with_structured_output", "pydantic_function_tool", "TypeAdapter"}
_SYNTAXES: dict[str, Syntax] = {"dataclass": "dataclass", "TypedDict": "TypedDict"}


def read_source(text: str, root: str = "") -> Source:
    """The schema of the class or alias named `root`, or else of the likeliest class. Raises DocumentError."""
    module = PythonModule(text)
    with within_depth():
        classes = {each.name: each for each in module.classes if _holds_data(module, each)}
        if not root and not classes:
            raise NoSchema("this Python has no Pydantic model, dataclass or TypedDict to take a schema from")
        root = root or likeliest_root({name: _names_in(module, each) for name, each in classes.items()}, _sent(module))
    named = classes.get(root) or module.member(module.tree, root)
    if not isinstance(named, ast.expr | ast.stmt):
        raise NoSuchRoot(root, classes)
    # A name just past its definition means that definition, in whichever scope it stands.
    name = ast.Name(root, lineno=named.end_lineno or 1, col_offset=named.end_col_offset or 0)
    return _source(module, name, Origin(root, module.span(named)), tuple(classes))


def source_of(module: PythonModule, node: ast.expr) -> Source:
    """The schema that an expression of the module stands for, such as `Invoice` or `list[Invoice]`."""
    return _source(module, node, Origin(ast.unparse(node), module.span(node)), ())


def _source(module: PythonModule, node: ast.expr, root: Origin, roots: tuple[str, ...]) -> Source:
    models = Models(module)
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


def _holds_data(module: PythonModule, definition: ast.ClassDef) -> bool:
    if enum_bases(module, definition) or definition.name == "Config":
        return False
    bases = {module.name(base) for base in definition.bases}
    if any(name.endswith(("Error", "Exception")) for name in bases):
        return False
    has_fields = any(isinstance(node, ast.AnnAssign) for node in definition.body)
    heads = (base.value if isinstance(base, ast.Subscript) else base for base in definition.bases)
    is_derived = any(isinstance(module.meaning(head), ast.ClassDef) for head in heads)
    return has_fields or is_derived or bool(bases & {"BaseModel", "RootModel", "TypedDict"})


def _names_in(module: PythonModule, definition: ast.ClassDef) -> set[str]:
    """Those in its bases and hints, and behind the aliases among them."""
    pending = [*definition.bases, *(node.annotation for node in definition.body if isinstance(node, ast.AnnAssign))]
    names: set[str] = set()
    for hint in pending:
        for node in ast.walk(hint):
            if isinstance(node, ast.Constant) and (inner := unquoted(node)) is not node:
                pending.append(inner)
            elif isinstance(node, ast.Name | ast.Attribute) and module.name(node) not in names:
                module.budget.spend(node.lineno)
                names.add(module.name(node))
                pending += [meaning] if isinstance(meaning := module.meaning(node), ast.expr) else []
    return names


def _sent(module: PythonModule) -> list[str]:
    """The names that the code hands to an SDK, or asks for their schema."""
    sent: list[ast.expr] = []
    for node in ast.walk(module.tree):
        match node:
            case ast.keyword(arg=name, value=value) if name in _SENT_AS:
                sent.append(value)
            case ast.Attribute(value=value, attr="model_json_schema"):
                sent.append(value)
            case ast.Call(args=[value, *_]) if module.name(node) in _SENT_TO:
                sent.append(value)
    return [node.id for node in sorted(sent, key=lambda node: node.lineno) if isinstance(node, ast.Name)]
