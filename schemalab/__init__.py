"""Schema Lab: a playground and debugger for LLM structured output and function calling.

The names in `__all__` are the public Python API; docs/notebook.md describes them.
"""

import importlib

TYPE_CHECKING = False  # importing `typing` would cost more than the rest of this file
if TYPE_CHECKING:
    from schemalab.errors import SchemaLabError
    from schemalab.notebook.validation import Verdict, validate

__all__ = ["SchemaLabError", "Verdict", "validate"]

_HOMES = {
    "SchemaLabError": "errors",
    "Verdict": "notebook.validation",
    "validate": "notebook.validation",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'schemalab' has no attribute {name!r}")
        return getattr(importlib.import_module(f"schemalab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
