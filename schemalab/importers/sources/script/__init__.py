"""Zod schemas and TypeScript's types, read from their syntax tree. The source is never run."""

import re

from tree_sitter import Node

from schemalab.importers.sources.reading import Budget, Reading, source_from, within_depth
from schemalab.importers.sources.roots import NoSchema, NoSuchRoot, likeliest_root
from schemalab.importers.sources.script import zod
from schemalab.importers.sources.script.frameworks import use_at
from schemalab.importers.sources.script.members import Typed
from schemalab.importers.sources.script.module import ScriptModule, descendants, part, parts
from schemalab.importers.sources.script.sites import SENDERS, UNNAMED, sites_in, written_in_place
from schemalab.importers.sources.script.survey import TYPES, models_in
from schemalab.importers.sources.script.typescript import Types
from schemalab.importers.sources.script.values import value_of
from schemalab.importers.sources.uses import Model, distinct
from schemalab.schema.walk import walk
from schemalab.text.document import Origin, Source
from schemalab.text.document.model import Syntax

__all__ = ["ScriptModule", "read_models", "read_source", "source_of", "value_of"]

_INFERRED = re.compile(r"[\w$]+\.(?:infer|input|output|TypeOf)<\s*typeof\s+([\w$]+)\s*>")
_SENT = re.compile(rf"(?:\b(?:{SENDERS})\(|\bschema:)\s*([\w$]+)")


def read_source(text: str, root: str = "") -> Source:
    """The schema of the constant or type named `root`, or else of the likeliest. Raises DocumentError."""
    module = ScriptModule(text)
    with within_depth():
        sites = sites_in(module)
        in_place = written_in_place(module, sites)
        zods, types = _zod_schemas(module, in_place), _types(module)
        roots = dict(sorted((types | zods).items(), key=lambda named: named[1].start_byte))
        inferred = _inferred(module)
        if not root and not roots:
            raise NoSchema("this code has no Zod schema, interface or type to take a schema from")
        of_tools = {each.schema for each in sites if each.is_tool}
        answers = {name: node for name, node in zods.items() if node not in of_tools}
        uses = {name: _names_in(module, node) for name, node in (answers or zods or types).items()}
        root = root or likeliest_root(
            uses, [*(name for name in in_place.values() if name in answers), *_SENT.findall(module.text)]
        )
        root = inferred.get(root, root) if root not in zods else root
    if root not in roots:
        raise NoSuchRoot(root, roots)
    declaration = roots[root]
    node = part(declaration, "name") or declaration
    return _source(module, node, Origin(root, module.span(declaration)), tuple(roots))


def read_models(text: str) -> list[Model]:
    """The schema of each constant or type that is a model in its own right, once for each use. Raises DocumentError."""
    module = ScriptModule(text)
    with within_depth():
        sites = sites_in(module)
        in_place = written_in_place(module, sites)
        models = models_in(module, sites, in_place)
        if all(each.type in TYPES for each in models) and (unnamed := _zod_schemas(module, in_place).get(UNNAMED)):
            models = {unnamed: []} if unnamed.type == "call_expression" and unnamed not in in_place else models
    sources: dict[Node, list[Model]] = {}
    for each, sent_at in models.items():
        module.budget = Budget()  # the limit is that of one schema
        name = part(each, "name")
        root = Origin(module.code(name) or in_place.get(each, UNNAMED), module.span(each))
        source = _source(module, name or each, root, ())
        if sent_at or _has_fields(source):
            first = module.declared(name, "type")[0] if name and each.type in TYPES else each  # interfaces merge
            uses = distinct(use_at(module, site) for site in sent_at)
            sources.setdefault(first, [Model(source, use) for use in uses])
    return [model for each in sources.values() for model in each]


def _has_fields(source: Source) -> bool:
    """An enum, a kind of string or a map is a piece to build with."""
    return any(isinstance(node, dict) and node.get("properties") for _, node in walk(source.value))


def source_of(module: ScriptModule, node: Node) -> Source:
    """The schema that a Zod expression of the module, a name for one, or a type's name stands for."""
    name = module.code(node) if node.type.endswith("identifier") else UNNAMED
    return _source(module, node, Origin(name, module.span(node)), ())


def _source(module: ScriptModule, node: Node, root: Origin, roots: tuple[str, ...]) -> Source:
    reading = Reading()
    syntax: Syntax = "TypeScript"
    with within_depth(), reading.at(root.field):
        if node.type == "type_identifier":
            schema = Types(module, reading).whole(Typed(node))
        else:
            expressions = zod.Expressions(module, reading)
            schema = zod.schema_of(expressions, node)
            syntax = "Zod 3" if expressions.version == 3 else "Zod 4"
        return source_from(module.text, syntax, schema, root, roots, reading.unknowns)


def _zod_schemas(module: ScriptModule, in_place: dict[Node, str]) -> dict[str, Node]:
    """Each constant that holds one, and each that is written where it is sent. Failing any, the first with no name."""
    is_zod = zod.Expressions(module, Reading()).is_zod
    constants = [each for each in module.declarations if each.type == "variable_declarator"]
    named = {module.name_of(each): each for each in constants if (value := part(each, "value")) and is_zod(value)}
    if in_place:
        return named | {name: node for node, name in in_place.items()}
    within = [each for each in parts(module.tree) if not named or each.type != "lexical_declaration"]
    unnamed = (
        node
        for statement in within
        for node in (descendants(statement) if not named else parts(statement))
        if node.type == "call_expression" and is_zod(node)
    )
    return named | ({UNNAMED: first} if UNNAMED not in named and (first := next(unnamed, None)) else {})


def _types(module: ScriptModule) -> dict[str, Node]:
    declared = (each for each in module.declarations if each.type in TYPES)
    return {
        module.name_of(each): each for each in declared if not _INFERRED.fullmatch(module.code(part(each, "value")))
    }


def _inferred(module: ScriptModule) -> dict[str, str]:
    """`type Invoice = z.infer<typeof InvoiceSchema>` makes the one name stand for the other."""
    aliases = (each for each in module.declarations if each.type == "type_alias_declaration")
    found = ((module.name_of(each), _INFERRED.fullmatch(module.code(part(each, "value")))) for each in aliases)
    return {name: match[1] for name, match in found if match}


def _names_in(module: ScriptModule, node: Node) -> set[str]:
    kinds = ("identifier", "type_identifier", "shorthand_property_identifier")
    return {module.code(each) for each in descendants(node) if each.type in kinds}
