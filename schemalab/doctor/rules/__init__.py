"""The kinds of rule for schemas, each a small function that the facts name. Importing this registers them."""

from schemalab.doctor.rules import contradictions, faults, keywords, references, rewritten, shapes, sizes, structs

__all__ = ["contradictions", "faults", "keywords", "references", "rewritten", "shapes", "sizes", "structs"]
