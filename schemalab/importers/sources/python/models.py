"""Classes -> the definitions of a JSON Schema, as Pydantic 2 writes them."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from schemalab.importers.sources.python.aliases import key_from, naming_of
from schemalab.importers.sources.python.classes import Classes, Member, Record
from schemalab.importers.sources.python.hints import Hint, Hints, Options
from schemalab.importers.sources.python.keywords import Keywords
from schemalab.importers.sources.python.module import PythonModule
from schemalab.importers.sources.python.schemas import Schemas, choices, fixed_array
from schemalab.importers.sources.python.values import enum_bases, enum_members, value_of
from schemalab.importers.sources.reading import ORIGIN, Computed, Reading, Schema, definition_name
from schemalab.text import jsontext
from schemalab.text.document import DocumentError, Origin

_LONGEST_TITLE = 1000  # a generic class that holds itself with a larger argument never ends
_DISPLAYED = {"None": "NoneType", "union": "Union", "literal": "Literal"}


class Models:
    """`for_tools` writes for a model's eyes: no titles or origins, and a bare string in `Annotated` describes."""

    def __init__(self, module: PythonModule, *, for_tools: bool = False) -> None:
        self.reading = Reading()
        self.hints = Hints(module, names_aliases=for_tools)
        self.classes = Classes(module, self.hints)
        self.definitions: dict[str, Schema] = {}
        self._module = module
        self._for_tools = for_tools
        self._keywords = Keywords(module, self.reading)
        self._schemas = Schemas(module, self._keywords, self.definitions, self._define)
        self._names: dict[tuple[ast.AST | None, str], str] = {}
        self._keys: dict[str, dict[str, str]] = {}  # by definition: a field's name -> its key
        self._config: Options = {}
        self._pending: list[tuple[str, Hint, Record, Options]] = []

    def schema(self, hint: Hint) -> Schema:
        return self._completed(self._schemas.of(hint))

    def object_of(self, members: Iterable[Member]) -> Schema:
        return self._completed(self._object(members, {}))

    def _completed(self, schema: Schema) -> Schema:
        """Classes wait their turn, so that a long chain of them needs no deep stack."""
        while self._pending:
            name, hint, record, self._config = self._pending.pop()
            limits = {key: self._config.get(f"str_{key}") for key in ("min_length", "max_length")}
            self._schemas.string_limits = {key: node for key, node in limits.items() if node}
            with self.reading.at(_title(hint)):
                self.definitions[name] = self._record(name, hint, record) | self.definitions[name]
        while self._schemas.tagged_unions:
            self._map_tags(self._schemas.tagged_unions.pop())
        return schema

    def _define(self, hint: Hint) -> str:
        """The name of its definition; empty for a class that holds no data."""
        title, definition = _title(hint), hint.definition
        if len(title) > _LONGEST_TITLE:
            raise DocumentError("this generic type grows without end", hint.node.lineno)
        if (definition, title) in self._names:
            return self._names[definition, title]
        name = re.sub(r"[^A-Za-z0-9.\-_]", "_", _title(hint, ",")).replace(".", "__")
        name += f"__{len(self._names)}" * (name in self.definitions)
        self._names[definition, title], self.definitions[name] = name, {}
        if definition is None:  # `RootModel[int]`
            self.definitions[name] = self._schemas.of(hint.arguments[0]) | {"title": title} if hint.arguments else {}
        elif not isinstance(definition, ast.ClassDef):
            self.definitions[name] = self._schemas.of(self.hints.aliased(hint))
        elif enum_bases(self._module, definition):
            self.definitions[name] = self._enum(definition) | self._about(hint, definition)
        elif (record := self.classes.record(hint)).kind != "plain" or record.members:
            is_own = record.config or record.kind not in ("dataclass", "TypedDict", "NamedTuple")
            self._pending.append((name, hint, record, record.config if is_own else self._config))
            self.definitions[name] = {} if record.kind == "NamedTuple" else self._about(hint, definition)
            self.definitions[name] |= self._configured(record.config)
        else:
            self._names[definition, title] = ""
        return self._names[definition, title]

    def _about(self, hint: Hint, definition: ast.ClassDef) -> Schema:
        origin = Origin(definition.name, self._module.span(definition))
        about: Schema = {} if self._for_tools else {ORIGIN: origin, "title": _title(hint)}
        if (docstring := ast.get_docstring(definition)) and not hint.arguments:
            about["description"] = jsontext.mend(docstring)
        if any(self._module.name(decorator) == "deprecated" for decorator in definition.decorator_list):
            about["deprecated"] = True
        return about

    def _configured(self, config: Options) -> Schema:
        for name in ("model_title_generator", "field_title_generator"):
            if name in config:
                self._keywords.unread(config[name], f"the {name}", is_rule=False)
        return self._keywords.values(config, "title") | self._keywords.extras(config)

    def _enum(self, definition: ast.ClassDef) -> Schema:
        values = []
        for name, node in enum_members(self._module, definition).items():
            try:
                values.append(value_of(self._module, node))
            except Computed:
                with self.reading.at(f"{definition.name}.{name}"):
                    self._keywords.unread(node, "the enum value", is_type=True)
                return {}
        return choices(values)

    def _record(self, name: str, hint: Hint, record: Record) -> Schema:
        for node, (field, what) in record.unread.items():
            with self.reading.at(field):
                self.reading.unknown(node.lineno, what)
        members = record.members.values()
        if record.kind == "root":
            root = record.members.get("root")
            return self._schemas.of(root.hint) if root else {}
        if record.kind == "NamedTuple":
            items = [self._field(member, member.name) for member in members]
            return fixed_array(items, sum(member.is_required for member in members))
        schema = self._object(members, self._keys.setdefault(name, {}))
        extra = self._config.get("extra")
        policy = self._module.name(extra) if isinstance(extra, ast.Attribute) else None  # `Extra.forbid`
        policy = policy or self._keywords.values(self._config, "extra").get("extra")
        return schema | ({"additionalProperties": policy == "allow"} if policy in ("allow", "forbid") else {})

    def _object(self, members: Iterable[Member], keys: dict[str, str]) -> Schema:
        properties, required = {}, []
        for member in (member for member in members if "SkipJsonSchema" not in member.hint.options):
            with self.reading.at(f"{member.owner}.{member.name}"):
                key = keys[member.name] = self._key(member)
                properties[key] = self._field(member, key)
            required += [key] if member.is_required else []
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})

    def _key(self, member: Member) -> str:
        if naming := naming_of(member, self._config):
            try:
                return key_from(self._module, naming, member.name)
            except Computed:
                self._keywords.unread(naming, "the alias made by")
        return member.name

    def _field(self, member: Member, key: str) -> Schema:
        schema, options = self._schemas.of(member.hint), member.hint.options
        if self._for_tools:
            description = self._keywords.values(options, "doc").get("doc") or member.docstring
        else:
            description = (
                any(self._keywords.values(self._config, "use_attribute_docstrings").values()) and member.docstring
            )
            if not _is_named(member.hint):
                schema.setdefault("title", key.title().replace("_", " ").strip())
        if description:
            schema.setdefault("description", description)
        named = self.definitions.get(definition_name(schema), {})
        schema = {word: value for word, value in schema.items() if word not in named or named[word] != value}
        type_span = self._module.span(member.annotation) if member.annotation else None
        origin = Origin(f"{member.owner}.{member.name}", self._module.span(member.node), type_span)
        return schema if self._for_tools else schema | {ORIGIN: origin}

    def _map_tags(self, union: Schema) -> None:
        discriminator = union["discriminator"]
        field = discriminator["propertyName"]
        for branch in union["oneOf"]:
            for key, tag in self._tags(branch, field):
                discriminator["propertyName"] = key
                discriminator["mapping"][str(tag)] = branch.get("$ref", branch)

    def _tags(self, branch: Schema, field: str) -> list[tuple[str, Any]]:
        """The field's key and each of its values, in a class or in all the classes of a union."""
        self._module.budget.spend(1)
        name = definition_name(branch)
        schema = self.definitions.get(name, branch)
        if key := self._keys.get(name, {}).get(field):
            tag = schema["properties"][key]
            tag = self.definitions.get(definition_name(tag), tag)
            return [(key, value) for value in tag.get("enum", [tag["const"]] if "const" in tag else [])]
        return [tag for inner in schema.get("oneOf") or schema.get("anyOf") or () for tag in self._tags(inner, field)]


def _is_named(hint: Hint) -> bool:
    """Pydantic makes up no title for a field whose type has one of its own."""
    if "discriminator" in hint.options:
        return False
    inner = [each for each in hint.arguments if each.name != "None"]
    if hint.name in ("union", "validated") and len(inner) == 1:
        return _is_named(inner[0])
    return hint.name in ("class", "alias", "JsonValue", "RootModel")


def _title(hint: Hint, comma: str = ", ") -> str:
    """Such as `Page[list[Item]]`."""
    if hint.name == "alias":
        name, arguments = hint.values[0], list(map(_title, hint.arguments))
    else:
        name = getattr(hint.definition, "name", _DISPLAYED.get(hint.name, hint.name))
        arguments = [*map(_title, hint.arguments), *map(repr, hint.values)]
    return f"{name}[{comma.join(arguments)}]" if arguments else name
