"""TypeScript's types -> JSON Schema. Objects are closed, as the compiler holds an object literal to be."""

import re
from typing import Any

from schemalab.importers.sources.reading import (
    ORIGIN,
    Computed,
    Reading,
    Schema,
    brief,
    definition_name,
    reference_to,
    with_root_on_top,
)
from schemalab.importers.sources.script.comments import documented
from schemalab.importers.sources.script.literals import NEVER, branches_of, literal, union, values_in
from schemalab.importers.sources.script.members import Fields, Members, Typed
from schemalab.importers.sources.script.module import ScriptModule, part, parts
from schemalab.importers.sources.script.values import enum_members, value_of
from schemalab.text.document import Origin

_PLAIN: dict[str, Schema] = {
    **{name: {"type": name.lower()} for name in ("string", "number", "boolean", "null", "object", "String", "Number")},
    **{name: {} for name in ("any", "unknown")},
    **dict.fromkeys(("never", "undefined", "void"), NEVER),
    "Boolean": {"type": "boolean"},
    "bigint": {"type": "integer"},
    "Date": {"type": "string", "format": "date-time"},
    "URL": {"type": "string", "format": "uri"},
}
_IN_A_TEMPLATE = {"string": ".*", "number": r"-?\d+(?:\.\d+)?"}


