"""The files that a suite names. A suite may come from someone else, so it does not get every file that it asks for."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Protocol

from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import is_source_file, read_schema, with_root
from schemalab.text.document import Document, decode_text
from schemalab.verdict import Check

Imported = tuple[Document, Mapping[str, Check]]

_PROJECT_MARKS = (".git", "pyproject.toml", "package.json")


class Files(Protocol):
    def read(self, name: str, max_bytes: int, *, is_schema: bool = False) -> bytes:
        """`is_schema` promises that the caller sends the content only if it is a schema or a list of tools."""

    def model(self, name: str, root: str) -> Imported:
        """The class or type `root` of a source file, with its validators if it was imported."""


@dataclass(frozen=True)
class Uploads:
    """The files that were uploaded with a suite, by name. The disk is never read, and code is only parsed."""

    contents: Mapping[str, bytes]

    def read(self, name: str, max_bytes: int, *, is_schema: bool = False) -> bytes:
        if (data := self.contents.get(_portable(name).name)) is None:
            raise SchemaLabError("the app does not read files from disk. Upload this one together with the suite.")
        return _within(data, max_bytes)

    def model(self, name: str, root: str) -> Imported:
        return _parsed(self, name, root)


@dataclass(frozen=True)
class Folder:
    """The folder of a suite that its owner runs, for whom `import_model` imports Python."""

    path: Path
    import_model: Callable[[Path, str], Imported]

    def read(self, name: str, max_bytes: int, *, is_schema: bool = False) -> bytes:
        try:
            with self._find(name, is_schema).open("rb") as file:
                return _within(file.read(max_bytes + 1), max_bytes)
        except OSError as error:
            raise SchemaLabError(f"cannot be read: {error.strerror}.") from None

    def model(self, name: str, root: str) -> Imported:
        modules = (start / f"{name.replace('.', '/')}.py" for start in (self.path.absolute(), Path.cwd()))
        if not is_source_file(name):  # such as app.models
            name = next((str(module) for module in modules if os.path.isfile(module)), name)
        return self.import_model(self._find(name, True), root) if name.endswith(".py") else _parsed(self, name, root)

    def _find(self, name: str, is_schema: bool) -> Path:
        """Judged by where any links lead."""
        if "\0" in name:
            raise SchemaLabError("that is no file's name.")
        folder = self.path.resolve()
        file = Path(os.path.realpath(folder / _portable(name)))
        own_steps = (step for step in (file, *file.parents) if not folder.is_relative_to(step))
        if any(step.name.startswith(".") for step in own_steps):
            raise SchemaLabError("a suite may not name a hidden file or folder, since keys are kept in those.")
        if not is_schema and not file.is_relative_to(project := _project_of(folder)):
            raise SchemaLabError(f"a suite may send only files of its own project, which is {project}.")
        if not os.path.isfile(file):
            raise SchemaLabError(f"there is no such file. Paths start from the suite's folder, {folder}.")
        return file


def beside(file: str, name: str) -> str:
    """The path, from the suite, of what `file` calls `name`."""
    return str(_portable(file).parent / _portable(name))


def _portable(name: str) -> PurePosixPath:
    """A suite that was written on Windows runs in CI too."""
    return PurePosixPath(name.replace("\\", "/"))


def _project_of(folder: Path) -> Path:
    """The widest repository, package or working directory around the suite. A home folder is none of those."""
    around = (each for each in (folder, *folder.parents) if not Path.home().resolve().is_relative_to(each))
    projects = [each for each in around if each == Path.cwd() or any((each / mark).exists() for mark in _PROJECT_MARKS)]
    return projects[-1] if projects else folder


def _parsed(files: Files, name: str, root: str) -> Imported:
    text = decode_text(files.read(name, limits.SOURCE_BYTES, is_schema=True))
    return replace(read_schema(text, name, root), text=with_root(text, root)), {}


def _within(data: bytes, max_bytes: int) -> bytes:
    if len(data) > max_bytes:
        raise SchemaLabError(f"larger than the limit of {limits.describe_size(max_bytes)}.")
    return data
