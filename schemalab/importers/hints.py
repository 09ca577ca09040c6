"""Type hints, as syntax, to JSON Schema."""

import ast
import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from schemalab.importers.docstrings import Docstring, read_docstring
from schemalab.importers.imported import object_schema
from schemalab.importers.scope import Scope, Unknown

_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_FORMATS = {"datetime": "date-time", "date": "date", "time": "time", "timedelta": "duration", "UUID": "uuid"}
_FORMATS |= {"EmailStr": "email", "HttpUrl": "uri", "AnyUrl": "uri", "IPv4Address": "ipv4", "IPv6Address": "ipv6"}
_PLAIN: dict[str, dict[str, Any]] = {
    **{name: {"type": "string"} for name in ("str", "bytes", "Path", "constr", "StrictStr")},
    **{name: {"type": "integer"} for name in ("int", "conint", "StrictInt")},
    **{name: {"type": "number"} for name in ("float", "Decimal", "confloat")},
    **{name: {"type": "string", "format": spelling} for name, spelling in _FORMATS.items()},
    "bool": {"type": "boolean"},
    "PositiveInt": {"type": "integer", "minimum": 1},
    "NonNegativeInt": {"type": "integer", "minimum": 0},
    "PositiveFloat": {"type": "number", "exclusiveMinimum": 0},
    "Any": {},
    "object": {},
}
_LISTS = {"list", "sequence", "iterable", "collection", "deque", "mutablesequence"}
_MAPS = {"dict", "mapping", "mutablemapping", "defaultdict", "ordereddict"}
_FIELD_CALLS = {"Field", "field", "Query", "Body"}
_KEYWORDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_KEYWORDS |= {"min_length": "minLength", "max_length": "maxLength", "multiple_of": "multipleOf", "regex": "pattern"}
_KEYWORDS |= {name: name for name in ("description", "title", "pattern", "examples")}
_MARKERS = {"Ge": "ge", "Gt": "gt", "Le": "le", "Lt": "lt", "MinLen": "min_length", "MaxLen": "max_length"}
_MARKERS |= {"MultipleOf": "multiple_of", "Doc": "description"}


class Member(NamedTuple):
    """A function's parameter or a class's field."""

    name: str
    hint: ast.expr | None
    default: ast.expr | None
    total: bool = True


