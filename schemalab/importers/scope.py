"""What the names in a pasted Python module stand for, as far as its syntax tree shows."""

import ast
from typing import Any

from schemalab.text import jsontext

_ENUMS = {"Enum", "StrEnum", "IntEnum", "Flag", "IntFlag"}
_RECORDS = {"TypedDict", "BaseModel", "NamedTuple", "Struct"}
_MOST_STEPS = 100_000


class Unknown(Exception):
    """Only running the code would tell."""


class Scope:
    def __init__(self, module: ast.Module) -> None:
        self.classes: dict[str, ast.ClassDef] = {}
        self.assigned: dict[str, ast.expr] = {}
        self._imported: dict[str, str] = {}
        self._steps = 0
        for node in module.body:
            match node:
                case ast.ClassDef():
                    self.classes[node.name] = node
                    inner = (child for child in node.body if isinstance(child, ast.ClassDef))
                    self.classes.update((child.name, child) for child in inner if child.name not in self.classes)
                case ast.ImportFrom():
                    self._imported.update((alias.asname, alias.name) for alias in node.names if alias.asname)
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    self.assigned[name] = value
                case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                    self.assigned[name] = value
                case _ if type(node).__name__ == "TypeAlias":  # Python 3.12's `type X = ...`
                    self.assigned[vars(node)["name"].id] = vars(node)["value"]

    def name(self, node: ast.expr | None) -> str:
        """The last name in `typing.List[int]`, `Field(...)` and the like."""
        match node:
            case ast.Name(id=name):
                return self._imported.get(name, name)
            case ast.Attribute(attr=name):
                return name
            case ast.Subscript(value=inner) | ast.Call(func=inner):
                return self.name(inner)
        return ""

    def lineage(self, definition: ast.ClassDef) -> list[ast.ClassDef]:
        """The class and its ancestors in this module, oldest first."""
        family = {definition.name: definition}
        pending = [definition]
        for member in pending:
            for base in map(self.name, member.bases):
                if base in self.classes and base not in family:
                    family[base] = self.classes[base]
                    pending.append(family[base])
        return pending[::-1]

    def bases(self, definition: ast.ClassDef) -> set[str]:
        return {self.name(base) for member in self.lineage(definition) for base in member.bases}

    def is_enum(self, definition: ast.ClassDef) -> bool:
        return bool(self.bases(definition) & _ENUMS)

    def is_data(self, definition: ast.ClassDef) -> bool:
        return bool(self.bases(definition) & (_ENUMS | _RECORDS))

    def enum_values(self, definition: ast.ClassDef, depth: int = 0) -> dict[str, Any]:
        values: dict[str, Any] = {}
        self._steps = self._steps if depth else 0
        is_text, last = "StrEnum" in self.bases(definition), 0
        for node in definition.body:
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if not name.startswith("_"):
                    if self.name(value) == "auto":
                        values[name] = name.lower() if is_text else last + 1
                    elif not (isinstance(value, ast.Name) and value.id in values):  # else an alias
                        values[name] = self._evaluate(value, depth + 1)
                    last = values[name] if isinstance(values.get(name), int) else last
        return values

    def value(self, node: ast.expr) -> Any:
        """The JSON value of a literal, a constant of the module or an enum's member. Raises Unknown."""
        self._steps = 0
        value = self._evaluate(node, 0)
        try:
            return jsontext.parse_strict(jsontext.compact(value))
        except (TypeError, ValueError):
            raise Unknown from None

    def _evaluate(self, node: ast.expr, depth: int) -> Any:
        self._steps += 1  # constants made of constants can stand for a huge value
        if depth > 20 or self._steps > _MOST_STEPS:
            raise Unknown
        match node:
            case ast.Constant(value=str() as text):
                self._steps += len(text) // 10
                return jsontext.mend(text)
            case ast.Constant(value=int() | float() | None as value):
                return value
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                return -number
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return [self._evaluate(item, depth + 1) for item in items]
            case ast.Dict(keys=keys, values=values):
                pairs = ((key or ast.Starred(item), item) for key, item in zip(keys, values, strict=True))
                return {str(self._evaluate(key, depth + 1)): self._evaluate(item, depth + 1) for key, item in pairs}
            case ast.Name(id=name) if name in self.assigned:
                return self._evaluate(self.assigned[name], depth + 1)
            case ast.Attribute(value=ast.Attribute() as member, attr="value"):
                return self._evaluate(member, depth + 1)
            case ast.Attribute(value=owner, attr=name) if self.name(owner) in self.classes:
                if name in (members := self.enum_values(self.classes[self.name(owner)], depth)):
                    return members[name]
        raise Unknown
