"""A type hint's syntax -> the type that it means, with aliases, quotes and type variables worked out."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from schemalab.importers.sources.python import known
from schemalab.importers.sources.python.module import PythonModule, subscripts, unquoted
from schemalab.importers.sources.python.values import value_of
from schemalab.importers.sources.reading import Computed

Options = Mapping[str, ast.expr]  # as `Field` names them
EXTRA, UNREAD = "extra:", "unread:"  # prefixes for a keyword that `Field` passes on, and for a mark that we cannot read


@dataclass(frozen=True)
class Hint:
    """`name` is a library's type, or one of: union, literal, class, alias, validated, unknown, `...`."""

    name: str
    node: ast.expr = field(compare=False)
    arguments: tuple["Hint", ...] = ()
    values: tuple[Any, ...] = ()  # of a literal; of an alias, its name
    definition: ast.AST | None = None  # of a class or an alias
    options: Options = field(default_factory=dict)

    def given(self, options: Options) -> "Hint":
        return replace(self, options={**self.options, **options})


Variables = Mapping[str, Hint]


class Hints:
    """With `names_aliases`, a plain alias stays a name, as one made by `type` or `TypeAliasType` always does."""

    def __init__(self, module: PythonModule, *, names_aliases: bool = False) -> None:
        self._module = module
        self._names_aliases = names_aliases
        self._open_aliases: list[ast.expr] = []
        self.left_open: list[str] = []  # type variables that stand for an unknown type where nothing fills them in

    def read(self, written: ast.expr, variables: Variables) -> Hint:
        self._module.budget.spend(written.lineno)
        match node := unquoted(written):
            case ast.Constant(value=None):
                return Hint("None", node)
            case ast.Constant(value=value) if value is ...:
                return Hint("...", node)
            case ast.BinOp(op=ast.BitOr()):
                return union(node, [self.read(node.left, variables), self.read(node.right, variables)])
            case ast.Name(id=name) if name in variables:
                return variables[name]
            case ast.Name(id=name) if name in self.left_open:
                return Hint("unknown", node)
            case ast.Call():
                return self._called(node, variables)
        head = node.value if isinstance(node, ast.Subscript) else node
        if isinstance(meaning := self._module.meaning(head), ast.AST):
            arguments = tuple(self.read(each, variables) for each in subscripts(node))
            return self._local(node, self._module.name(head), meaning, arguments)
        return self._library(node, self._module.library_name(node), variables)

    def aliased(self, alias: Hint) -> Hint:
        """What a named alias stands for."""
        value = alias.definition
        assert isinstance(value, ast.expr)
        self._open_aliases.append(value)
        try:
            return self.read(value, dict(zip(self.variables_in([value]), alias.arguments, strict=False)))
        finally:
            self._open_aliases.pop()

    def variables_in(self, nodes: list[ast.expr]) -> list[str]:
        """The type variables that some hints mention, in order."""
        names = [part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]
        self._module.budget.spend(nodes[0].lineno if nodes else 1, len(names))
        found = (name for name in names if self._module.name(self.call_behind(name)) == "TypeVar")
        return list(dict.fromkeys(name.id for name in sorted(found, key=lambda name: (name.lineno, name.col_offset))))

    def options(self, mark: ast.expr) -> dict[str, ast.expr] | None:
        """What `Field(ge=0)`, `Gt(0)` and the like say; None for anything else."""
        call = self.call_behind(mark)
        if call is None or (name := self._module.name(call)) not in known.MARKS:
            return None
        options = dict(zip(known.MARKS[name], call.args, strict=False))
        for word in call.keywords:
            options |= self.keywords(word) if word.arg != "metadata" else self.entries(word.value) or {}
        if isinstance(default := options.get("default"), ast.Constant) and default.value is ...:
            del options["default"]
        is_extra = {key for key in options if name == "Field" and key not in known.FIELD_OPTIONS and ":" not in key}
        return {EXTRA * (key in is_extra) + key: node for key, node in options.items()}

    def keywords(self, word: ast.keyword) -> dict[str, ast.expr]:
        if word.arg:
            return {known.OLD_SPELLINGS.get(word.arg, word.arg): word.value}
        entries = self.entries(word.value)
        return {f"{UNREAD}{word.lineno}": word.value} if entries is None else entries

    def entries(self, node: ast.expr) -> dict[str, ast.expr] | None:
        """Of `{"a": 1}`, `ConfigDict(a=1)`, or a name for one."""
        self._module.budget.spend(node.lineno)
        found: dict[str, ast.expr] = {}
        if isinstance(meaning := self._module.meaning(node), ast.expr):
            return self.entries(meaning)
        if isinstance(node, ast.Call) and self._module.name(node).lower().endswith("dict") and not node.args:
            words = node.keywords
        elif isinstance(node, ast.Dict) and all(isinstance(key, ast.Constant | None) for key in node.keys):
            pairs = zip((str(vars(key)["value"]) if key else None for key in node.keys), node.values, strict=True)
            words = [ast.copy_location(ast.keyword(key, item), item) for key, item in pairs]
        else:
            return None
        for word in words:
            found |= {word.arg: word.value} if word.arg else self.keywords(word)
        return found

    def call_behind(self, node: ast.expr) -> ast.Call | None:
        """The call itself, or the one that a name is bound to."""
        meaning = self._module.meaning(node) or node
        return meaning if isinstance(meaning, ast.Call) else None

    def _local(self, node: ast.expr, name: str, meaning: ast.AST, arguments: tuple[Hint, ...]) -> Hint:
        if isinstance(meaning, ast.ClassDef):
            return Hint("class", node, arguments, definition=meaning)
        if type(meaning).__name__ == "TypeAlias":
            return Hint("alias", node, arguments, (name,), vars(meaning)["value"])
        if not isinstance(meaning, ast.expr):
            return Hint("unknown", node)
        if isinstance(meaning, ast.Call) and self._module.name(meaning) == "TypeAliasType" and meaning.args[1:]:
            return Hint("alias", node, arguments, (name,), meaning.args[1])
        if arguments and isinstance(meaning, ast.Name) and isinstance(self._module.meaning(meaning), ast.ClassDef):
            return replace(self.read(meaning, {}), arguments=arguments)
        alias = Hint("alias", node, arguments, (name,), meaning)
        return alias if self._names_aliases or meaning in self._open_aliases else self.aliased(alias)

    def _library(self, node: ast.expr, name: str, variables: Variables) -> Hint:
        written = subscripts(node)
        if name == "Literal":
            return self._literal(node, written)
        if name == "Annotated" and written:
            hint = self.read(written[0], variables)
            for mark in written[1:]:
                hint = self._marked(hint, mark)
            return hint
        arguments = [self.read(each, variables) for each in written]
        if name in ("Optional", "Union") and arguments:
            return union(node, arguments + [Hint("None", node)] * (name == "Optional"))
        if name in ("Required", "NotRequired", "SkipJsonSchema") and arguments:
            return arguments[0].given({name: node})
        if name in known.TRANSPARENT and arguments:
            return arguments[0]
        if name in known.SIGNED:
            kind, bound = known.SIGNED[name]
            return Hint(kind, node, options={bound: ast.copy_location(ast.Constant(0), node)})
        return Hint(name or "unknown", node, tuple(arguments))

    def _literal(self, node: ast.expr, written: list[ast.expr]) -> Hint:
        values: list[Any] = []
        try:
            for item in written:
                meaning = self._module.meaning(item) or item
                if isinstance(meaning, ast.Subscript) and (inner := self.read(item, {})).name == "literal":
                    values += inner.values
                else:
                    value = value_of(self._module, item.value if isinstance(item, ast.Starred) else item)
                    values += value if isinstance(value, list) else [value]
        except Computed:
            values = []
        distinct = tuple({repr(value): value for value in values}.values())
        return Hint("literal", node, values=distinct) if values else Hint("unknown", node)

    def _marked(self, hint: Hint, mark: ast.expr) -> Hint:
        if (options := self.options(mark)) is not None:
            return hint.given(options)
        name = self._module.name(self.call_behind(mark) or mark)
        if isinstance(mark, ast.Constant):
            return hint.given({"doc": mark})
        if name in known.VALIDATORS:  # limits that follow it no longer reach the type itself
            limits = {key: node for key, node in hint.options.items() if key in known.LIMITS}
            rest = {key: node for key, node in hint.options.items() if key not in known.LIMITS}
            inner = Hint("Any", mark) if name == "PlainValidator" else replace(hint, options=limits)
            return Hint("validated", mark, (inner,), options=rest)
        if name == "SkipJsonSchema":
            return hint.given({name: mark})
        return hint if name in known.HARMLESS_MARKS else hint.given({f"{UNREAD}{mark.lineno}:{mark.col_offset}": mark})

    def _called(self, call: ast.Call, variables: Variables) -> Hint:
        name = self._module.library_name(call)
        options = {key: node for word in call.keywords for key, node in self.keywords(word).items()}
        if name == "NewType" and call.args[1:]:
            return self.read(call.args[1], variables)
        if name == "TypeVar":  # one that nothing fills in
            choices = [options[key] for key in ("default", "bound") if key in options][:1] or call.args[1:]
            return union(call, [self.read(each, variables) for each in choices]) if choices else Hint("Any", call)
        if name not in known.CONSTRAINED:
            return Hint("unknown", call)
        items = call.args[:1] or [options[key] for key in ("item_type",) if key in options]
        return Hint(known.CONSTRAINED[name], call, tuple(self.read(each, variables) for each in items), options=options)


def union(node: ast.expr, members: list[Hint]) -> Hint:
    flat = [part for each in members for part in (each.arguments if _is_bare_union(each) else [each])]
    return Hint("union", node, tuple(flat)) if len(flat) > 1 else flat[0]


def _is_bare_union(hint: Hint) -> bool:
    return hint.name == "union" and not hint.options
