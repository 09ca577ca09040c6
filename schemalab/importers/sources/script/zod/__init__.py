"""Zod 3 and 4, read from the syntax tree."""

from tree_sitter import Node

from schemalab.importers.sources.reading import Schema
from schemalab.importers.sources.script.zod import version3, version4
from schemalab.importers.sources.script.zod.expressions import Expressions
from schemalab.importers.sources.script.zod.shapes import Zod

__all__ = ["Expressions", "schema_of"]


def schema_of(expressions: Expressions, node: Node) -> Schema:
    writer = version3 if expressions.version == 3 else version4
    zod = Zod("object", members=expressions.members(node)) if expressions.is_shape(node) else expressions.zod(node)
    schema: Schema = writer.to_json_schema(zod, expressions.module.budget)
    # With no `$schema` it is a blank, whose findings are only notes.
    return {key: value for key, value in schema.items() if key != "$schema"} if zod.kind == "unread" else schema
