"""Helpers for a strict mode: they close objects and require every field."""

from typing import Any

from schemalab.doctor.facts import Helper
from schemalab.doctor.helpers.account import Account, Traced, origins_of
from schemalab.doctor.keywords import is_object, listed_values, members_of, properties_of, required_of
from schemalab.schema.walk import DEFINITIONS, declared_types, walk
from schemalab.text import pointer

_VISITED = (*DEFINITIONS, "properties", "items", "anyOf", "allOf")
_UNDERSTOOD = {"$defs", "properties", "items", "anyOf", "oneOf", "required", "type", "discriminator"}
_UNDERSTOOD |= {"const", "default", "enum", "examples"}
_UNDEFINED: dict[str, Any] = {"not": {}}
_DRAFT_7 = "http://json-schema.org/draft-07/schema#"


class StrictPydantic(Account):
    """It checks nothing, so a map or a tuple goes out as it is, for the server to refuse."""

    def __init__(self, schema: Any, helper: Helper) -> None:
        super().__init__(schema, helper)
        self._opened: list[str] = []
        # It moves no union where a reference might lead into one, and takes any keyword that it does not know for that.
        nodes = (node for _, node in walk(schema) if isinstance(node, dict))
        held = {keyword for node in nodes for keyword, value in node.items() if isinstance(value, dict | list)}
        self._moves_unions = held <= _UNDERSTOOD

    def converted(self, node: Any, place: str) -> Any:
        if not isinstance(node, dict):
            return node
        self.count_node()
        sent = Traced(node | self.below(node, place, _VISITED), place)
        if node.get("type") == "object":
            sent.setdefault("additionalProperties", False)
        if "properties" in node:
            self._note_defaults(node, place)
            sent["required"] = list(properties_of(node))
        if len(members := members_of(sent, "allOf")) == 1 and isinstance(members[0], dict):
            sent.update(members[0])
            del sent["allOf"]
        if sent.get("default", 0) is None:
            del sent["default"]
        if place and self._moves_unions and self._is_tagged(node):
            sent["anyOf"] = sent.pop("oneOf")
        return self._written_in_place(sent, place) if "$ref" in sent and len(sent) > 1 else sent

    def _note_defaults(self, node: dict[str, Any], place: str) -> None:
        for name, field in properties_of(node).items():
            if name not in required_of(node) and isinstance(field, dict) and field.get("default", 0) is not None:
                self.remark("requires", pointer.child(f"{place}/properties", name), name=name)

    def _written_in_place(self, sent: Traced, place: str) -> Traced:
        """A reference may have nothing beside it."""
        if not (found := self.definition(sent)):
            return sent
        if place in self._opened:
            self.raises(f"{place}/$ref", "a field that holds its own class and has a description or a default")
            return Traced({"$ref": sent["$ref"]}, place)
        self._opened.append(place)
        inner = self.converted(found[1], found[0])
        self._opened.pop()
        own = {keyword: value for keyword, value in sent.items() if keyword != "$ref"}
        return Traced(own | inner | own, place, *origins_of(inner))

    def _is_tagged(self, node: dict[str, Any]) -> bool:
        """Whether each branch of its `oneOf` is a class that requires one string of its own in the tag."""
        discriminator, branches = node.get("discriminator"), members_of(node, "oneOf")
        if "anyOf" in node or len(branches) < 2 or not isinstance(discriminator, dict):
            return False
        name, tags = str(discriminator.get("propertyName")), {}
        for branch in branches:
            found = self.definition(branch) if isinstance(branch, dict) and len(branch) == 1 else None
            tag = properties_of(found[1]).get(name) if found else None
            if not (isinstance(tag, dict) and isinstance(tag.get("const"), str) and "$ref" not in tag):
                return False
            tags[tag["const"]] = branch["$ref"]
        return len(tags) == len(branches) and tags == discriminator.get("mapping")


