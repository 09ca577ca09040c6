"""Schemas that are written as code: Pydantic, dataclasses, TypedDicts, Zod and TypeScript. None of it is run."""

import contextlib
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from schemalab.importers.sources.roots import NoSchema, NoSuchRoot
from schemalab.importers.sources.uses import Model
from schemalab.text.document import Document, DocumentError, Source, parse

__all__ = [
    "NoSchema",
    "NoSuchRoot",
    "is_source_file",
    "language_of",
    "read_models",
    "read_schema",
    "with_helper",
    "with_root",
]

Language = Literal["python", "typescript"]

_SIGNS: dict[Language, str] = {
    "python": r"class \w++(?:[\[(][^{\n]*+|:[^{\n]*+)$|@(?>\w++\.)*+dataclass\b|from (?:pydantic|typing)\b",
    "typescript": (
        r"(?>export |default |declare )*+(?:interface [\w$]++[^:\n]*\{|type [\w$]++ *+[<=]|z\s*+\.\w++\("
        r"|(?:const|let|var) [^=\n]++=\s*+z\s*+\.)|import [^\n]*[\"']zod\b"
    ),
}
_SUFFIXES: dict[Language, tuple[str, ...]] = {
    "python": (".py", ".pyi"),
    "typescript": (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
}
_NO_HELPER = re.compile(r"\n*^(?:#|//) schemalab: no helper[ \t\r]*$", re.MULTILINE)
_PICKED = re.compile(r"^(?:#|//) schemalab: ([\w$]+)[ \t\r]*$", re.MULTILINE)
_BRACKET_FIRST = re.compile(r"\ufeff?\s*+[{\[]")
_ZOD_ANYWHERE = re.compile(r"\bz\s*+\.(?:object|strictObject|looseObject)\(")


def read_schema(text: str, name: str = "", root: str = "") -> Document:
    """Data as `parse` reads it, or code as a Source. `name` is the file's, and `root` a class or type in it."""
    if language := language_of(text, name):
        for picked in [] if root else _PICKED.findall(text)[-1:]:
            with contextlib.suppress(NoSuchRoot):  # it may have been renamed since
                return _read_source(text, language, picked)
        return _read_source(text, language, root)
    document = parse(text, name=name)
    if root:
        raise NoSuchRoot(root, ())
    return document


def read_models(text: str, name: str = "", file: Path | None = None) -> list[Model]:
    """Each model of some code that no other uses, and each that it sends or picks. Data has none.

    Given the `file` that holds it, the files from which it imports base classes are parsed too.
    """
    if not (language := language_of(text, name)):
        return []
    if language == "python":
        from schemalab.importers.sources.python import read_models as read_python

        models = read_python(text, file)
    else:
        from schemalab.importers.sources.script import read_models as read_script

        models = read_script(text)
    for picked in _PICKED.findall(text)[-1:]:
        with contextlib.suppress(NoSuchRoot):
            source = _read_source(text, language, picked)
            models += [] if any(each.source.root == source.root for each in models) else [Model(source)]
    uses_helper = not _NO_HELPER.search(text)
    return [Model(replace(source, uses_helper=uses_helper), use) for source, use in models]


def with_root(text: str, root: str) -> str:
    """The text, with a last line that picks the root. In the text, the choice travels wherever the text does."""
    comment = "#" if language_of(text) == "python" else "//"
    return f"{_PICKED.sub('', text).rstrip()}\n\n{comment} schemalab: {root}\n"


def with_helper(text: str, is_used: bool) -> str:
    """The text, with or without the last line that keeps it from going through an SDK's helper."""
    comment = "#" if language_of(text) == "python" else "//"
    return _NO_HELPER.sub("", text).rstrip() + ("\n" if is_used else f"\n\n{comment} schemalab: no helper\n")


def is_source_file(name: str) -> bool:
    return any(name.lower().endswith(suffixes) for suffixes in _SUFFIXES.values())


def language_of(text: str, name: str = "") -> Language | None:
    """None for JSON, YAML and the like, even where they quote code."""
    if _BRACKET_FIRST.match(text):
        return None
    named = next((each for each, suffixes in _SUFFIXES.items() if name.lower().endswith(suffixes)), None)
    if language := _signed(text, "\ufeff?"):
        return named or language
    language = named or _signed(text, r"[ \t\xa0]++") or ("typescript" if _ZOD_ANYWHERE.search(text) else None)
    return language if language and not _is_data(text, name) else None


def _signed(text: str, margin: str) -> Language | None:
    return next((each for each, sign in _SIGNS.items() if re.search(f"(?m)^{margin}(?:{sign})", text)), None)


def _is_data(text: str, name: str) -> bool:
    try:
        parse(text, name=name)
    except DocumentError:
        return False
    return True


@lru_cache(maxsize=8)  # a page reads its editor on every rerun
def _read_source(text: str, language: Language, root: str) -> Source:
    if language == "python":
        from schemalab.importers.sources.python import read_source as read_python

        source = read_python(text, root)
    else:
        from schemalab.importers.sources.script import read_source

        source = read_source(text, root)
    return replace(source, uses_helper=False) if _NO_HELPER.search(text) else source
