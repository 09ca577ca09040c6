"""The places where a module hands a schema to an SDK or a framework, and names for those that are written there."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from schemalab.importers.sources.reading import Reading
from schemalab.importers.sources.script import zod
from schemalab.importers.sources.script.module import ScriptModule, descendants, part, parts, unwrapped

SENDERS = r"(?:zod|betaZod)\w*Format|zodToJsonSchema|toJSONSchema|withStructuredOutput"
TOOL_KEYS = ("inputSchema", "input_schema", "parameters", "parametersJsonSchema")
UNNAMED = "schema"

_KEYS = (*TOOL_KEYS, "schema", "outputType", "responseFormat")
_CONVERTERS = ("zodToJsonSchema", "toJSONSchema", "zodSchema")
_TOOL_MAKERS = re.compile(r"tool|\w+Tool|zod\w*Function")
_NO_NAMES = {*_KEYS, "output", "experimental_output", "response_format", "json_schema", "output_format", "format"}
_NO_NAMES |= {"output_config", "config", "text", "tools", "function"}
_HOLDERS = ("variable_declarator", "function_declaration", "method_definition", "public_field_definition")


class Site(NamedTuple):
    schema: Node
    key: str  # under which it stands; empty for an argument
    options: Node | None  # the object that holds that key, or that follows the argument
    call: Node | None
    callee: str
    is_converted: bool = False  # the code makes JSON Schema of it by itself

    @property
    def is_tool(self) -> bool:
        return self.key in TOOL_KEYS or bool(_TOOL_MAKERS.fullmatch(self.callee))


def sites_in(module: ScriptModule) -> list[Site]:
    """In the order of the text."""
    found: dict[Node, Site] = {}
    expressions = zod.Expressions(module, Reading())
    for node in descendants(module.tree):
        for site in _sites_at(module, node):
            if site.key and (site.options in found or _is_field(expressions, site)):
                continue
            if callee_of(module, site.schema) in _CONVERTERS and (inner := arguments_of(site.schema)):
                site = site._replace(schema=inner[0], is_converted=True)
            if module.code(part(site.schema, "property")) == "shape":  # as an MCP server takes it
                site = site._replace(schema=part(site.schema, "object") or site.schema)
            found.setdefault(site.schema, site)
    return list(found.values())


def written_in_place(module: ScriptModule, sites: list[Site]) -> dict[Node, str]:
    """The schemas that are no Zod constant of the module, each with a name that nothing else has."""
    expressions = zod.Expressions(module, Reading())
    taken = {module.name_of(each) for each in module.declarations if _is_schema(expressions, each)}
    names: dict[Node, str] = {}
    for site in (each for each in sites if _is_in_place(expressions, each)):
        name = stem = next(filter(None, _names_for(module, site)), UNNAMED)
        number = 1
        while name in taken:
            module.budget.spend(module.line(site.schema))
            name = f"{stem}_{(number := number + 1)}"
        taken.add(name)
        names[site.schema] = name
    return names


def option(module: ScriptModule, holder: Node | None, key: str) -> Node | None:
    pairs = (each for each in parts(holder) if each.type == "pair" and key_at(module, each) == key)
    return next((module.followed(part(each, "value") or each) for each in pairs), None)


def key_at(module: ScriptModule, node: Node) -> str:
    is_entry = node.type in ("pair", "shorthand_property_identifier")
    return module.code(part(node, "key") or node).strip("\"'") if is_entry else ""


def callee_of(module: ScriptModule, call: Node | None) -> str:
    """The last name in `a.b(...)` or `new B(...)`."""
    called = call and (part(call, "function") or part(call, "constructor"))
    return module.code(part(called, "property") or called) if called else ""


def arguments_of(node: Node) -> list[Node]:
    return [unwrapped(each) for each in parts(part(node, "arguments"))]


def _sites_at(module: ScriptModule, node: Node) -> Iterator[Site]:
    if (key := key_at(module, node)) and (options := node.parent):
        call = options.parent.parent if options.parent and options.parent.type == "arguments" else None
        callee = callee_of(module, call)
        if key in _KEYS or (key, callee) == ("element", "array"):
            yield Site(unwrapped(part(node, "value") or node), key, options, call, callee)
    elif arguments := arguments_of(node):
        callee = callee_of(module, node)
        if re.fullmatch(SENDERS, callee):
            yield Site(arguments[0], "", next(iter(arguments[1:]), None), node, callee)
        elif callee == "tool" and len(arguments) > 2:  # an MCP server's: a name, perhaps words, a shape, a function
            is_shape = zod.Expressions(module, Reading()).is_shape
            shapes = [each for each in arguments[1:-1] if is_shape(each) or module.code(each).endswith(".shape")]
            yield from (Site(each, "", None, node, callee) for each in shapes[:1])


def _is_field(expressions: zod.Expressions, site: Site) -> bool:
    """A schema may have a field of its own that is called `schema` or `parameters`."""
    if site.call:
        return expressions.is_zod(site.call)
    values = [part(each, "value") or each for each in parts(site.options) if each.type != "spread_element"]
    return len(values) > 1 and all(map(expressions.is_zod, values)) and site.key != "inputSchema"


def _is_schema(expressions: zod.Expressions, declaration: Node) -> bool:
    if declaration.type == "variable_declarator":
        return bool((value := part(declaration, "value")) and expressions.is_zod(value))
    return declaration.type in ("interface_declaration", "type_alias_declaration")


def _is_in_place(expressions: zod.Expressions, site: Site) -> bool:
    """Beside Zod, a tool's schema counts even if it cannot be read, so that the check says so."""
    module, schema = expressions.module, site.schema
    if expressions.is_zod(schema):
        return module.assigned(schema) is None
    if site.is_tool and expressions.is_shape(schema):
        return True
    return bool(_TOOL_MAKERS.fullmatch(site.callee)) and module.code(schema) != "{}" and "zod" in module.text


def _names_for(module: ScriptModule, site: Site) -> Iterator[str]:
    """The variable or key that holds it, from the inside out. A tool that nothing holds has the name that it gives."""
    first = next(iter(arguments_of(site.call)), None) if site.call else None
    given = first if first and first.type == "string" else option(module, site.options, "name")
    own = module.code(given)[1:-1] if given and given.type == "string" else ""
    node = site.schema
    while node.parent:
        node = node.parent
        if node.type in ("array", "expression_statement", "return_statement"):
            yield re.sub(r"[^\w$]", "_", own)
        elif node.type == "pair" and node.parent != site.options and key_at(module, node) not in _NO_NAMES:
            yield re.sub(r"[^\w$]", "_", key_at(module, node))
        elif node.type in _HOLDERS and re.fullmatch(r"[\w$]+", module.name_of(node)):
            yield module.name_of(node)
