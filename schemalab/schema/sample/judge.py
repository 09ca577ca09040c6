"""A validator, for schemas that can be validated in bounded time."""

from itertools import islice
from typing import Any

from schemalab.schema.refs import References
from schemalab.schema.validation import SchemaError, Validator
from schemalab.schema.walk import walk

MAX_SUBSCHEMAS = 100_000


def judge(schema: Any, references: References) -> Validator | None:
    if sum(1 for _ in islice(walk(schema), MAX_SUBSCHEMAS + 1)) > MAX_SUBSCHEMAS:
        return None
    try:
        return Validator(schema)
    except SchemaError:
        return None
