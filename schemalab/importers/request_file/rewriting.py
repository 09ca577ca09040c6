"""A pasted request with another body. All else in a command or a script stays as it was written, less its keys."""

import re
from collections.abc import Callable
from typing import Any

from schemalab.importers.request_file.curl import Curl, read_curl
from schemalab.importers.request_file.read import RequestFile
from schemalab.importers.request_file.shell import Word
from schemalab.text import jsontext


def with_body(request: RequestFile, body: dict[str, Any]) -> str | None:
    """None for a script that cannot be made to send that body by changing its literals."""
    text = request.document.text
    if request.script:
        from schemalab.importers.sdk_code.editing import edited_script

        return edited_script(text, request.script, body)
    curl = read_curl(text) if request.is_curl else None
    if curl is None:
        return jsontext.pretty(body)
    word, skip = curl.body_word()
    if word is curl.heredoc:
        is_literal = re.search(r"""<<-?[ \t]*['"\\]""", text[curl.start : word.start])
        written = jsontext.pretty(body) if is_literal else _around_variables(jsontext.pretty(body), word, _in_heredoc)
        return f"{text[: word.start]}{written}\n{text[word.end :]}"
    start, end = word.span
    return f"{text[:start]}{word.text[:skip]}{_quoted(curl, word, body)}{text[end:]}"


def _quoted(curl: Curl, word: Word, body: dict[str, Any]) -> str:
    if curl.shell == "cmd":
        # With a caret before each, cmd takes none of these for its own, whatever quotes stand around them.
        written = _for_the_runtime(jsontext.compact(body).replace("^", "\\u005e"))
        return re.sub(r'["&|<>()]', r"^\g<0>", f'"{written}"')
    if curl.shell == "bash":
        quoted = _around_variables(jsontext.pretty(body), word, lambda text: text.replace("'", r"'\''"), "'\"{}\"'")
        return f"'{quoted}'"
    written = _for_the_runtime(jsontext.pretty(body)) if word.is_escaped_twice else jsontext.pretty(body)
    if word.variables:
        return '"' + _around_variables(written, word, lambda text: re.sub(r'["`$]', r"`\g<0>", text)) + '"'
    return "'" + re.sub("['‘’]", r"\g<0>\g<0>", written) + "'"


def _around_variables(text: str, word: Word, escape: Callable[[str], str], spelling: str = "{}") -> str:
    """A variable that the shell expanded in the old body is expanded in the new one."""
    if not word.variables:
        return escape(text)
    pieces = re.split(f"({'|'.join(map(re.escape, word.variables))})(?!\\w)", text)
    return "".join(spelling.format(piece) if index % 2 else escape(piece) for index, piece in enumerate(pieces))


def _in_heredoc(text: str) -> str:
    return re.sub(r"[$`\\]", r"\\\g<0>", text)


def _for_the_runtime(text: str) -> str:
    return re.sub(r'(\\*)"', r'\1\1\\"', text)
