"""Seeded, believable values for any schema, taken from a prompt where it has them."""

from schemalab.schema.sample.build import ANY, Sample, Sampler, sample
from schemalab.schema.sample.clues import Clues

__all__ = ["ANY", "Clues", "Sample", "Sampler", "sample"]
