"""What an imported base class descends from, by parsing the project's own files. Only the command line comes here."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from schemalab import limits
from schemalab.importers.sources.python.module import Imported, PythonModule
from schemalab.text.document import DocumentError, decode_text

TABLE = "a database table"  # stands for any base from these libraries

_DATABASES = {"sqlalchemy", "flask_sqlalchemy", "django", "peewee", "tortoise", "mongoengine"}
_NEVER_OURS = {"pydantic", "pydantic_settings", "sqlmodel", "typing", "typing_extensions", "abc", "enum"}


def ancestors(module: PythonModule, file: Path, base: ast.expr) -> set[str]:
    """The names of the classes from outside the project that `base` is, or descends from."""
    return _Search().behind(module, file.absolute(), base)


class _Search:
    def __init__(self) -> None:
        self._found: dict[tuple[Path, str], set[str] | None] = {}

    def behind(self, module: PythonModule, file: Path, node: ast.expr) -> set[str]:
        while isinstance(node, ast.Subscript | ast.Call):
            node = node.value if isinstance(node, ast.Subscript) else node.func
        found = self._named(module, file, ast.unparse(node).split("."))
        return {module.name(node)} if found is None else found

    def _named(self, module: PythonModule, file: Path, names: list[str]) -> set[str] | None:
        """None if the project does not define it."""
        if (key := (file, ".".join(names))) not in self._found:
            self._found[key] = None  # imports may run in a circle
            self._found[key] = self._look_up(module, file, names)
        return self._found[key]

    def _look_up(self, module: PythonModule, file: Path, names: list[str]) -> set[str] | None:
        match module.member(module.tree, names[0]):
            case ast.ClassDef(bases=bases) if len(names) == 1:
                return {name for base in bases for name in self.behind(module, file, base)}
            case ast.expr() as value:  # `Base = declarative_base()`, or `db = SQLAlchemy()`
                return self.behind(module, file, value)
            case Imported(module=package) if package in _DATABASES:
                return {TABLE}
        for level, path in _imports_of(module, names):
            for other, rest in _files_for(file, level, path):
                if (parsed := _parsed(other)) and (found := self._named(parsed, other, rest)) is not None:
                    return found
            if not level and path[0] in _NEVER_OURS and module.member(module.tree, names[0]):
                return {path[-1]}
        return None


def _imports_of(module: PythonModule, names: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The dots and the full path that a name may stand for."""
    is_bound = module.member(module.tree, names[0]) is not None
    for node in ast.walk(module.tree):
        if isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            for alias in node.names:
                if (alias.asname or alias.name) == names[0]:
                    yield node.level, [*package, alias.name, *names[1:]]
                elif alias.name == "*" and not is_bound:
                    yield node.level, [*package, *names]
        elif isinstance(node, ast.Import):
            for alias in node.names:
                if (alias.asname or alias.name.partition(".")[0]) == names[0]:
                    yield 0, [*alias.name.split("."), *names[1:]] if alias.asname else names


def _files_for(file: Path, level: int, path: list[str]) -> Iterator[tuple[Path, list[str]]]:
    """Each file that may be the module in `path`, with the names that are left."""
    if not level and path[0] in _NEVER_OURS:
        return
    for folder in file.parents[level - 1 : level] if level else _import_roots(file):
        for cut in range(len(path) - 1, -1 if level else 0, -1):
            place = folder.joinpath(*path[:cut])
            files = [place / "__init__.py", *([place.with_suffix(".py")] if cut else [])]
            yield from ((each, path[cut:]) for each in files if each != file)


def _import_roots(file: Path) -> Iterator[Path]:
    for folder in file.parents:
        yield from (folder, folder / "src")
        if (folder / ".git").exists():
            return


def _parsed(file: Path) -> PythonModule | None:
    try:
        status = file.stat()
        return _parse(file, status.st_mtime_ns) if file.is_file() and status.st_size <= limits.SOURCE_BYTES else None
    except (OSError, DocumentError):
        return None


@lru_cache(maxsize=64)
def _parse(file: Path, saved: int) -> PythonModule:
    return PythonModule(decode_text(file.read_bytes()))
