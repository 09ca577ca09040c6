"""What a curl command, or PowerShell's Invoke-RestMethod, would send."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from schemalab.importers.request_file.powershell import CMDLET, split_powershell
from schemalab.importers.request_file.shell import Line, Shell, Word, error_at, split_bash, split_cmd
from schemalab.text.document import Document, DocumentError, parse_request
from schemalab.text.document.model import Places
from schemalab.text.document.scan import TOKEN

_PROMPT = r"^[ \t\ufeff]*+(?:`|[$%>❯] +|(?:PS )?[A-Z]:\\[^>\n]{0,200}> *|!)?"
_CURL = re.compile(_PROMPT + r"(?:\w+=\S*+ +){0,9}((?:/[\w/]+/)?curl(?:\.exe)?)(?=[\s\\])", re.MULTILINE)
_CMDLET = re.compile(_PROMPT + rf"(?:\$\w+ *= *)?\(?({CMDLET})\s", re.MULTILINE)
_POWERSHELL = re.compile(r"""`[ \t]*\n\s*-|`"|curl\.exe|\$env:|^PS [A-Z]:|^\$\w+ *=| -Uri """, re.MULTILINE)
_ESCAPED_QUOTES = re.compile(r'\s*\{\s*\\"')
_PIPED = re.compile(_PROMPT + r"(echo|cat|printf)\s", re.MULTILINE)
_BODY_START = re.compile(r"""^\s?[{\[]|^["']?(?:messages|input|contents)["']?:""", re.MULTILINE)
_CMD = re.compile(r"""\A[^'{]*?\^(?:"|[ \t]*\n)|\A[^']*?\^[ \t]*\n\s*-|\A[^'{]*"\{\s*""\w""")

DATA = frozenset({"-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--json"})
HEADERS = frozenset({"-H", "--header", "--proxy-header"})
CREDENTIALS = frozenset(
    {"-u", "--user", "-U", "--proxy-user", "-b", "--cookie", "--oauth2-bearer", "--pass", "-E", "--cert"}
    | {"--tlspassword", "--variable"}
)
_TAKES_VALUE = (
    DATA
    | HEADERS
    | CREDENTIALS
    | {"-X", "--request", "--url", "-A", "--user-agent", "-e", "--referer", "-o", "--output", "-m", "--max-time"}
    | {"-x", "--proxy", "-w", "--write-out", "-c", "--cookie-jar", "-D", "--dump-header", "-F", "--form", "-K", "-T"}
    | {"--connect-timeout", "--retry", "--retry-delay", "--cacert", "--key", "--resolve", "--data-urlencode"}
    | {"--aws-sigv4"}
)


@dataclass(frozen=True)
class Argument:
    """`option` is empty for a bare word. `skip` counts the characters of `word` that spell the option, as in -dX."""

    option: str
    word: Word
    skip: int = 0

    @property
    def value(self) -> str:
        return self.word.text[self.skip :]


@dataclass
class Curl:
    text: str
    start: int
    arguments: list[Argument] = field(default_factory=list)
    heredoc: Word | None = None
    standard_input: Word | None = None
    shell: Shell = "bash"

    @property
    def url(self) -> str:
        given = [argument.value for argument in self.arguments if argument.option in ("", "--url")]
        return next((value for value in given if "://" in value), next((value for value in given if "/" in value), ""))

    @property
    def end(self) -> int:
        ends = [argument.word.span[1] for argument in self.arguments]
        if self.standard_input:
            ends.append(self.standard_input.source(len(self.standard_input.text)))
        return max(ends, default=self.start)

    @property
    def headers(self) -> list[tuple[str, str]]:
        lines = (argument.value.partition(":") for argument in self.arguments if argument.option in HEADERS)
        return [(name.strip().lower(), value.strip()) for name, _, value in lines]

    def body(self) -> Document:
        """The body, on the lines where it stands in the command."""
        word, skip = self.body_word()
        if _ESCAPED_QUOTES.match(word.text, skip):
            cause = "the body's quotes have backslashes, which only PowerShell 5 removes; drop them, or write curl.exe"
            raise self._error(cause, word.source(skip))
        return self._document(word, skip)

    def line_that_is_not_json(self) -> int:
        """Where a server's parser stops, in a body that we have read leniently. 0 if it is JSON."""
        word, skip = self.body_word()
        try:
            json.loads(text := word.text[skip:])
        except json.JSONDecodeError as error:
            is_after_comma = text[error.pos : error.pos + 1] in ("}", "]")
            at = len(text[: error.pos].rstrip()) - 1 if is_after_comma else error.pos
            return self.text.count("\n", 0, word.source(skip + at)) + 1
        return 0

    def body_word(self) -> tuple[Word, int]:
        """The word that holds the body, and where in it that starts."""
        data = [argument for argument in self.arguments if argument.option in DATA]
        if not data:
            raise self._error("this curl command has no body; give it with -d '{...}'", self.start)
        if len(data) > 1:
            raise self._error("there is a second body here, which curl would join on; keep one", data[1].word.span[0])
        word, skip, value = data[0].word, data[0].skip, data[0].value
        if value in ("@-", "@/dev/stdin") and self.standard_input:
            word, skip = self.standard_input, 0
        elif value.startswith("@"):
            cause = f"the body is in {value[1:80]}, and a pasted command never reads files; paste that file's text"
            raise self._error(cause, word.span[0])
        elif value.startswith(("$", "%", "`")):
            cause = f"the body is {value[:80]}, and nothing is expanded or run here; paste the JSON in its place"
            raise self._error(cause, word.span[0])
        return word, skip

    def _document(self, word: Word, skip: int) -> Document:
        breaks = [match.start() for match in re.finditer("\n", self.text)]

        def line_at(offset: int) -> int:
            return bisect_left(breaks, word.source(offset)) + 1

        starts = [skip, *(match.end() for match in re.finditer(r"\r\n|[\r\n]", word.text))]
        if len(word.pieces) > 1 and line_at(len(word.text)) > line_at(0):
            starts = sorted({*starts, *_continued(word, skip, [line_at(offset) for offset in word.offsets])})
        rows = (word.text[start:end].rstrip("\r\n") for start, end in zip(starts, [*starts[1:], None], strict=True))
        try:
            inner = parse_request("\n".join(rows))
        except DocumentError as error:
            raise DocumentError(error.cause, line_at(starts[min(error.line, len(starts)) - 1]), error.column) from None

        def locate() -> Places:
            places, lines = inner.locate(), [0, *map(line_at, starts)]
            return Places(
                {place: lines[row] for place, row in places.lines.items()},
                {place: lines[row] for place, row in places.duplicates.items()},
            )

        return Document(self.text, inner.value, inner.syntax, locate, inner.may_have_duplicates)

    def _error(self, cause: str, offset: int) -> DocumentError:
        return error_at(self.text, offset, cause)


