"""A file's base64 folded into a short mark, and unfolded again to the same bytes.

The app keeps each file once, and its drafts, requests and exchanges hold only marks. So whatever reads, compares or
draws them never meets the megabytes, which come back only as a request leaves or a download is made.
"""

import base64
import binascii
import codecs
import re
from collections.abc import Callable
from typing import NamedTuple

from schemalab.errors import SchemaLabError

Files = dict[str, bytes]  # by digest
FileSource = Callable[[str], bytes | None]

SHORTEST = 1024  # characters of base64; anything shorter stays as it is
HEAD_BYTES = 765  # enough to tell a file's type

_MARK = re.compile(r"\[(base64|base64url) of ([\w.+/-]{1,100}), (\d{1,10}) bytes, file ([0-9a-f]{32})\]", re.ASCII)
_BASE64 = rf"[\w+/-]{{{SHORTEST},}}+={{0,2}}"
_DATA_URL = r"(?:data:[\w.+/;=-]{0,200},)?"
_ALONE = re.compile(rf"{_DATA_URL}([\w+/-]++={{0,2}})", re.ASCII)
# A whole JSON string, bare or as a data URL. Base64 in the midst of a text is that text's own affair.
_IN_JSON = re.compile(rf'("{_DATA_URL})({_BASE64})(?=")', re.ASCII)
_IN_ANY_SYNTAX = re.compile(rf"""(["']|;base64,)({_BASE64})(?=\\*["'])""", re.ASCII)
_ALPHABETS = {"base64": b"+/", "base64url": b"-_"}  # Google's SDKs send the second


class Mark(NamedTuple):
    encoding: str
    media_type: str
    size: int
    digest: str

    def __str__(self) -> str:
        return f"[{self.encoding} of {self.media_type}, {self.size} bytes, file {self.digest}]"

    @property
    def unfolded_length(self) -> int:
        return -(-self.size // 3) * 4


class MissingFile(SchemaLabError):
    def __init__(self, mark: Mark) -> None:
        super().__init__(
            f"An attached file ({mark.media_type}, {mark.size:,} bytes) is not here: it was deleted, or this came "
            "by a link, which holds no files. Attach the file again, or remove it."
        )


def no_files(digest: str) -> None:
    """The source of whoever keeps none."""


def media_type_of(data: bytes) -> str:
    """By its content; "" if that does not tell."""
    import filetype

    found: str = filetype.guess_mime(data[:HEAD_BYTES]) or ""
    return "image/png" if found == "image/apng" else found  # no API knows an animated PNG by its own name


def digest_of(data: bytes) -> str:
    import hashlib  # it loads OpenSSL, which checking a schema has no use for

    return hashlib.sha256(data).hexdigest()[:32]


def read_mark(text: str) -> Mark | None:
    """The mark that is the whole of `text`."""
    return _mark(found) if (found := _MARK.fullmatch(text)) else None


def marks_in(text: str | bytes) -> list[Mark]:
    return [_mark(found) for found in _MARK.finditer(text if isinstance(text, str) else text.decode("latin-1"))]


def is_a_file(text: str) -> bool:
    """Whether it is nothing but the base64 of a file of a known type, bare or as a data URL."""
    found = _ALONE.fullmatch(text)
    return bool(found and media_type_of(_decoded(found[1][: HEAD_BYTES // 3 * 4])[1]))


def fold(text: str, files: Files | None = None) -> str:
    """JSON with a mark in place of each file. The files are put into `files`."""
    return _IN_JSON.sub(lambda found: found[1] + _folded(found[2], files), text)


def fold_pasted(text: str, files: Files | None = None) -> str:
    """The same for a request in any syntax, such as a curl command or a script."""
    return _IN_ANY_SYNTAX.sub(lambda found: found[1] + _folded(found[2], files), text)


def unfold(text: str, source: FileSource) -> str:
    """Raises MissingFile."""

    def unfolded(found: re.Match[str]) -> str:
        mark = _mark(found)
        data = source(mark.digest)
        if data is None or len(data) != mark.size:
            raise MissingFile(mark)
        return _encoded(data, mark.encoding)

    return _MARK.sub(unfolded, text)


def fold_bytes(data: bytes, files: Files | None = None) -> bytes:
    return fold(data.decode("latin-1"), files).encode("latin-1")


def unfold_bytes(data: bytes, source: FileSource) -> bytes:
    return unfold(data.decode("latin-1"), source).encode("latin-1")


def unfolded_size(data: bytes) -> int:
    return len(data) + sum(mark.unfolded_length - len(str(mark)) for mark in marks_in(data))


def _mark(found: re.Match[str]) -> Mark:
    return Mark(found[1], found[2], int(found[3]), found[4])


def _folded(payload: str, files: Files | None) -> str:
    encoding, data = _decoded(payload)
    if not (media_type := media_type_of(data) or _text_type(data)):  # such as a signature
        return payload
    mark = Mark(encoding, media_type, len(data), digest_of(data))
    if files is not None:
        files[mark.digest] = data
    return str(mark)


def _encoded(data: bytes, encoding: str) -> str:
    return base64.b64encode(data, _ALPHABETS[encoding]).decode()


def _decoded(payload: str) -> tuple[str, bytes]:
    """Its encoding, and its bytes if they give this very text again."""
    encoding = "base64url" if "-" in payload or "_" in payload else "base64"
    try:
        data = base64.b64decode(payload, _ALPHABETS[encoding])
    except binascii.Error:
        return encoding, b""
    return encoding, data if _encoded(data, encoding) == payload else b""


def _text_type(data: bytes) -> str:
    try:
        head = codecs.getincrementaldecoder("utf-8")().decode(data[:HEAD_BYTES])
    except UnicodeDecodeError:
        return ""
    return "text/plain" if head and "\0" not in head else ""
