"""Python functions as tools. Pydantic turns their hints into a schema, and arguments back into the hinted types."""

import asyncio
import functools
import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from schemalab.errors import SchemaLabError
from schemalab.importers.docstrings import read_docstring


def describe(function: Callable[..., Any]) -> dict[str, Any]:
    """A function, or a class such as a Pydantic model, as a tool."""
    import pydantic

    name = getattr(function, "__name__", "")
    if not name.isidentifier():
        raise SchemaLabError("A tool takes its function's name, so write it with def.")
    try:
        schema = _adapter(function).json_schema()
    except (pydantic.PydanticUserError, NameError) as error:
        raise SchemaLabError(f"The hints of {name} give no schema: {str(error).splitlines()[0]}") from None
    if schema.get("type", "object") != "object":
        raise SchemaLabError(f"{name} cannot be a tool: a model passes every argument by name.")
    docstring = read_docstring(inspect.cleandoc(function.__doc__ or ""))
    for key, member in schema.get("properties", {}).items():
        if key in docstring.parameters:
            member.setdefault("description", docstring.parameters[key])
    return {"name": name, "description": docstring.description, "parameters": schema}


def invoke(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    result = _adapter(function).validate_python(arguments)
    if not inspect.iscoroutine(result):
        return result
    with ThreadPoolExecutor(1) as pool:  # this thread may have a running loop, as a notebook's does
        return pool.submit(asyncio.run, result).result()


def rehearse(function: Callable[..., Any], arguments: dict[str, Any]) -> None:
    """Raises what Pydantic would raise on the way to the function, which is not run."""
    _adapter(functools.wraps(function)(lambda *_, **__: None)).validate_python(arguments)


def plain(value: Any) -> Any:
    """A function's result as JSON data."""
    import pydantic

    try:
        return pydantic.TypeAdapter(Any).dump_python(value, mode="json")
    except ValueError as error:
        raise SchemaLabError(f"A tool's result must be text or JSON data: {error}") from None


def _adapter(function: Callable[..., Any]) -> Any:
    """Pydantic takes only plain functions, which a cached one is not."""
    import pydantic

    wrapper = functools.wraps(function)(lambda *unnamed, **named: function(*unnamed, **named))
    adapted: Any = function if inspect.isclass(function) else wrapper
    return pydantic.TypeAdapter(adapted)
