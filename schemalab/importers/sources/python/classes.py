"""What a class declares, with all that it inherits: fields, configuration, and code that checks its values."""

import ast
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from schemalab.importers.sources.python import known
from schemalab.importers.sources.python.hints import UNREAD, Hint, Hints, Options, Variables
from schemalab.importers.sources.python.module import Located, PythonModule, subscripts, unquoted
from schemalab.importers.sources.reading import brief

Kind = Literal["model", "root", "dataclass", "TypedDict", "NamedTuple", "plain"]

_KINDS: dict[str, Kind] = {"RootModel": "root", "TypedDict": "TypedDict", "NamedTuple": "NamedTuple"}
_KINDS |= dict.fromkeys(("BaseModel", "GenericModel", "SQLModel", "BaseSettings"), "model")
_EMPTY_BASES = {"Generic", "ABC", "object", "Protocol"}
_VALIDATORS = {"field_validator", "model_validator", "validator", "root_validator"}
_HOOKS = {"model_post_init", "__post_init__", "__init__", "model_json_schema"}
_HOOKS |= {"__get_pydantic_core_schema__", "__get_pydantic_json_schema__"}


@dataclass(frozen=True)
class Member:
    """A class's field or a function's parameter. Its default is among the options of its hint."""

    owner: str
    name: str
    hint: Hint
    node: Located
    annotation: ast.expr | None
    is_total: bool = True
    docstring: str = ""

    @property
    def is_required(self) -> bool:
        options = self.hint.options.keys()
        is_asked = "Required" in options or (self.is_total and "NotRequired" not in options)
        return is_asked and not options & {"default", "default_factory"}


@dataclass
class Record:
    kind: Kind = "plain"
    members: dict[str, Member] = field(default_factory=dict)
    config: dict[str, ast.expr] = field(default_factory=dict)
    unread: dict[Located, tuple[str, str]] = field(default_factory=dict)  # the field, and what it is


