"""Seeded values for any schema. It knows no language: see `guidance` for how a caller can bring one."""

from schemalab.schema.sample.sampler import Sampler
from schemalab.schema.sample.spot import ANY

__all__ = ["ANY", "Sampler"]
