"""Schemas and tools from what people already have. Nothing is run and nothing is fetched."""

from schemalab.importers.examples import schema_from_examples
from schemalab.importers.imported import Imported
from schemalab.importers.recognise import tools_from

__all__ = ["Imported", "schema_from_examples", "tools_from"]
