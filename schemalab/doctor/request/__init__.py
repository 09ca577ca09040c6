"""Why a whole request fails, with or without the provider's error, and how to repair it."""

from schemalab.doctor.request.explanation import Explanation, explain
from schemalab.doctor.request.partial import explain_error
from schemalab.doctor.request.pasted import read_pasted
from schemalab.doctor.request.repairs import Repaired, repair
from schemalab.doctor.request.target import target_for

__all__ = ["Explanation", "Repaired", "explain", "explain_error", "read_pasted", "repair", "target_for"]
