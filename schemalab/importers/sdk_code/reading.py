"""The requests that a script would make, in the order of its text."""

import re
from typing import NamedTuple

from schemalab.importers.sdk_code import python
from schemalab.importers.sdk_code.following import Follower
from schemalab.importers.sdk_code.library import Library, SdkRequest
from schemalab.importers.sdk_code.script import Helpers, no_helpers
from schemalab.importers.sdk_code.syntax import Program
from schemalab.importers.sources.reading import Budget, within_depth
from schemalab.text.document import DocumentError

_JAVASCRIPT = re.compile(
    r"""^[ \t]*+(?:(?:export )?(?:const|let|var) [\w{\[]|import [^\n]*?from ["']|(?:async )?function\b)"""
    r"""|\.(?:create|parse|stream|chat|generateContent\w*+)\(\s*+\{""",
    re.MULTILINE,
)
_PYTHON = re.compile(r"^(?:from [\w.]++ import |import [\w.]++$|(?:async )?def \w++\()", re.MULTILINE)


class ReadScript(NamedTuple):
    is_python: bool
    requests: list[SdkRequest]
    credentials: list[str]  # that its clients are given, under whatever name they were bound


def read_script(text: str, name: str = "", helpers: Helpers = no_helpers) -> ReadScript:
    """Raises DocumentError. `helpers` says what the SDKs' helpers make of a schema."""
    with within_depth():
        program, budget = _program(text, name), Budget()
        library = Library(program, budget, helpers)
        Follower(program, library, budget).follow()
    requests = [library.requests[end] for end in sorted(library.requests)]
    return ReadScript(program.is_python, requests, library.credentials)


def _program(text: str, name: str) -> Program:
    if name.lower().endswith(".py") or (not re.search(r"\.[cm]?[jt]sx?$", name.lower()) and _is_python(text)):
        return python.read_program(text)
    from schemalab.importers.sdk_code import javascript

    return javascript.read_program(text)


def _is_python(text: str) -> bool:
    """Either may quote the other in a prompt, and a lone call with an object in it parses as both."""
    if not _JAVASCRIPT.search(text):
        return bool(_PYTHON.search(text)) or not re.search(r";[ \t]*$", text, re.MULTILINE) or _parses(text)
    return bool(_PYTHON.search(text) or re.search(r"\(\s*+model=", text)) and _parses(text)


def _parses(text: str) -> bool:
    try:
        python.read_program(text)
    except DocumentError:
        return False
    return True
