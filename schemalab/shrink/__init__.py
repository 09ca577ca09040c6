"""Cuts a rejected request down, against the live server, to the smallest that fails with the same error."""

from schemalab.shrink.estimating import shrink_estimate
from schemalab.shrink.search import Shrunk, shrink, shrink_budget

__all__ = ["Shrunk", "shrink", "shrink_budget", "shrink_estimate"]
