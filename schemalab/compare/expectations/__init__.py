"""What a case expects of an answer, and where an answer differs. docs/suites.md describes the spelling.

An expectation is plain JSON data, exactly as it stands in a suite.
"""

from schemalab.compare.expectations.calls import call_fields, call_mismatches, check_calls
from schemalab.compare.expectations.fields import field_mismatches, fields_in
from schemalab.compare.expectations.mismatch import MISSING, Mismatch, Path, field_name
from schemalab.compare.expectations.spelling import ExpectationError, check_fields, literally

__all__ = [
    "MISSING",
    "ExpectationError",
    "Mismatch",
    "Path",
    "call_fields",
    "call_mismatches",
    "check_calls",
    "check_fields",
    "field_mismatches",
    "field_name",
    "fields_in",
    "literally",
]
