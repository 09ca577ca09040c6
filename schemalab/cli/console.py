"""What every command shares: reading files, printing, and the exit status."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, TextIO

import click

from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.text.document import DocumentError, decode_text

FINE, FAULT_FOUND, COULD_NOT_TRY = 0, 1, 2

ErrorPrinter = Callable[[str, SchemaLabError], None]

# Control and bidirectional characters could drive the terminal or reorder what it shows.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Failure(click.ClickException):
    exit_code = COULD_NOT_TRY

    def format_message(self) -> str:
        return printable(self.message)


def write_utf8() -> None:
    """A pipe on Windows would get a legacy code page, which lacks most letters and which we do not read back."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(text: str = "", *, err: bool = False, newline: bool = True, **style: Any) -> None:
    """Print for people. All text is treated as untrusted; `style` is that of `click.style`."""
    text = printable(text)
    click.echo(click.style(text, **style) if style else text, err=err, nl=newline)


def say_json(value: Any, stream: TextIO | None = None) -> None:
    print(json.dumps(value, separators=(",", ":")), file=stream, flush=True)


def read_bytes(file: str, max_bytes: int) -> bytes:
    """A file, or standard input for `-`. No more than the limit is read."""
    try:
        with click.open_file(file, "rb") as stream:
            data: bytes = stream.read(max_bytes + 1)
    except OSError as error:
        raise SchemaLabError(f"cannot be read: {error.strerror}") from None
    if len(data) > max_bytes:
        raise SchemaLabError(f"larger than the limit of {limits.describe_size(max_bytes)}")
    return data


def read_text(file: str, max_bytes: int = limits.SCHEMA_BYTES) -> str:
    return decode_text(read_bytes(file, max_bytes))


def for_each_file(files: Iterable[str], as_json: bool, handle: Callable[[str], int]) -> NoReturn:
    sys.exit(worst_status(files, handle, error_printer(as_json)))


def worst_status(files: Iterable[str], handle: Callable[[str], int], report: ErrorPrinter) -> int:
    """Runs `handle` on each file, and reports those that could not be tried."""
    worst = FINE
    for file in files:
        try:
            status = handle(file)
        except SchemaLabError as error:
            status = COULD_NOT_TRY
            report(file, error)
        worst = max(worst, status)
    return worst


def error_printer(as_json: bool) -> ErrorPrinter:
    def report(file: str, error: SchemaLabError) -> None:
        if as_json:
            say_json({"file": file, "error": str(error)})
        elif isinstance(error, DocumentError):
            say(f"{file}:{error.line}: error: {error.cause}", err=True)
        else:
            say(f"{file}: error: {error}", err=True)

    return report
