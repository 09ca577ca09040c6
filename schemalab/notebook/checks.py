"""A Pydantic model refuses more than its schema does: it has validators, and types such as Decimal."""

from typing import Any

from schemalab.importers.sources.python.live import adapter_for, is_type
from schemalab.schema.validation import Problem
from schemalab.stepper import functions
from schemalab.text import jsontext, pointer
from schemalab.verdict import Check


def parse_as(model: Any, value: Any) -> Any:
    is_model = isinstance(model, type) and hasattr(model, "model_validate_json")
    parse = model.model_validate_json if is_model else adapter_for(model).validate_json
    return parse(jsontext.compact(value))


def checks_of(schema: Any, tools: Any = ()) -> dict[str, Check]:
    """By the name of each tool that is a function or a model, and "" for the answer's model."""
    named = {"": schema} | {getattr(tool, "__name__", "?"): tool for tool in tools}
    return {name: _check(given) for name, given in named.items() if callable(given) or is_type(given)}


def _check(given: Any) -> Check:
    def problems(value: Any) -> list[Problem]:
        from pydantic import ValidationError

        try:
            if is_type(given):
                parse_as(given, value)
            else:
                functions.rehearse(given, value)
        except ValidationError as error:
            return [Problem(_place(each["loc"], value), "", each["type"], each["msg"]) for each in error.errors()]
        except Exception as error:  # Pydantic lets a validator's other errors through, and the answer is paid for
            return [Problem("", "", "validator", f"A validator raised {type(error).__name__}: {error}")]
        return []

    return problems


def _place(steps: tuple[int | str, ...], value: Any) -> str:
    """Pydantic also names the member of a union, which is no step in the value."""
    place = ""
    for step in steps:
        below = pointer.child(place, str(step))
        try:
            pointer.lookup(value, below)
        except LookupError:
            continue
        place = below
    return place
