"""An image or a document in a turn: its bytes, a URL for the provider to fetch, or the id of an upload."""

import base64
import mimetypes
import os
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.text import folding, jsontext

PDF = "application/pdf"
SOME_IMAGE = "image/*"  # behind a URL or an id that does not say which kind

_TYPES = mimetypes.types_map | {".webp": "image/webp"}
_URL_SCHEMES = ("https", "http", "gs", "s3")


class Attachment(Struct, frozen=True, tag="attachment", omit_defaults=True):
    """It has one of `data`, `url` and `file_id`. Nothing here ever fetches a URL."""

    media_type: str
    data: str = ""  # base64, or the mark that it was folded into: see text/folding.py
    url: str = ""
    file_id: str = ""
    issuer: str = ""  # the API whose upload `file_id` names
    name: str = ""
    detail: str = ""  # how closely the model is to look at it

    @staticmethod
    def of_bytes(data: bytes, name: str = "") -> "Attachment":
        """Raises SchemaLabError unless it is an image or a PDF, within the limit."""
        _check_size(len(data), name)
        media_type = folding.media_type_of(data)
        if media_type != PDF and not media_type.startswith("image/"):
            found = "empty" if not data else f"{media_type} by its content" if media_type else "neither by its content"
            raise SchemaLabError(
                f"Only images and PDFs can be attached, and {name or 'this file'} is {found}. Text goes in the prompt."
            )
        return Attachment(media_type, base64.b64encode(data).decode(), name=jsontext.mend(name))

    @staticmethod
    def of_path(path: Path) -> "Attachment":
        try:
            with path.expanduser().open("rb") as file:
                data = file.read(limits.ATTACHMENT_BYTES + 1)
        except (OSError, ValueError) as error:
            raise SchemaLabError(f"{path} cannot be attached: {getattr(error, 'strerror', error)}.") from None
        return Attachment.of_bytes(data, path.name)

    @staticmethod
    def of_url(url: str, media_type: str = "") -> "Attachment":
        """Without a `media_type`, the URL's ending decides, and one that does not tell is taken for an image's."""
        url = url.strip()
        if url.startswith("data:"):
            try:
                return Attachment.of_bytes(base64.b64decode(url.partition(";base64,")[2]))
            except ValueError:
                raise SchemaLabError("The data URL's base64 is damaged or was cut short.") from None
        if not is_url(url) or len(url) > limits.ATTACHMENT_URL_CHARACTERS:
            raise SchemaLabError(
                f"{jsontext.excerpt(url)} is not a file's URL. That starts with https://, http://, gs:// or s3://, "
                f"and has at most {limits.ATTACHMENT_URL_CHARACTERS:,} characters."
            )
        is_pdf = (media_type or media_type_named(url)) == PDF
        return Attachment(PDF if is_pdf else image_type_named(url), url=url)

    @staticmethod
    def of(source: "Attachable") -> "Attachment":
        """From bytes, a path, or text that is a URL or a path."""
        if isinstance(source, Attachment):
            return source
        if isinstance(source, bytes):
            return Attachment.of_bytes(source)
        if isinstance(source, str) and ("://" in source or source.startswith("data:")):
            return Attachment.of_url(source)
        if isinstance(source, str | os.PathLike):
            return Attachment.of_path(Path(source))
        raise SchemaLabError(f"An attachment is a path, a URL or bytes, not {type(source).__name__}.")

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    @property
    def size(self) -> int:
        """In bytes; 0 for a URL or an id."""
        mark = folding.read_mark(self.data)
        return mark.size if mark else len(self.data) * 3 // 4 - self.data[-2:].count("=")

    @property
    def title(self) -> str:
        """What to call it in a sentence."""
        kind = "an image" if self.is_image else "a PDF" if self.media_type == PDF else "a file"
        return self.name or _last_step(self.url) or self.file_id or kind

    def content(self, files: folding.FileSource) -> bytes | None:
        """None for a URL, an id, or a file that is no longer there."""
        if mark := folding.read_mark(self.data):
            return files(mark.digest)
        try:
            return base64.b64decode(self.data) or None
        except ValueError:
            return None


Attachable = Attachment | bytes | str | os.PathLike[str]


def check_count(count: int) -> None:
    if count > limits.ATTACHMENTS:
        raise SchemaLabError(f"A turn takes at most {limits.ATTACHMENTS} attachments.")


def is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in _URL_SCHEMES and bool(parts.netloc)


def media_type_named(name_or_url: str) -> str:
    """By its ending; "" if that does not tell."""
    ending = PurePosixPath(_last_step(name_or_url)).suffix.lower()
    return _TYPES.get(ending, "")


def image_type_named(url: str) -> str:
    """For what is known to be an image, whatever its ending says."""
    media_type = media_type_named(url)
    return media_type if media_type.startswith("image/") else SOME_IMAGE


def _last_step(url: str) -> str:
    return unquote(url.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2])[-100:]


def _check_size(size: int, name: str) -> None:
    if size > limits.ATTACHMENT_BYTES:
        limit = limits.describe_size(limits.ATTACHMENT_BYTES)
        raise SchemaLabError(f"{name or 'The file'} is larger than the limit of {limit} for an attachment.")
