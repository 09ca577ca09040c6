"""Images as `image` blocks and documents as `document` blocks, from bytes or from S3."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from schemalab.conversation.attachments import PDF, Attachment
from schemalab.wire.attachments import COMMON_IMAGES, Attaching, from_base64, from_url
from schemalab.wire.shapes import as_object, as_objects, as_text

_OFFICE = "application/vnd.openxmlformats-officedocument"
_MEDIA_TYPES = {media_type.removeprefix("image/"): media_type for media_type in COMMON_IMAGES} | {
    "pdf": PDF,
    "csv": "text/csv",
    "html": "text/html",
    "md": "text/markdown",
    "txt": "text/plain",
    "doc": "application/msword",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xls": "application/vnd.ms-excel",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}
_FORMATS = {media_type: name for name, media_type in _MEDIA_TYPES.items()}


def _refuses(attachment: Attachment) -> str:
    if attachment.url and not attachment.url.startswith("s3://"):
        return "URL but an s3: one"
    return "" if attachment.media_type in _FORMATS else attachment.media_type or "file of unknown type"


class Blocks:
    """Writes the attachments of one request, in which no two documents may have the same name."""

    def __init__(self, imported: list[Any]) -> None:
        self._names = {as_text(as_object(block.get("document")).get("name")).lower() for block in blocks_in(imported)}

    def write(self, attachment: Attachment) -> dict[str, Any]:
        kind = _FORMATS[attachment.media_type]
        source = {"s3Location": {"uri": attachment.url}} if attachment.url else {"bytes": attachment.data}
        if attachment.is_image:
            return {"image": {"format": kind, "source": source}}
        return {"document": {"format": kind, "name": self._name(attachment.name, kind), "source": source}}

    def _name(self, file_name: str, ending: str) -> str:
        """Of letters, digits, single spaces, hyphens and brackets."""
        words = re.findall(r"[A-Za-z0-9()\[\]-]+", re.sub(rf"(?i)\.{ending}$", "", file_name))
        stem = " ".join(words)[:190].strip() or "document"
        names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
        name = next(name for name in names if name.lower() not in self._names)
        self._names.add(name.lower())
        return name


def read(block: dict[str, Any]) -> Attachment | None:
    fields = as_object(block.get("image") or block.get("document"))
    source, media_type = as_object(fields.get("source")), _MEDIA_TYPES.get(as_text(fields.get("format")), "")
    uri, name = as_object(source.get("s3Location")).get("uri"), fields.get("name")
    return from_base64(source.get("bytes"), media_type, name) or from_url(uri, media_type, name)


def other_fields(block: dict[str, Any]) -> list[str]:
    """What an Attachment does not hold of its block, such as `citations`."""
    fields = as_object(block.get("image") or block.get("document"))
    location = as_object(as_object(fields.get("source")).get("s3Location"))
    return [name for name in (*fields, *location) if name not in ("format", "name", "source", "uri")]


def blocks_in(messages: list[Any]) -> Iterator[dict[str, Any]]:
    """With those inside tool results."""
    for message in as_objects(messages):
        for block in as_objects(message.get("content")):
            yield block
            yield from as_objects(as_object(block.get("toolResult")).get("content"))


ATTACHING = Attaching(lambda attachment: Blocks([]).write(attachment), _refuses)
