"""The key that a field has in JSON: its alias, or what an alias generator makes of its name."""

import ast
import re
from collections.abc import Callable

from schemalab.importers.sources.python.classes import Member
from schemalab.importers.sources.python.hints import Options
from schemalab.importers.sources.python.module import PythonModule
from schemalab.importers.sources.python.values import value_of
from schemalab.importers.sources.reading import Computed


def _to_pascal(name: str) -> str:
    return re.sub(r"(?<=[0-9A-Za-z])_(?=[0-9A-Z])", "", name.title())


def _to_camel(name: str) -> str:
    if re.fullmatch(r"[a-z][A-Za-z0-9]*", name) and not re.search(r"\d[a-z]", name):
        return name
    return re.sub(r"^_*[A-Z]", lambda start: start[0].lower(), _to_pascal(name))


def _to_snake(name: str) -> str:
    word_starts = r"(?<=[A-Z])(?=[A-Z][a-z])|(?<=[a-z0-9])(?=[A-Z])|(?<=[a-z])(?=[0-9])"
    return re.sub(word_starts, "_", name).replace("-", "_").lower()


_GENERATORS: dict[str, Callable[[str], str]] = {"to_camel": _to_camel, "to_pascal": _to_pascal, "to_snake": _to_snake}
_GENERATORS |= {"upper": str.upper, "lower": str.lower, "title": str.title, "capitalize": str.capitalize}


def naming_of(member: Member, config: Options) -> ast.expr | None:
    """The alias or the generator that decides the key, if any does."""
    by_alias = config.get("validate_by_alias")
    if isinstance(by_alias, ast.Constant) and by_alias.value is False:
        return None
    options = member.hint.options
    namings = (options.get("validation_alias"), options.get("alias"), config.get("alias_generator"))
    return next((each for each in namings if each and not _is_none(each)), None)


def key_from(module: PythonModule, naming: ast.expr, name: str) -> str:
    """Raises Computed."""
    match naming:
        case ast.Call(args=choices) if module.name(naming) == "AliasChoices":
            plain = [choice for choice in choices if module.name(choice) != "AliasPath"]
            return key_from(module, plain[0], name) if plain else name
        case ast.Call() if module.name(naming) == "AliasPath":
            return name
        case ast.Call(args=unnamed, keywords=words) if module.name(naming) == "AliasGenerator":
            given = dict(zip(("alias", "validation_alias"), unnamed, strict=False))
            given |= {word.arg or "": word.value for word in words}
            generator = given.get("validation_alias") or given.get("alias")
            return key_from(module, generator, name) if generator else name
        case ast.Lambda(body=ast.Call(func=ast.Attribute(value=ast.Name(), attr=method), args=[])):
            if method in _GENERATORS:
                return _GENERATORS[method](name)
        case ast.Name() | ast.Attribute() if module.library_name(naming) in _GENERATORS:
            return _GENERATORS[module.name(naming)](name)
    if not isinstance(alias := value_of(module, naming), str):
        raise Computed
    return alias


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None
