"""The fields of a TypeScript object type, through `extends`, `&`, mapped types and the utility types."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tree_sitter import Node

from schemalab.importers.sources.reading import Computed, Reading, Schema, brief
from schemalab.importers.sources.script.comments import documented
from schemalab.importers.sources.script.module import ScriptModule, part, parts, unwrapped
from schemalab.importers.sources.script.values import key_of
from schemalab.text.document import Origin


class Typed(NamedTuple):
    """A type as it is written, and what its type parameters stand for: another type, or a mapped type's key."""

    node: Node
    variables: tuple[tuple[str, "Typed | str"], ...] = ()

    def at(self, node: Node | None) -> "Typed":
        if node is None:
            raise Computed
        return Typed(unwrapped(node), self.variables)

    @property
    def parts(self) -> list["Typed"]:
        return [self.at(node) for node in parts(self.node)]

    @property
    def arguments(self) -> list["Typed"]:
        return [self.at(node) for node in parts(part(self.node, "type_arguments"))]


class Member(NamedTuple):
    type: Typed
    is_optional: bool
    origin: Origin
    words: Schema


@dataclass
class Fields:
    members: dict[str, Member] = field(default_factory=dict)
    rest: Typed | None = None  # of an index signature
    is_whole: bool = True  # false where some come from a type that we cannot see


class Members:
    """`values` gives the literals that a type is a union of, or None for one such as `string`."""

    def __init__(self, module: ScriptModule, reading: Reading, values: Callable[[Typed], list[Any] | None]) -> None:
        self._module = module
        self._reading = reading
        self._values = values

    def name(self, typed: Typed) -> str:
        return self._module.code(part(typed.node, "name") if typed.node.type == "generic_type" else typed.node)

    def declarations(self, typed: Typed) -> list[Typed]:
        """Of a named type, each with its parameters filled in."""
        name = part(typed.node, "name") if typed.node.type == "generic_type" else typed.node
        found = self._module.declared(name, "type") if name and name.type.endswith("identifier") else []
        return [self._applied(each, typed.arguments) for each in found if each.type != "import_specifier"]

    def variable(self, typed: Typed) -> "Typed | str | None":
        return dict(typed.variables).get(self.name(typed)) if typed.node.type == "type_identifier" else None

    def fields(self, typed: Typed) -> Fields:
        """Raises Computed for what is no object type."""
        node = typed.node
        self._module.budget.spend(self._module.line(node))
        if isinstance(bound := self.variable(typed), Typed):
            return self.fields(bound)
        match node.type:
            case "object_type" | "interface_body":
                return self.joined([self._declared(typed.at(each)) for each in parts(node)])
            case "intersection_type":
                return self.joined([self.fields(each) for each in typed.parts])
            case "type_alias_declaration":
                with self._reading.at(self._module.name_of(node)):
                    return self.fields(typed.at(part(node, "value")))
            case "interface_declaration":
                bases = [base for each in typed.parts if each.node.type == "extends_type_clause" for base in each.parts]
                with self._reading.at(self._module.name_of(node)):
                    return self.joined([*map(self.inherited, bases), self.fields(typed.at(part(node, "body")))])
        if declarations := self.declarations(typed):
            return self.joined([self.fields(each) for each in declarations])
        return self._utility(typed)

    def joined(self, all_fields: list[Fields]) -> Fields:
        joined = Fields()
        for each in all_fields:
            self._module.budget.spend(1, len(each.members) // 10)
            joined.members |= each.members
            joined.rest, joined.is_whole = each.rest or joined.rest, joined.is_whole and each.is_whole
        return joined

    def _applied(self, declaration: Node, arguments: list[Typed]) -> Typed:
        typed = Typed(declaration)
        for index, parameter in enumerate(parts(part(declaration, "type_parameters"))):
            fallback = part(parameter, "value") or part(parameter, "constraint")
            if argument := arguments[index] if index < len(arguments) else fallback and typed.at(fallback):
                bound = self.variable(argument) or argument  # so that `Tree<T>` inside `Tree<T>` is the same type
                typed = Typed(declaration, (*typed.variables, (self._module.name_of(parameter), bound)))
        return typed

    def inherited(self, base: Typed) -> Fields:
        try:
            return self.fields(base)
        except Computed:
            what = f"what it inherits from {brief(self._module.code(base.node))}"
            self._reading.unknown(self._module.line(base.node), what)
            return Fields(is_whole=False)

    def _declared(self, typed: Typed) -> Fields:
        node, written = typed.node, part(typed.node, "type")
        if written is None or unwrapped(written).type == "function_type":  # a method, which JSON does not hold
            return Fields()
        if node.type == "index_signature":
            clause = parts(node)[0]
            return (
                self._mapped(typed, clause, written)
                if clause.type == "mapped_type_clause"
                else Fields(rest=typed.at(written))
            )
        key = key_of(self._module, part(node, "name"))
        is_optional = any(child.type == "?" for child in node.children)
        member = Member(
            typed.at(written), is_optional, self._origin(key, node, written), documented(self._module, node)
        )
        return Fields({key: member})

    def _mapped(self, typed: Typed, clause: Node, written: Node) -> Fields:
        keys = typed.at(part(clause, "type"))
        if part(clause, "alias"):
            raise Computed
        if (names := self._values(keys)) is None:
            return Fields(rest=typed.at(written))
        source = self.fields(keys.parts[0]).members if keys.node.type == "index_type_query" else {}
        members = {}
        for key in map(str, names):
            value = Typed(unwrapped(written), (*typed.variables, (self._module.name_of(clause), key)))
            kept = source.get(key, Member(value, False, self._origin(key, typed.node, written), {}))
            is_optional = kept.is_optional if written.type == "type_annotation" else written.type.startswith("opting")
            members[key] = kept._replace(type=value, is_optional=is_optional)
        return Fields(members)

    def _utility(self, typed: Typed) -> Fields:
        match self.name(typed), typed.arguments:
            case "Readonly" | "NonNullable", [inner]:
                return self.fields(inner)
            case ("Partial" | "Required") as name, [inner]:
                whole = self.fields(inner)
                members = {key: each._replace(is_optional=name == "Partial") for key, each in whole.members.items()}
                return Fields(members, whole.rest, whole.is_whole)
            case ("Pick" | "Omit") as name, [inner, keys] if (names := self._values(keys)) is not None:
                whole, named = self.fields(inner), set(map(str, names))
                members = {key: each for key, each in whole.members.items() if (key in named) == (name == "Pick")}
                return Fields(members, whole.rest if name == "Omit" else None, whole.is_whole)
            case "Record", [keys, value]:
                if (names := self._values(keys)) is None:
                    return Fields(rest=value)
                origins = {str(key): self._origin(str(key), typed.node, value.node) for key in names}
                return Fields({key: Member(value, False, origin, {}) for key, origin in origins.items()})
        raise Computed

    def _origin(self, key: str, node: Node, written: Node) -> Origin:
        return Origin(f"{self._reading.field}.{key}", self._module.span(node), self._module.span(unwrapped(written)))
