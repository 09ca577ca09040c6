"""Every field has two names, as in `generationConfig` and `generation_config`, and a list may be its lone item."""

from itertools import product
from typing import Any

from schemalab.schema.openapi_subset import snake_case
from schemalab.wire.shapes import as_object, as_objects


def name_in(holder: Any, name: str) -> str:
    """A camel-case name as `holder` spells it."""
    fields = as_object(holder)
    return snake_case(name) if name not in fields and snake_case(name) in fields else name


def field(holder: Any, name: str) -> Any:
    return as_object(holder).get(name_in(holder, name))


def listed(value: Any) -> list[dict[str, Any]]:
    return [value] if isinstance(value, dict) else as_objects(value)


def both_spellings(*paths: str) -> tuple[str, ...]:
    """The pointers that camel-case paths stand for."""
    steps = ([dict.fromkeys((name, snake_case(name))) for name in path.split("/")] for path in paths)
    return tuple("/" + "/".join(names) for choices in steps for names in product(*choices))
