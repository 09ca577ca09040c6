"""Imports a class that its owner names on the command line or in a suite. Nothing that is pasted comes here."""

import contextlib
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from schemalab.errors import SchemaLabError
from schemalab.importers.sources.python.live import is_type
from schemalab.importers.sources.roots import NoSuchRoot


@contextlib.contextmanager
def imported(target: str, name: str) -> Iterator[Any]:
    """`target` is a file or a dotted module. Its modules stay loaded only inside the block."""
    folder, dotted = _place_of(Path(target)) if target.endswith(".py") else (Path.cwd(), target)
    with _importing_from(folder):
        module = _import(target, dotted)
        try:
            found = reduce(getattr, name.split("."), module)
        except AttributeError:
            own = (key for key, each in vars(module).items() if is_type(each) and each.__module__ == module.__name__)
            raise NoSuchRoot(name, list(own)) from None
        yield found


def _place_of(file: Path) -> tuple[Path, str]:
    """The folder above its outermost package, and its name from there."""
    if not file.is_file():
        raise SchemaLabError("cannot be read: No such file or directory")
    file = file.absolute()
    folder = next(parent for parent in file.parents if not (parent / "__init__.py").exists())
    return folder, ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")


def _import(target: str, dotted: str) -> ModuleType:
    try:
        is_taken = target.endswith(".py") and (
            dotted in sys.modules or not all(map(str.isidentifier, dotted.split(".")))
        )
        return _import_apart(target) if is_taken else importlib.import_module(dotted)
    except (Exception, SystemExit) as error:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.name == "<module>"]
        where = f" on line {frames[-1].lineno} of {Path(frames[-1].filename).name}" if frames else ""
        instead = f" `{target}` with no name after it is read without being run." * target.endswith(".py")
        raise SchemaLabError(f"importing it raised {type(error).__name__}{where}: {error}.{instead}") from None


def _import_apart(file: str) -> ModuleType:
    """For a file such as `types.py`, whose name is taken."""
    spec = importlib.util.spec_from_file_location("_checked", Path(file).absolute())
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextlib.contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """What the code prints stays out of our output, and the next argument may have a `models.py` of its own."""
    path, loaded = sys.path[:], set(sys.modules)
    sys.path[:0] = folders = [str(folder), str(Path.cwd())]
    importlib.invalidate_caches()
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.path[:] = path
        for name in sys.modules.keys() - loaded:
            top = name.partition(".")[0]
            if top not in loaded and any(Path(each, top + end).exists() for each in folders for end in ("", ".py")):
                del sys.modules[name]
