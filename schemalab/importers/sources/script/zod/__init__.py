"""Zod 3 and 4, read from the syntax tree."""

from tree_sitter import Node

from schemalab.importers.sources.reading import Schema
from schemalab.importers.sources.script.zod import version3, version4
from schemalab.importers.sources.script.zod.expressions import Expressions

__all__ = ["Expressions", "schema_of"]


def schema_of(expressions: Expressions, node: Node) -> Schema:
    writer = version3 if expressions.version == 3 else version4
    schema: Schema = writer.to_json_schema(expressions.zod(node), expressions.module.budget)
    return schema
