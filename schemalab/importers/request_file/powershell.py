"""Splits a PowerShell command into the words of the curl command that would send the same. Nothing is expanded."""

import re
from collections.abc import Iterator

from schemalab.importers.request_file.shell import Line, Word, error_at

CMDLET = r"(?i:Invoke-(?:RestMethod|WebRequest)|irm|iwr)"
_BLANK = re.compile(r"(?:[ \t\xa0]+|`[ \t]*\n|\n\s*(?=-))+")
_HERE_STRING = re.compile(r"""@(['"])[ \t]*\n(.*?)\n\1@""", re.DOTALL)
_SINGLE_QUOTED = re.compile(r"[^']+|''")
_DOUBLE_QUOTED = re.compile(r'[^"`$]+|""|`.|\$', re.DOTALL)
_AS_BYTES = re.compile(r"\(\[[\w.]+\]::\w+\.GetBytes\(")
_GROUP_PIECE = re.compile(r"""'[^']*'|"(?>[^"`]|`.)*+"|[(){}]""", re.DOTALL)
_HEADER = re.compile(r"""["']?([\w-]+)["']?\s*=\s*["']?([^"'\n;}]*)""")
_ESCAPED_BODY = re.compile(r'\s*\{\s*(?:\\"|""\w)')
_FOR_THE_RUNTIME = re.compile(r'(\\*)\1\\"|""|[^\\"]+|.', re.DOTALL)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
_OPTIONS = {"-uri": "--url", "-body": "-d", "-headers": "-H", "-method": "-X", "-contenttype": "-X", "-infile": "-T"}


def split_powershell(text: str, at: int) -> Line:
    words = list(_words(text, at))
    if re.fullmatch(CMDLET, words[0].text) or any(word.text.lower() == "-uri" for word in words):
        return Line([words[0], *_as_curl(text, words[1:])], shell="powershell")
    return Line([_as_received(word) for word in words], shell="powershell")


def _words(text: str, at: int) -> Iterator[Word]:
    start = at
    while at < len(text) and text[at] not in "\n|;)":
        word = _read_word(text, at)
        yield _assigned(text, word, start) or word
        at = max(word.end, at + 1)
        at = blank.end() if (blank := _BLANK.match(text, at)) else at


def _assigned(text: str, word: Word, before: int) -> Word | None:
    """What an earlier line gave the variable that a word is."""
    name = re.fullmatch(r"(?:\(\[[\w.]+\]::\w+\.GetBytes\()?(\$\w+)(?:\)\))?", text[word.start : word.end])
    found = list(re.finditer(rf"(?im)^[ \t]*{re.escape(name[1])}[ \t]*=[ \t]*", text[:before])) if name else []
    return _read_word(text, found[-1].end()) if found else None


def _read_word(text: str, at: int) -> Word:
    word = Word(at)
    if (call := _AS_BYTES.match(text, at)) and text.startswith(("'", '"'), call.end()):
        word = _read_word(text, call.end())
        word.start, word.end = at, word.end + 2
    elif here := _HERE_STRING.match(text, at):
        word.add(here[2], here.start(2))
        word.end = here.end()
        if here[1] == '"':
            word.note_variables(here[2])
    elif text.startswith(("'", '"'), at):
        word.end = _read_quoted(text, at, word)
    else:
        is_group = text.startswith(("@{", "@(", "("), at)
        blank = re.compile(r"[\s|;)]|\Z").search(text, at)
        word.end = _group_end(text, at) if is_group or not blank else blank.start()
        word.add(text[at : word.end], at)
    return word


def _read_quoted(text: str, opening: int, word: Word) -> int:
    pieces, at = _SINGLE_QUOTED if text[opening] == "'" else _DOUBLE_QUOTED, opening + 1
    while piece := pieces.match(text, at):
        written = piece[0]
        if pieces is _DOUBLE_QUOTED and written[0] == "`":
            written = _LETTERS.get(written[1], written[1])
        elif written == "$":
            word.note_variables(text, at)
        word.add(written[0] if written == text[opening] * 2 else written, at)
        at = piece.end()
    if at >= len(text):
        raise error_at(text, opening, "a quote in this command is never closed; in PowerShell, '' is an apostrophe")
    return at + 1


def _group_end(text: str, at: int) -> int:
    depth = 0
    for piece in _GROUP_PIECE.finditer(text, at):
        depth += {"(": 1, "{": 1, ")": -1, "}": -1}.get(piece[0], 0)
        if depth == 0:
            return piece.end()
    raise error_at(text, at, "a bracket in this command is never closed")


def _as_curl(text: str, words: list[Word]) -> Iterator[Word]:
    option = ""
    for word in words:
        if option == "-H":
            for header in _HEADER.finditer(word.text):
                yield from (_literal(each, word) for each in ("-H", f"{header[1]}: {header[2]}"))
        elif option == "-d" and word.text.startswith(("@{", "(", "[ordered]")):
            cause = "the body is PowerShell code, and nothing is run here; paste it after `ConvertTo-Json -Depth 50`"
            raise error_at(text, word.start, cause)
        elif option:
            yield from (_literal(option, word), word)
        elif "://" in word.text:
            yield word
        option = "" if option else _OPTIONS.get(word.text.lower(), "")


def _literal(written: str, beside: Word) -> Word:
    word = Word(beside.start, beside.end)
    word.add(written, beside.start)
    return word


def _as_received(word: Word) -> Word:
    """PowerShell 5 passes quotes to a program as they are, so they are escaped again for its C runtime."""
    if not _ESCAPED_BODY.match(word.text):
        return word
    received = Word(word.start, word.end, variables=word.variables, is_escaped_twice=True)
    for piece in _FOR_THE_RUNTIME.finditer(word.text):
        is_quote = piece[1] is not None or piece[0] == '""'
        received.add(f'{piece[1] or ""}"' if is_quote else piece[0], word.source(piece.start()))
    return received