class Types:
    def __init__(self, module: ScriptModule, reading: Reading) -> None:
        self._module = module
        self._reading = reading
        self._members = Members(module, reading, self._values)
        self._definitions: dict[str, Schema] = {}
        self._names: dict[Typed, str] = {}
        self._open: set[Typed] = set()

    def whole(self, typed: Typed) -> Schema:
        return with_root_on_top(self._schema(typed), self._definitions)

    def _schema(self, typed: Typed) -> Schema:
        """What cannot be read accepts anything, and is listed."""
        self._module.budget.spend(self._module.line(typed.node))
        if typed in self._open:  # such as `Partial<Node>` inside `Node`
            return reference_to(self._name(typed, self._module.code(typed.node)))
        self._open.add(typed)
        try:
            schema = self._read(typed)
        except Computed:
            self._reading.unknown(
                self._module.line(typed.node), f"the type {brief(self._module.code(typed.node))}", is_type=True
            )
            schema = {}
        self._open.remove(typed)
        if typed in self._names:
            self._definitions[self._names[typed]] = schema
        return schema

    def _read(self, typed: Typed) -> Schema:
        node = typed.node
        if (bound := self._members.variable(typed)) is not None:
            return literal(bound) if isinstance(bound, str) else self._schema(bound)
        if declarations := self._members.declarations(typed):
            return self._reference(typed, declarations)
        match node.type:
            case "union_type":
                return union([self._schema(each) for each in _flattened(typed)])
            case "array_type":
                return {"type": "array", "items": self._schema(typed.parts[0])}
            case "tuple_type":
                return self._tuple(typed)
            case "intersection_type":
                return self._intersection(_flattened(typed), [])
            case "index_type_query":
                return union([literal(key) for key in self._keys(typed.parts[0])])
            case "lookup_type":
                return self._lookup(*typed.parts)
            case "template_literal_type":
                return {"type": "string", "pattern": f"^{''.join(map(self._in_template, typed.parts))}$"}
            case "type_query" | "nested_type_identifier":
                return literal(self._constant(typed))
        if (name := self._members.name(typed)) in _PLAIN:
            return _PLAIN[name]
        if node.type == "literal_type":
            return literal(value_of(self._module, parts(node)[0]))
        return self._utility(name, typed.arguments) or self._object(self._members.fields(typed))

    def _name(self, typed: Typed, written: str) -> str:
        if typed not in self._names:
            name = re.sub(r"[^\w$]+", "_", written[:80]).strip("_") or "Type"
            self._names[typed] = name + f"_{len(self._names)}" * (name in self._definitions)
            self._definitions[self._names[typed]] = {}
        return self._names[typed]

    def _reference(self, use: Typed, declarations: list[Typed]) -> Schema:
        declared = declarations[0]
        node, is_new = declared.node, declared not in self._names
        name = self._name(declared, self._module.code(use.node))
        if is_new:
            with self._reading.at(self._module.name_of(node)):
                if node.type == "enum_declaration":
                    schema = union([literal(value) for value in enum_members(self._module, node).values()])
                elif node.type == "type_alias_declaration":
                    schema = self._schema(declared.at(part(node, "value")))
                else:
                    schema = self._object(self._members.fields(use))
                origin = Origin(self._reading.field, self._module.span(node))
            self._definitions[name] = schema | documented(self._module, node) | {ORIGIN: origin}
        return reference_to(name)

    def _object(self, fields: Fields) -> Schema:
        properties, required = {}, []
        for key, member in fields.members.items():
            with self._reading.at(member.origin.field):
                schema = self._schema(member.type)
            if schema != NEVER:
                properties[key] = schema | member.words | {ORIGIN: member.origin}
                may_be_absent = any(self._members.name(each) == "undefined" for each in _flattened(member.type))
                required += [] if member.is_optional or may_be_absent else [key]
        schema = {"type": "object"} | ({"properties": properties} if properties or not fields.rest else {})
        others = self._schema(fields.rest) if fields.rest else not fields.is_whole
        return schema | ({"required": required} if required else {}) | {"additionalProperties": others}

    def _tuple(self, typed: Typed) -> Schema:
        items, needed, rest = [], 0, None
        for each in typed.parts:
            is_wrapped = each.node.type in ("required_parameter", "optional_parameter", "optional_type", "rest_type")
            schema = self._schema(each.parts[-1] if is_wrapped else each)
            if rest is not None:
                raise Computed
            if self._module.code(each.node).startswith("..."):
                rest = self._resolved(schema).get("items", {})
            else:
                items.append(schema)
                needed += not each.node.type.startswith("optional")
        schema = {"type": "array", **({"prefixItems": items} if items else {}), "minItems": needed}
        return schema | ({"maxItems": len(items)} if rest is None else {"items": rest})

    def _intersection(self, sides: list[Typed], done: list[Fields]) -> Schema:
        """A union among the sides is multiplied out, and a brand on a plain type says nothing."""
        if not sides:
            return self._object(self._members.joined(done))
        side, *others = sides
        while (declared := self._members.declarations(side)) and (value := part(declared[0].node, "value")):
            self._module.budget.spend(self._module.line(value), 10)
            if (aliased := declared[0].at(value)).node.type != "union_type":
                break
            side = aliased
        if side.node.type == "union_type":
            return union([self._intersection([each, *others], done) for each in _flattened(side)])
        if side.node.type == "predefined_type":
            return self._schema(side)
        return self._intersection(others, [*done, self._members.inherited(side)])

    def _utility(self, name: str, arguments: list[Typed]) -> Schema | None:
        match name, arguments:
            case "Array" | "ReadonlyArray" | "Set" | "ReadonlySet", [item]:
                return {"type": "array", "items": self._schema(item)} | ({"uniqueItems": True} if "Set" in name else {})
            case "Map" | "ReadonlyMap", [_, value]:
                return {"type": "object", "additionalProperties": self._schema(value)}
            case "Readonly" | "Promise" | "Awaited", [inner]:
                return self._schema(inner)
            case "NonNullable", [inner]:
                return union([each for each in self._branches(inner) if each.get("type") != "null"])
            case "Exclude" | "Extract", [whole, named]:
                branches, wanted = self._branches(whole), self._branches(named)
                if any(each.get("type") in ("object", "array") for each in wanted):
                    raise Computed
                is_named = [each in wanted or {"type": each.get("type")} in wanted for each in branches]
                return union([each for each, hit in zip(branches, is_named, strict=True) if hit == (name == "Extract")])
        return None

    def _lookup(self, holder: Typed, index: Typed) -> Schema:
        keys = self._values(index)
        if holder.node.type == "type_query":
            value = self._constant(holder)
            entries = dict(enumerate(value)) if isinstance(value, list) else value
            if not isinstance(entries, dict) or not set(keys or ()) <= entries.keys():
                raise Computed
            return union([literal(entries[key]) for key in keys or entries])
        if keys is None:
            if "items" not in (array := self._resolved(self._schema(holder))):
                raise Computed
            return dict(array["items"])
        members = self._members.fields(holder).members
        if not set(keys) <= members.keys():
            raise Computed
        return union([self._schema(members[key].type) for key in keys])

    def _keys(self, holder: Typed) -> list[str]:
        if holder.node.type != "type_query":
            fields = self._members.fields(holder)
            if fields.is_whole and not fields.rest:
                return list(fields.members)
        elif isinstance(value := self._constant(holder), dict):
            return list(value)
        raise Computed

    def _constant(self, typed: Typed) -> Any:
        """Of `typeof SIZES`, or of an enum's member."""
        first, *rest = parts(typed.node)
        value = value_of(self._module, first)
        if rest and not (isinstance(value, dict) and self._module.code(rest[0]) in value):
            raise Computed
        return value[self._module.code(rest[0])] if rest else value

    def _in_template(self, piece: Typed) -> str:
        if piece.node.type != "template_type":
            return _escaped(self._module.code(piece.node))
        if (values := self._values(piece.parts[0])) is not None:
            return f"(?:{'|'.join(_escaped(str(value)) for value in values)})"
        return _IN_A_TEMPLATE.get(self._members.name(piece.parts[0]), ".*")

    def _resolved(self, schema: Schema) -> Schema:
        while (name := definition_name(schema)) in self._definitions:
            self._module.budget.spend(1, 10)
            schema = self._definitions[name]
        return schema

    def _branches(self, typed: Typed) -> list[Schema]:
        return branches_of(self._schema(typed), self._resolved)

    def _values(self, typed: Typed) -> list[Any] | None:
        return values_in(self._branches(typed))


def _flattened(typed: Typed) -> list[Typed]:
    """The members of `a | b | c` or `a & b & c`, which nest to the left, however many there are."""
    kind, members, pending = typed.node.type, [], [typed]
    while pending:
        each = pending.pop()
        if each.node.type == kind and kind in ("union_type", "intersection_type"):
            pending += reversed(each.parts)
        else:
            members.append(each)
    return members


def _escaped(text: str) -> str:
    return re.sub(r"[.*+?^${}()|[\]\\]", r"\\\g<0>", text)
