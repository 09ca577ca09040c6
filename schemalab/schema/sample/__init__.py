"""Seeded, believable values for any schema, taken from a prompt where it has them."""

from schemalab.schema.sample.clues import Clues
from schemalab.schema.sample.sampler import Sampler
from schemalab.schema.sample.spot import ANY

__all__ = ["ANY", "Clues", "Sampler"]