class Classes:
    def __init__(self, module: PythonModule, hints: Hints) -> None:
        self._module = module
        self._hints = hints
        self._open: list[ast.ClassDef] = []

    def record(self, hint: Hint) -> Record:
        definition = hint.definition
        assert isinstance(definition, ast.ClassDef)
        variables = dict(zip(self._parameters(definition), hint.arguments, strict=False))
        record = self._inherited(definition, variables)
        for decorator in definition.decorator_list:
            self._decorate(record, decorator)
        record.config |= {word.arg: word.value for word in definition.keywords if word.arg}
        for node, after in zip(definition.body, [*definition.body[1:], None], strict=True):
            self._module.budget.spend(node.lineno)
            record.config |= self._config_in(node)
            if member := self._member(definition, record, node, variables):
                record.members[member.name] = replace(member, docstring=_docstring(after))
            elif isinstance(node, ast.FunctionDef | ast.Assign):
                record.unread |= dict(self._checks(definition.name, node))
        return record

    def with_default(self, hint: Hint, default: ast.expr | None) -> Hint:
        if default is None or (isinstance(default, ast.Constant) and default.value is ...):
            return hint
        is_field = self._module.name(self._hints.call_behind(default)) in known.FIELD_CALLS
        options = self._hints.options(default) if is_field else None
        return _assigned(hint, {"default": default} if options is None else options)

    def _parameters(self, definition: ast.ClassDef) -> list[str]:
        declared = [parameter.name for parameter in getattr(definition, "type_params", ())]
        generic = [base for base in definition.bases if self._module.name(base) == "Generic"]
        return declared or self._hints.variables_in(generic or definition.bases)

    def _inherited(self, definition: ast.ClassDef, variables: Variables) -> Record:
        self._open.append(definition)
        parents = [self._parent(definition.name, base, variables) for base in definition.bases]
        self._open.pop()
        record = Record(next((parent.kind for parent in parents if parent.kind != "plain"), "plain"))
        for parent in parents:  # for Pydantic the last base's configuration wins, but the first base's field
            record.config |= parent.config
            record.unread |= parent.unread
        for parent in parents if record.kind == "TypedDict" else reversed(parents):
            self._module.budget.spend(definition.lineno, len(parent.members))
            record.members |= parent.members
        return record

    def _parent(self, child: str, base: ast.expr, variables: Variables) -> Record:
        hint = self._hints.read(base, variables)
        if hint.name == "class" and hint.definition not in self._open:
            return self.record(hint)
        if hint.name == "RootModel" and hint.arguments:
            return Record("root", {"root": Member(child, "root", hint.arguments[0], base, subscripts(base)[0])})
        if hint.name in _KINDS or hint.name in _EMPTY_BASES:
            return Record(_KINDS.get(hint.name, "plain"))
        return Record(unread={base: (child, f"what it inherits from {brief(ast.unparse(base))}")})

    def _decorate(self, record: Record, decorator: ast.expr) -> None:
        name = self._module.name(decorator)
        if name == "dataclass":
            record.kind = "dataclass"
        if isinstance(decorator, ast.Call) and name in ("dataclass", "with_config"):
            for config in [*decorator.args, *(word.value for word in decorator.keywords if word.arg == "config")]:
                record.config |= self._config(config)
            record.config |= {word.arg: word.value for word in decorator.keywords if word.arg and name != "dataclass"}

    def _config_in(self, node: ast.stmt) -> Options:
        match node:
            case ast.ClassDef(name="Config", body=body):
                assignments = (each for each in body if isinstance(each, ast.Assign))
                return {self._module.name(each.targets[0]): each.value for each in assignments}
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ) if name in ("model_config", "__pydantic_config__"):
                return self._config(value)
        return {}

    def _config(self, node: ast.expr) -> Options:
        entries = self._hints.entries(node)
        return {f"{UNREAD}{node.lineno}": node} if entries is None else entries

    def _member(self, definition: ast.ClassDef, record: Record, node: ast.stmt, variables: Variables) -> Member | None:
        if not (isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name)):
            return None
        name, written = node.target.id, self._module.name(unquoted(node.annotation))
        is_model = record.kind not in ("TypedDict", "dataclass")
        is_constant = written in ("ClassVar", "KW_ONLY") or (written == "Final" and node.value and is_model)
        is_relation = self._module.name(node.value) == "Relationship"  # SQLModel's
        if is_constant or is_relation or name == "model_config" or (name.startswith("_") and is_model):
            return None
        hint = self.with_default(self._hints.read(node.annotation, variables), node.value)
        is_total = not any(word.arg == "total" and ast.unparse(word.value) == "False" for word in definition.keywords)
        return Member(definition.name, name, hint, node, node.annotation, is_total)

    def _checks(self, owner: str, node: ast.FunctionDef | ast.Assign) -> Iterator[tuple[Located, tuple[str, str]]]:
        if isinstance(node, ast.Assign):  # `_check = field_validator("a")(check)`
            name, marks = ast.unparse(node.targets[0]), [node.value]
        else:
            name, marks = node.name, node.decorator_list
        if name in _HOOKS:
            yield node, (owner, f"the method `{name}`")
        for mark in marks:
            if self._module.name(mark) in _VALIDATORS:
                named = [each.value for each in getattr(mark, "args", ()) if isinstance(each, ast.Constant)]
                yield node, (f"{owner}.{named[0]!s}" if len(named) == 1 else owner, f"the validator `{name}`")


def _assigned(hint: Hint, options: Options) -> Hint:
    """The limits of `= Field(...)` come before the validators of its annotation."""
    if hint.name != "validated":
        return hint.given(options)
    limits = {key: node for key, node in options.items() if key in known.LIMITS}
    rest = {key: node for key, node in options.items() if key not in known.LIMITS}
    return replace(hint, arguments=(_assigned(hint.arguments[0], limits),)).given(rest)


def _docstring(node: ast.stmt | None) -> str:
    match node:
        case ast.Expr(value=ast.Constant(value=str() as text)):
            return inspect.cleandoc(text)
    return ""