class Hints:
    """Classes and aliases become references into `definitions`."""

    def __init__(self, scope: Scope, notes: list[str]) -> None:
        self.definitions: dict[str, Any] = {}
        self._scope = scope
        self._notes = notes

    def object_of(self, owner: str, members: Iterable[Member], docstring: Docstring) -> dict[str, Any]:
        properties, required = {}, []
        for member in members:
            if self._scope.name(member.hint) in ("Context", "RunContext") and not self._is_local(member.hint):
                self._notes.append(f"{member.name} of {owner} is left out: a framework supplies it.")
                continue
            key, schema, needed = self._member(owner, member, docstring)
            properties[key] = schema
            required += [key] if needed else []
        return object_schema(properties, required)

    def _member(self, owner: str, member: Member, docstring: Docstring) -> tuple[str, dict[str, Any], bool]:
        hint, default = _unquoted(member.hint), member.default
        fields = [*(_arguments(hint)[1:] if self._scope.name(hint) == "Annotated" else [])]
        if hint is None and member.name in docstring.types:
            hint = ast.Constant(docstring.types[member.name].replace(" or ", " | "))
        schema = {} if hint is None else self.schema(hint)
        if isinstance(default, ast.Call) and self._scope.name(default) in _FIELD_CALLS:
            schema = self._constrained(schema, default)
            fields.append(default)
            default = default.args[0] if default.args else None
        options = {word.arg: word.value for call in fields if isinstance(call, ast.Call) for word in call.keywords}
        default = options.get("default", default)
        if isinstance(default, ast.Constant) and default.value is ...:
            default = None
        if default is not None:
            schema = self._with_default(schema, default, guess_type=hint is None)
        if hint is None:
            guess = f"is taken as {schema['type']} from its default" if "type" in schema else "accepts anything"
            self._notes.append(f"{member.name} of {owner} has no type hint, so it {guess}.")
        if member.name in docstring.parameters:
            schema.setdefault("description", docstring.parameters[member.name])
        marks = {self._scope.name(node) for node in (hint, *_arguments(hint)[:1])}
        needed = "Required" in marks or (member.total and "NotRequired" not in marks)
        alias = options.get("alias")
        key = alias.value if isinstance(alias, ast.Constant) and isinstance(alias.value, str) else member.name
        return key, schema, needed and default is None and "default_factory" not in options

    def _with_default(self, schema: dict[str, Any], default: ast.expr, guess_type: bool) -> dict[str, Any]:
        try:
            value = self._scope.value(default)
        except Unknown:
            self._notes.append(f"The default on line {default.lineno} is left out: only running it would give a value.")
            return schema
        if value is None and schema and not guess_type:
            words = {"description": schema.pop("description")} if "description" in schema else {}
            schema = _union([schema, {"type": "null"}]) | words
        elif guess_type and value is not None:
            schema = {"type": _JSON_TYPES[type(value)]} | schema
        return schema | {"default": value}

    def schema(self, written: ast.expr) -> dict[str, Any]:
        node = _unquoted(written)
        match node:
            case ast.Constant(value=None):
                return {"type": "null"}
            case ast.BinOp(op=ast.BitOr()):
                return _union([self.schema(node.left), self.schema(node.right)])
            case ast.Call(args=[_, base]) if self._scope.name(node) == "NewType":
                return self.schema(base)
        name = self._scope.name(node)
        with contextlib.suppress(Unknown):
            if self._is_local(node):
                return self._reference(name)
            if name in _PLAIN:
                return self._constrained(dict(_PLAIN[name]), node)
            return self._generic(name, _arguments(node))
        self._notes.append(
            f"The type {ast.unparse(written)[:80]} is not known from this source, so it accepts anything."
        )
        return {}

    def _generic(self, name: str, arguments: list[ast.expr]) -> dict[str, Any]:
        match name, arguments:
            case "Optional", [inner]:
                return _union([self.schema(inner), {"type": "null"}])
            case "Union", [_, *_]:
                return _union([self.schema(inner) for inner in arguments])
            case "Literal", [_, *_]:
                return _choices([self._scope.value(item) for item in arguments])
            case "Annotated", [inner, *marks]:
                schema = self.schema(inner)
                for mark in marks:
                    schema = self._constrained(schema, mark)
                return schema
            case "Required" | "NotRequired" | "ReadOnly" | "Final", [inner]:
                return self.schema(inner)
        return self._container(name.lower(), arguments)

    def _container(self, name: str, arguments: list[ast.expr]) -> dict[str, Any]:
        if name in _MAPS:
            values = self.schema(arguments[-1]) if arguments else {}
            return {"type": "object"} | ({"additionalProperties": values} if values else {})
        if name == "tuple" and arguments and getattr(arguments[-1], "value", None) is not ...:
            items = [self.schema(item) for item in arguments]
            shape = {"items": items[0]} if all(item == items[0] for item in items) else {"prefixItems": items}
            return {"type": "array", **shape, "minItems": len(items), "maxItems": len(items)}
        if name not in {*_LISTS, "tuple", "set", "frozenset"}:
            raise Unknown
        schema = {"type": "array", "items": self.schema(arguments[0]) if arguments else {}}
        return schema | ({"uniqueItems": True} if name.endswith("set") else {})

    def _constrained(self, schema: dict[str, Any], mark: ast.expr | None) -> dict[str, Any]:
        """Adds what `Field(ge=0)`, `Gt(0)` or a bare description says."""
        if isinstance(mark, ast.Constant) and isinstance(mark.value, str):
            return schema | {"description": mark.value}
        if not isinstance(mark, ast.Call):
            return schema
        options = {word.arg: word.value for word in mark.keywords}
        if self._scope.name(mark) in _MARKERS and mark.args:
            options[_MARKERS[self._scope.name(mark)]] = mark.args[0]
        kinds = [branch.get("type") for branch in schema.get("anyOf", [schema])]
        measure = "Items" if "array" in kinds else "Properties" if "object" in kinds else "Length"
        for option, node in options.items():
            if option in _KEYWORDS:
                try:
                    schema = schema | {_KEYWORDS[option].replace("Length", measure): self._scope.value(node)}
                except Unknown:
                    self._notes.append(f"{option} on line {node.lineno} is left out: only running it would tell.")
        return schema

    def _is_local(self, node: ast.expr | None) -> bool:
        name = self._scope.name(node)
        return name in self._scope.classes or (isinstance(node, ast.Name) and name in self._scope.assigned)

    def _reference(self, name: str) -> dict[str, Any]:
        if name not in self.definitions:
            self.definitions[name] = {}  # so that a class can mention itself
            definition = self._scope.classes.get(name)
            self.definitions[name] = self._class(definition) if definition else self.schema(self._scope.assigned[name])
        return {"$ref": f"#/$defs/{name}"}

    def _class(self, definition: ast.ClassDef) -> dict[str, Any]:
        docstring = read_docstring(ast.get_docstring(definition))
        if self._scope.is_enum(definition):
            schema = _choices(list(self._scope.enum_values(definition).values()))
        else:
            members = {field.name: field for base in self._scope.lineage(definition) for field in self._fields(base)}
            if not members and not self._scope.is_data(definition):
                raise Unknown
            schema = self.object_of(definition.name, members.values(), docstring)
        return schema | ({"description": docstring.description} if docstring.description else {})

    def _fields(self, definition: ast.ClassDef) -> Iterator[Member]:
        total = not any(word.arg == "total" and ast.unparse(word.value) == "False" for word in definition.keywords)
        for node in definition.body:
            match node:
                case ast.AnnAssign(target=ast.Name(id=name), annotation=hint) if name != "model_config":
                    private = name.startswith("_") and "TypedDict" not in self._scope.bases(definition)
                    if not private and self._scope.name(hint) != "ClassVar":
                        yield Member(name, hint, node.value, total)


def _unquoted(node: ast.expr | None) -> ast.expr | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        with contextlib.suppress(SyntaxError):
            return ast.parse(node.value.strip(), mode="eval").body
    return node


def _arguments(node: ast.expr | None) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _choices(values: list[Any]) -> dict[str, Any]:
    types = list(dict.fromkeys(_JSON_TYPES.get(type(value), "null") for value in values))
    if not types:
        raise Unknown
    return {"type": types[0] if len(types) == 1 else types, "enum": values}


def _union(schemas: list[dict[str, Any]]) -> dict[str, Any]:
    if {} in schemas:
        return {}
    flat = (branch for schema in schemas for branch in (schema["anyOf"] if list(schema) == ["anyOf"] else [schema]))
    branches = list({repr(branch): branch for branch in flat}.values())
    if len(branches) == 2 and branches[1] in branches[0].get("anyOf", ()):  # a constrained Optional, defaulting to None
        return branches[0]
    return dict(branches[0]) if len(branches) == 1 else {"anyOf": branches}
