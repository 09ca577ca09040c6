"""Classes and types that are already in this process. Pydantic gives their schema, and their files give its lines."""

import ast
import inspect
import operator
import os
import types
import typing
from collections.abc import Iterator
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any

from schemalab.errors import SchemaLabError
from schemalab.importers.sources.python.module import PythonModule
from schemalab.schema.walk import walk
from schemalab.text import jsontext, pointer
from schemalab.text.document import Document, DocumentError, Origin, Source, Span, decode_text, parse
from schemalab.text.document.model import Places, Syntax

_CLASS = "x-schemalab-class"
_ClassAt = tuple[type, dict[str, str]]  # a class, and the name of the field behind each key


def is_type(given: Any) -> bool:
    """A class, or a hint such as `list[Person]`."""
    return isinstance(given, type) or typing.get_origin(given) is not None or type(given).__name__ == "TypeAliasType"


def adapter_for(hint: Any) -> Any:
    import pydantic

    return pydantic.TypeAdapter(_for_pydantic(hint, {}))


def source_of_type(hint: Any, name: str = "") -> Source:
    """Where no file holds the class, as in a notebook, the text is the JSON Schema. Fields keep their names."""
    name = name or (hint.__name__ if isinstance(hint, type) else str(hint))
    try:
        is_model = isinstance(hint, type) and hasattr(hint, "model_json_schema")
        schema = parse(jsontext.pretty(hint.model_json_schema() if is_model else adapter_for(hint).json_schema()))
        classes = _classes_by_place(hint)
    except SchemaLabError:
        raise
    except Exception as error:  # a model's own hooks may raise anything
        raise SchemaLabError(f"{name} gives no schema: {str(error).splitlines()[0]}") from None
    owners = [hint] * isinstance(hint, type) + [owner for owner, _ in classes.values()]
    home = next((found for owner in owners if (found := _declared(owner, None))), None)
    file, text = (home[0], home[1].text) if home else ("", schema.text)
    origins = dict(_origins(classes, file, schema))
    top = home[1].span(home[2]) if home else _whole_line(1)
    origins.setdefault("", Origin(name, top))
    places = Places({place: origin.span.line for place, origin in origins.items()})
    locate = (lambda: places) if home else schema.locate
    return Source(text, schema.value, _syntax(hint), locate, False, root=name, origins=origins, file=file)


def _syntax(hint: Any) -> Syntax:
    return (
        "dataclass"
        if hasattr(hint, "__dataclass_fields__")
        else "TypedDict"
        if hasattr(hint, "__total__")
        else "Pydantic"
    )


def _for_pydantic(hint: Any, copies: dict[type, Any]) -> Any:
    """Before Python 3.12 Pydantic refuses `typing.TypedDict`, so it gets the same class from typing_extensions."""
    import typing_extensions

    if typing.is_typeddict(hint):
        if hint not in copies:
            hints = typing.get_type_hints(hint, include_extras=True)
            marks = {key: typing.Required if key in hint.__required_keys__ else typing.NotRequired for key in hints}
            marked = {key: each if _is_marked(each) else marks[key][each] for key, each in hints.items()}
            copy = copies[hint] = typing.cast(Any, typing_extensions.TypedDict)(hint.__name__, marked)
            copy.__doc__, copy.__module__, copy.__orig_bases__ = hint.__doc__, hint.__module__, ()
            copy.__annotations__.update({key: _for_pydantic(each, copies) for key, each in marked.items()})
        return copies[hint]
    written = getattr(hint, "__args__", ()) if typing.get_origin(hint) not in (None, typing.Literal) else ()
    if (arguments := tuple(_for_pydantic(each, copies) for each in written)) == written:
        return hint
    if isinstance(hint, types.UnionType):
        return reduce(operator.or_, arguments)
    return (
        typing.cast(Any, hint.__origin__)[arguments]
        if isinstance(hint, types.GenericAlias)
        else hint.copy_with(arguments)
    )


def _is_marked(hint: Any) -> bool:
    return typing.get_origin(hint) in (typing.Required, typing.NotRequired)


def _classes_by_place(hint: Any) -> dict[str, _ClassAt]:
    """Pydantic writes the schema once more, this time with each class signing its part."""
    from pydantic.json_schema import GenerateJsonSchema

    met: list[_ClassAt] = []

    def signing(method: str) -> Any:
        def write(self: GenerateJsonSchema, core: dict[str, Any]) -> Any:
            written = getattr(GenerateJsonSchema, method)(self, core)
            met.append((core.get("cls", dict), _names_by_key(core)))
            return written | {_CLASS: len(met) - 1}

        return write

    methods = {f"{kind}_schema": signing(f"{kind}_schema") for kind in ("model", "dataclass", "typed_dict", "enum")}
    signed = adapter_for(hint).json_schema(schema_generator=type("Signing", (GenerateJsonSchema,), methods))
    return {place: met[each[_CLASS]] for place, each in walk(signed) if isinstance(each, dict) and _CLASS in each}


def _names_by_key(core: dict[str, Any]) -> dict[str, str]:
    while "schema" in core:
        core = core["schema"]
    fields = core.get("fields", {})
    names: dict[str, str] = {}
    for name, field in fields.items() if isinstance(fields, dict) else ((each["name"], each) for each in fields):
        alias = field.get("validation_alias", name)
        keys = [alias] if isinstance(alias, str) else [path[0] for path in alias if isinstance(path, list)]
        names |= dict.fromkeys([name, *keys], name)
    return names


def _origins(classes: dict[str, _ClassAt], home: str, schema: Document) -> Iterator[tuple[str, Origin]]:
    for place, (owner, names) in classes.items():
        fields = {pointer.child(f"{place}/properties", key): name for key, name in names.items()}
        for at, field in [(place, None), *fields.items()]:
            named = ".".join(filter(None, (owner.__name__, field)))
            if not home:
                yield at, Origin(named, _whole_line(schema.line(at)))
            elif found := _declared(owner, field):
                file, module, node, holder = found
                type_span = module.span(node.annotation) if isinstance(node, ast.AnnAssign) else None
                named = ".".join(filter(None, (holder, field)))
                yield at, Origin(named, module.span(node), type_span, file * (file != home))


def _whole_line(line: int) -> Span:
    return Span(line, line, 0, 0)


def _declared(owner: type, field: str | None) -> tuple[str, PythonModule, ast.stmt, str] | None:
    """The file, module and statement that declare a class or its field, and the name of the class that holds it."""
    for each in owner.__mro__:
        if each.__module__.partition(".")[0] == "pydantic" or not (module := _module_at(*(file := _file_of(each)))):
            continue
        pending = [node for node in reversed(module.classes) if node.name == each.__name__][:1]
        for definition in pending:
            statements = [node for node in definition.body if module.name(getattr(node, "target", None)) == field]
            if field is None or statements:
                return file[0], module, definition if field is None else statements[-1], definition.name
            if hasattr(each, "__total__"):  # a TypedDict forgets its bases
                bases = (module.meaning(base) for base in definition.bases)
                pending += [base for base in bases if isinstance(base, ast.ClassDef) and base not in pending]
    return None


def _file_of(owner: type) -> tuple[str, int]:
    """Its path, and when it was last saved."""
    try:
        path = Path(inspect.getsourcefile(owner) or "")
        return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path), path.stat().st_mtime_ns
    except (TypeError, OSError):
        return "", 0


@lru_cache(maxsize=32)
def _module_at(file: str, saved: int) -> PythonModule | None:
    try:
        return PythonModule(decode_text(Path(file).read_bytes()))
    except (OSError, DocumentError):
        return None
