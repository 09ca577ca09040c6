"""Splits a bash or cmd command line into words that remember where they stood. Nothing is expanded."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from schemalab.text import jsontext
from schemalab.text.document import DocumentError

Shell = Literal["bash", "cmd", "powershell"]

_VARIABLE = re.compile(r"\$(?:env:\w+|[A-Z][A-Z\d_]*\b|\{\w+\})")
_BLANK = re.compile(r"(?:[ \t\xa0]+|[\\`][ \t]*\n|\\(?= +-))+")
_NEXT_OPTION = re.compile(r"\n\s*(?=--?[A-Za-z])")
_OPERATOR = re.compile(r"<<<|\d?>>?&?|[|&;<)]")
_HEREDOC = re.compile(r"""<<-?[ \t]*(['"\\]?)([\w.-]+)['"]?""")
_CAT_HEREDOC = re.compile(rf"\$\(\s*cat\s+{_HEREDOC.pattern}[ \t]*\n")
_BARE = re.compile(r"""(?>[^\s'"\\$|&;<>)`]|&(?=\w+=)|`(?![ \t]*\n))++|\$\([^()\n]*\)|\$""")
_DOUBLE_QUOTED = re.compile(r'[^"\\$]+|\\(?:\n|[$`"\\])|[\\$]')
_HEREDOC_TEXT = re.compile(r"[^\\]+|\\(?:\n|[$`\\])|\\")
_ANSI_QUOTED = re.compile(
    r"[^'\\]+|(?:\\x[0-9a-fA-F]{1,2}|\\[0-3]?[0-7]{1,2})+|(?:\\u[0-9a-fA-F]{4})+|\\U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|\\.",
    re.DOTALL,
)
_ANSI_LETTERS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))
_CARETS = re.compile(r'\^[ \t]*\n\n?|\^.|"[^"\n]*"?|[^"^\n]+|[\n^]')
_CMD_PIECE = re.compile(r'\\+"?|""?|\s+|[^\\"\s]+')


@dataclass
class Word:
    """`start` and `end` are offsets in the text below; `is_operator` marks a pipe, redirection or end of command."""

    start: int
    end: int = 0
    is_operator: bool = False
    below: "Word | None" = None  # cmd reads a line twice, so its words stand on an earlier pass
    pieces: list[str] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)
    variables: set[str] = field(default_factory=set)  # those that the shell would expand, as they are written
    is_escaped_twice: bool = False  # for PowerShell 5, and for the program

    def note_variables(self, text: str, at: int | None = None) -> None:
        """The one that starts at `at`, or all in the text."""
        found = _VARIABLE.finditer(text) if at is None else [_VARIABLE.match(text, at)]
        self.variables.update(variable[0] for variable in found if variable)

    def add(self, piece: str, source: int) -> None:
        if piece:
            self.offsets.append(self.offsets[-1] + len(self.pieces[-1]) if self.pieces else 0)
            self.pieces.append(piece)
            self.sources.append(source)

    @cached_property
    def text(self) -> str:
        return "".join(self.pieces)

    def source(self, offset: int) -> int:
        """Where a character of this word stood in the pasted text."""
        index = bisect_right(self.offsets, offset) - 1
        place = self.sources[index] + offset - self.offsets[index] if index >= 0 else self.start
        return self.below.source(place) if self.below else place

    @property
    def span(self) -> tuple[int, int]:
        if self.below is None:
            return self.start, self.end
        return self.below.source(self.start - 1) + 1, self.below.source(self.end - 1) + 1


@dataclass
class Line:
    words: list[Word] = field(default_factory=list)
    heredoc: Word | None = None
    shell: Shell = "bash"


def split_bash(text: str, at: int) -> Line:
    """The words from `at` to the end of that command. A forgotten continuation before an option is forgiven."""
    line, pending = Line(), None
    while at < len(text):
        if blank := _BLANK.match(text, at) or (None if pending else _NEXT_OPTION.match(text, at)):
            at = blank.end()
        elif text[at] == "\n":
            if pending:
                line.heredoc = Word(at + 1)
                _read_heredoc(text, at + 1, pending, line.heredoc)
            break
        elif text[at] == "#":
            at = end if (end := text.find("\n", at)) >= 0 else len(text)
        elif not text.startswith("<<<", at) and (heredoc := _HEREDOC.match(text, at)):
            pending, at = heredoc, heredoc.end()
        elif operator := _OPERATOR.match(text, at):
            line.words.append(Word(at, operator.end(), is_operator=True, pieces=[operator[0]]))
            at = operator.end()
        else:
            line.words.append(word := _read_word(text, at))
            at = max(word.end, at + 1)
    return line


