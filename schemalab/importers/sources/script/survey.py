"""Which of a module's Zod schemas or types are models in their own right, and which the code sends."""

import re
from collections.abc import Collection

from tree_sitter import Node

from schemalab.importers.sources.reading import Reading
from schemalab.importers.sources.roots import is_ignored, outermost
from schemalab.importers.sources.script import zod
from schemalab.importers.sources.script.module import ScriptModule, descendants, part
from schemalab.importers.sources.script.sites import Site, arguments_of, key_at, option

TYPES = ("interface_declaration", "type_alias_declaration")

_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
_BEHAVIOUR = ("method_signature", "function_type", "call_signature", "construct_signature")
_TAKES_A_PART = re.compile(r"pick|omit|keyof|shape|\w*[pP]arse\w*")
_ENVIRONMENT = re.compile(r"(?:process|Bun|import\.meta)\.env")


def models_in(module: ScriptModule, sites: list[Site], in_place: Collection[Node]) -> dict[Node, list[Site]]:
    """Declarations, and the schemas that are written `in_place`, each with the sites that send it.

    Beside Zod, interfaces and types describe the program, and are left out.
    """
    is_zod = zod.Expressions(module, Reading()).is_zod
    constants = [each for each in module.declarations if each.type == "variable_declarator"]
    zods = [*(each for each in constants if (value := part(each, "value")) and is_zod(value)), *in_place]
    handed: dict[Node, list[Site]] = {}
    for site in sites:
        for each in [site.schema] if site.schema in in_place else _declared(module, site.schema):
            handed.setdefault(each, []).append(site)
    settings = []
    for node in descendants(module.tree):
        if (called := part(node, "function")) and any(
            _ENVIRONMENT.fullmatch(module.code(each)) for each in arguments_of(node)[:1]
        ):
            settings += _declared(module, part(called, "object") or called)
        if key_at(module, node) == "outputSchema" and option(module, node.parent, "inputSchema"):  # a tool's result
            settings += [each for each in _declared(module, part(node, "value") or node) if each not in handed]
    found = zods or [each for each in module.declarations if each.type in TYPES and not _has_behaviour(each)]
    models = [each for each in found if each not in settings and not is_ignored(module.text, module.span(each))]
    uses = {each: _used_by(module, each) for each in [*module.declarations, *zods]}
    chosen = outermost(sorted(models, key=lambda each: each.start_byte), uses, handed, settings)
    return {each: handed.get(each, []) for each in chosen}


def _declared(module: ScriptModule, name: Node) -> list[Node]:
    return module.declared(name, "type" if name.type == "type_identifier" else "value") if name.type in _NAMES else []


def _has_behaviour(declaration: Node) -> bool:
    return any(each.type in _BEHAVIOUR for each in descendants(declaration))


def _used_by(module: ScriptModule, node: Node) -> set[Node]:
    names = (each for each in descendants(node) if each.type in _NAMES and _is_taken_whole(module, each))
    return {declaration for name in names for declaration in _declared(module, name)} - {node}


def _is_taken_whole(module: ScriptModule, name: Node) -> bool:
    """`Order.pick(...)` and `Omit<Order, ...>` leave a part of `Order` that nothing else would judge."""
    around = name.parent or name
    if around.type == "member_expression":
        return not _TAKES_A_PART.fullmatch(module.code(part(around, "property")))
    if around.type == "type_arguments" and around.parent:
        return module.code(part(around.parent, "name")) not in ("Pick", "Omit")
    return around.type not in ("lookup_type", "index_type_query")
