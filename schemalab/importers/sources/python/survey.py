"""Which of a module's classes are models in their own right, how they use each other, and which the code sends."""

import ast
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from schemalab.importers.sources.python.frameworks import TO_A_HELPER
from schemalab.importers.sources.python.module import PythonModule, subscripts, unquoted
from schemalab.importers.sources.python.project import TABLE, ancestors
from schemalab.importers.sources.python.values import enum_bases
from schemalab.importers.sources.roots import is_ignored, outermost

_SENT_AS = {*TO_A_HELPER, "response_model"}
_SENT_TO = {"with_structured_output", "pydantic_function_tool", "TypeAdapter"}
_PYDANTIC_BASES = {"BaseModel", "GenericModel", "RootModel", "SQLModel"}
_MODEL_BASES = {*_PYDANTIC_BASES, "TypedDict"}
_OTHER_BASES = {"Generic", "ABC", "object", "Protocol", "NamedTuple"}
_NOT_IN_A_SCHEMA = {"Literal", "ClassVar", "Callable", "type", "Type", "SkipJsonSchema"}


def models_in(module: PythonModule, used: Collection[ast.ClassDef], file: Path | None) -> list[ast.ClassDef]:
    """Those that the code sends, and those that no other model uses. From `file`, imported bases are followed."""
    classes = [each for each in module.classes if holds_data(module, each)]
    handed = [each for name in sent(module) if (each := module.meaning(name)) in classes] + list(used)
    kinds = {each: "model" if each in handed else _kind(module, each, file) for each in classes}
    models = [each for each in classes if kinds[each] == "model" and not is_ignored(module.text, module.span(each))]
    settings = [each for each in classes if kinds[each] == "settings"]
    return outermost(models, {each: classes_used(module, each) for each in classes}, handed, settings)


def inherits_a_model(module: PythonModule, file: Path) -> bool:
    classes = (each for each in module.classes if holds_data(module, each))
    return any(ancestors(module, file, base) & _PYDANTIC_BASES for each in classes for base in each.bases)


def holds_data(module: PythonModule, definition: ast.ClassDef) -> bool:
    if enum_bases(module, definition) or definition.name == "Config":
        return False
    bases = {module.name(base) for base in definition.bases}
    if any(name.endswith(("Error", "Exception")) for name in bases):
        return False
    has_fields = any(isinstance(node, ast.AnnAssign) for node in definition.body)
    is_derived = any(_class_behind(module, base) for base in definition.bases)
    return has_fields or is_derived or bool(bases & {"BaseModel", "RootModel", "TypedDict"})


def classes_used(module: PythonModule, definition: ast.ClassDef) -> set[ast.ClassDef]:
    """Those in its bases and the hints of its fields, and behind the aliases among them."""
    pending: list[ast.AST] = [*definition.bases, *(each.annotation for each in _fields(module, definition))]
    seen: set[ast.AST] = set()
    for node in pending:
        node = unquoted(node) if isinstance(node, ast.Constant) else node
        if module.name(node) in _NOT_IN_A_SCHEMA:
            continue
        if isinstance(node, ast.Subscript) and module.name(node) == "Annotated":
            pending += subscripts(node)[:1]
        elif not isinstance(node, ast.Name | ast.Attribute):
            pending += ast.iter_child_nodes(node)
        elif isinstance(meaning := module.meaning(node), ast.AST) and meaning not in seen:
            module.budget.spend(node.lineno)
            seen.add(meaning)
            value = vars(meaning)["value"] if type(meaning).__name__ == "TypeAlias" else meaning
            pending += [value] if isinstance(value, ast.expr) and module.name(value) != "TypeVar" else []
    return {each for each in seen if isinstance(each, ast.ClassDef)}


def sent(module: PythonModule) -> list[ast.Name]:
    """The names that the code hands to an SDK, or asks for their schema."""
    found: list[ast.expr] = []
    for node in ast.walk(module.tree):
        match node:
            case ast.keyword(arg=name, value=value) if name in _SENT_AS:
                found.append(value)
            case ast.Attribute(value=value, attr="model_json_schema"):
                found.append(value)
            case ast.Call(args=[value, *_]) if module.name(node) in _SENT_TO:
                found.append(value)
    return [node for node in sorted(found, key=lambda node: node.lineno) if isinstance(node, ast.Name)]


def _kind(module: PythonModule, definition: ast.ClassDef, file: Path | None) -> Literal["model", "settings", "helper"]:
    family = [definition]
    for each in family:
        module.budget.spend(each.lineno)
        family += [parent for base in each.bases if (parent := _class_behind(module, base)) and parent not in family]
    imported = [base for each in family for base in each.bases if not _class_behind(module, base)]
    bases = {name for base in imported for name in (ancestors(module, file, base) if file else [module.name(base)])}
    if "BaseSettings" in bases:
        return "settings"
    fields = [field for each in family for field in _fields(module, each)]
    if definition.name.startswith("_") or TABLE in bases or not (fields or "RootModel" in map(module.name, imported)):
        return "helper"
    if bases & _MODEL_BASES:
        return "model"
    if "dataclass" in {module.name(mark) for each in family for mark in each.decorator_list}:
        is_service = any(isinstance(node, ast.AsyncFunctionDef) for node in definition.body)
        has_callback = any(module.name(node) == "Callable" for each in fields for node in ast.walk(each.annotation))
        return "helper" if is_service or has_callback else "model"
    # A base that could not be followed may be a BaseModel, or that of a service or a database table.
    has_behaviour = any(
        (isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.decorator_list)
        or (isinstance(node, ast.AnnAssign) and module.name(node.annotation) == "Mapped")
        for node in definition.body
    )
    looks_like_model = not has_behaviour or any(module.name(field.value) == "Field" for field in fields)
    return "model" if bases - _OTHER_BASES and looks_like_model else "helper"


def _class_behind(module: PythonModule, base: ast.expr) -> ast.ClassDef | None:
    meaning = module.meaning(base.value if isinstance(base, ast.Subscript) else base)
    return meaning if isinstance(meaning, ast.ClassDef) else None


def _fields(module: PythonModule, definition: ast.ClassDef) -> list[ast.AnnAssign]:
    return [
        node
        for node in definition.body
        if isinstance(node, ast.AnnAssign)
        and not module.name(node.target).startswith(("_", "model_config"))
        and module.name(node.annotation) != "ClassVar"
        and module.name(node.value) != "Relationship"
    ]