def _read_word(text: str, at: int) -> Word:
    word = Word(at)
    while at < len(text):
        if text[at] == "'":
            if (end := text.find("'", at + 1)) < 0:
                raise _unclosed(text, at)
            word.add(text[at + 1 : end], at + 1)
            at = end + 1
        elif text[at] == '"':
            at = _read_double_quoted(text, at, word)
        elif text.startswith("$'", at):
            at = _read_ansi_quoted(text, at, word)
        elif text[at] == "\\" and not _BLANK.match(text, at):
            word.add(text[at + 1 : at + 2], at + 1)
            at += 2
        elif text.startswith(("\\\n'", '\\\n"'), at):
            at += 2
        elif bare := _BARE.match(text, at):
            word.add(bare[0], at)
            word.note_variables(text, at)
            at = bare.end()
        else:
            break
    word.end = at
    return word


def _read_double_quoted(text: str, opening: int, word: Word) -> int:
    at = opening + 1
    while piece := _DOUBLE_QUOTED.match(text, at):
        if heredoc := _CAT_HEREDOC.match(text, at):
            at = _read_heredoc(text, heredoc.end(), heredoc, word)
            at = text.find(")", at) + 1 or len(text)
        else:
            word.add(_unescaped(piece[0]), at)
            word.note_variables(text, at)
            at = piece.end()
    if at >= len(text):
        raise _unclosed(text, opening)
    return at + 1


def _unescaped(piece: str) -> str:
    return piece[1:].strip("\n") if len(piece) == 2 and piece[0] == "\\" else piece


def _read_ansi_quoted(text: str, opening: int, word: Word) -> int:
    at = opening + 2
    while piece := _ANSI_QUOTED.match(text, at):
        word.add(_ansi_escape(piece[0]) if piece[0][0] == "\\" else piece[0], at)
        at = piece.end()
    if not text.startswith("'", at):
        raise _unclosed(text, opening)
    return at + 1


def _ansi_escape(escape: str) -> str:
    if len(escape) == 2 and escape[1] not in "01234567":
        return _ANSI_LETTERS.get(escape[1], escape)
    codes = [int(code[1:], 16) if code[0] in "xuU" else int(code, 8) for code in escape.split("\\")[1:]]
    if escape[1] in "uU":
        return jsontext.mend("".join(map(chr, codes)))
    try:
        return bytes(codes).decode()
    except UnicodeDecodeError:
        return "".join(map(chr, codes))  # Firefox writes é as \xe9


def _read_heredoc(text: str, at: int, opening: re.Match[str], word: Word) -> int:
    closing = re.compile(rf"^[ \t]*{re.escape(opening[2])}[ \t]*(?:$|(?=\)))", re.MULTILINE).search(text, at)
    end = closing.start() if closing else len(text)
    word.end = end
    if opening[1]:
        word.add(text[at:end], at)
    else:
        for piece in _HEREDOC_TEXT.finditer(text, at, end):
            word.add(_unescaped(piece[0]), piece.start())
            word.note_variables(piece[0])
    return closing.end() if closing else end


def _unclosed(text: str, at: int) -> DocumentError:
    cause = "a quote in this command is never closed; inside '...', write an apostrophe as '\\''"
    return error_at(text, at, cause)


def error_at(text: str, at: int, cause: str) -> DocumentError:
    return DocumentError(cause, text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at))


def split_cmd(text: str, at: int) -> Line:
    """cmd takes out the carets, and then the program splits what is left by the C runtime's rules."""
    below = _without_carets(text, at)
    doubles_backslashes = "^\\" in text  # as Chrome does, even where the runtime would not halve them
    line, quoted = Line(shell="cmd"), False
    word: Word | None = None
    for match in _CMD_PIECE.finditer(below.text):
        piece = match[0]
        if not quoted and piece.isspace():
            word = None
            continue
        if word is None:
            line.words.append(word := Word(match.start(), is_operator=piece[0] in "|&><", below=below))
        if piece[0] == '"':
            piece, quoted = ('"' if quoted else "", quoted) if piece == '""' else ("", not quoted)
        elif piece[-1] == '"':
            pairs, odd = divmod(len(piece) - 1, 2)
            piece, quoted = "\\" * pairs + '"' * odd, quoted if odd else not quoted
        elif piece[0] == "\\" and doubles_backslashes:
            piece = piece[len(piece) // 2 :]
        word.add(piece, match.start())
        word.end = match.end()
    if quoted and word:
        raise _unclosed(text, word.span[0])
    return line


def _without_carets(text: str, at: int) -> Word:
    rest = Word(at)
    for match in _CARETS.finditer(text, at):
        piece = match[0]
        if piece == "\n" and not _NEXT_OPTION.match(text, match.start()):
            break
        if piece[0] != "^":
            rest.add(piece, match.start())
        elif piece.endswith("\n\n") or not piece.endswith("\n"):
            rest.add(piece[-1], match.end() - 1)
    return rest