class _StrictZod(Account):
    def _require_all(self, sent: Traced, node: dict[str, Any], place: str) -> None:
        fields, required = properties_of(node), required_of(node)
        optional = [name for name in fields if name not in required and not self._may_be_required(fields[name])]
        for name in optional:
            self.raises(pointer.child(f"{place}/properties", name), "a field that is optional and cannot be null")
        if "properties" in node:
            sent["required"] = [name for name in fields if name not in optional]

    def _may_be_required(self, field: Any) -> bool:
        return self._takes_null(field, ())

    def _takes_null(self, node: Any, opened: tuple[str, ...]) -> bool:
        self.count_node()
        if not isinstance(node, dict):
            return node is True
        if found := self.definition(node):
            return found[0] not in opened and self._takes_null(found[1], (*opened, found[0]))
        if "null" not in (declared_types(node) or ["null"]) or None not in (listed_values(node) or [None]):
            return False
        branches = members_of(node, "anyOf") + members_of(node, "oneOf")
        some = not branches or any(self._takes_null(branch, opened) for branch in branches)
        return some and all(self._takes_null(member, opened) for member in members_of(node, "allOf"))


class StrictZod4(_StrictZod):
    """It writes draft 7, and raises on `keywords` and on whatever else it cannot make strict."""

    def sent(self) -> Any:
        sent = super().sent()
        if not isinstance(sent, Traced):
            return sent
        if (found := self.definition(self.written)) and found[0]:
            del sent["$ref"]
            sent = Traced(self.converted(found[1], found[0]) | sent, "", found[0])
        if sent.get("type") != "object":
            self.raises("", "a root that is no object")
        sent["$schema"] = _DRAFT_7
        return sent

    def converted(self, node: Any, place: str) -> Any:
        if not isinstance(node, dict):
            return node
        spelling = {"$defs": "definitions"} | ({} if "anyOf" in node else {"oneOf": "anyOf"})
        parts = node | self.below(node, place, (*_VISITED, "oneOf"))
        sent = Traced({spelling.get(keyword, keyword): value for keyword, value in parts.items()}, place)
        if isinstance(reference := node.get("$ref"), str):
            sent["$ref"] = reference.replace("#/$defs/", "#/definitions/", 1)
        if sent.get("default", 0) is None:
            del sent["default"]
        self._require_all(sent, node, place)
        if is_object(node) and sent.setdefault("additionalProperties", False) is not False:
            what = "an object that takes unknown keys" if properties_of(node) else "a record"
            self.raises(f"{place}/additionalProperties", what)
        elif "prefixItems" in node:
            self.raises(f"{place}/prefixItems", "a tuple")
        else:
            for keyword in (each for each in node if each in self.helper.keywords):
                self.raises(pointer.child(place, keyword), f"`{keyword}`")
        return sent


class StrictZod3(_StrictZod):
    """It raises on optional fields alone, and marks a plain type that may be null as OpenAPI does."""

    def sent(self) -> Any:
        sent = super().sent()
        if isinstance(sent, Traced):
            sent["$schema"] = _DRAFT_7
        return sent

    def converted(self, node: Any, place: str) -> Any:
        if not isinstance(node, dict):
            return node
        sent = Traced(node | self.below(node, place, (*_VISITED, "additionalProperties")), place)
        if len(types := declared_types(node)) == 2 and types[1] == "null" and "enum" not in node:
            sent |= {"type": types[0], "nullable": True}
        self._require_all(sent, node, place)
        if sent.get("required") == []:
            del sent["required"]
        if len(branches := members_of(sent, "anyOf")) == 2 and branches[0] == _UNDEFINED:
            if pointer.parent(place).endswith("/anyOf"):
                self.raises(place, "an optional member of a union")
            del sent["anyOf"]
            return Traced(branches[1] | sent, place, *origins_of(branches[1]))
        return sent

    def _may_be_required(self, field: Any) -> bool:
        return (isinstance(field, dict) and "default" in field) or super()._may_be_required(field)