def _continued(word: Word, skip: int, piece_lines: list[int]) -> Iterator[int]:
    """The first token after each line break that the shell swallowed."""
    pairs = zip(word.offsets[1:], piece_lines, piece_lines[1:], strict=False)
    swallowed = [offset for offset, before, line in pairs if line > before][::-1]
    for token in TOKEN.finditer(word.text, skip):
        if not swallowed:
            return
        if token.start() >= swallowed[-1]:
            yield token.start()
        while swallowed and token.start() >= swallowed[-1]:
            swallowed.pop()


def read_curl(text: str) -> Curl | None:
    """None if the text is not a curl command. Raises DocumentError for one that a shell could not read."""
    if text.lstrip()[:1] in ("{", "[") or not re.search(f"curl|{CMDLET}", text):
        return None
    found = _CURL.search(text) or (re.search(r"\|\s*(?:\\\s*)?curl\s", text) and _PIPED.search(text))
    found = found or _CMDLET.search(text)
    is_assigned = found and re.search(r"(?m)^\$\w+ *=", text[: found.start()])  # a body may come first in PowerShell
    if not found or (not is_assigned and _BODY_START.search(text, 0, found.start())):
        return None
    start = found.start(1)
    line = _split(text, start)
    words = line.words
    first = next((index for index, word in enumerate(words) if re.search(r"(?:^|/)curl(\.exe)?$", word.text[:99])), 0)
    curl = Curl(text, start, list(_arguments(words[first + 1 :])), line.heredoc, line.heredoc, line.shell)
    for index, word in enumerate(words[:-1]):
        if word.is_operator and word.text == "<<<":
            curl.standard_input = words[index + 1]
        elif word.is_operator and index == first - 1 and words[0].text != "cat":
            curl.standard_input = words[index - 1]
    return curl


def _split(text: str, start: int) -> Line:
    command = text[start:]
    if re.match(CMDLET, command):
        return split_powershell(text, start)
    if _CMD.match(command) and "`\n" not in command:
        return split_cmd(text, start)
    # PowerShell's signs count only outside the body, and curl.exe is also run from bash and cmd.
    is_powershell = _POWERSHELL.search(text[: start + len(re.split(r"""['"]\s*\{""", command, maxsplit=1)[0]) + 4])
    is_for_bash = re.search(r"""\\\n\s*-|\s"\{\s*\\"|<<""", command)
    return split_powershell(text, start) if is_powershell and not is_for_bash else split_bash(text, start)


def _arguments(words: list[Word]) -> Iterator[Argument]:
    remaining = iter(words)
    for word in remaining:
        if word.is_operator:
            if word.text[0] in "|&;":
                return
            next(remaining, None)
            continue
        option, skip = _option(word.text)
        if option not in _TAKES_VALUE:
            if not option:
                yield Argument("", word)
        elif skip < len(word.text):
            yield Argument(option, word, skip)
        elif value := next(remaining, None):
            yield Argument(option, value)


def _option(text: str) -> tuple[str, int]:
    """The option that a word ends in, and where its value would start: -sSd is -d."""
    if long := re.match(r"(--[\w.-]+)=?", text):
        return long[1], long.end()
    if not text.startswith("-"):
        return "", 0
    letters = ((f"-{letter}", index + 1) for index, letter in enumerate(text[:12]))
    return next((entry for entry in letters if entry[0] in _TAKES_VALUE), ("-", 0))
