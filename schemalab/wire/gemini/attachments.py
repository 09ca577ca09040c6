"""Bytes as `inlineData` parts; URLs and uploads as `fileData` parts."""

import re
from typing import Any

from schemalab.conversation.attachments import SOME_IMAGE, Attachment, media_type_named
from schemalab.wire.attachments import Attaching, from_base64, from_url, unless_on_the_web
from schemalab.wire.gemini.names import field
from schemalab.wire.shapes import as_text

_ISSUER = "gemini"
_UPLOAD = re.compile(r"(https://generativelanguage\.[\w.]+/\w+/)?files/[\w-]+")


def write(attachment: Attachment) -> dict[str, Any]:
    kind = {"mimeType": attachment.media_type} if attachment.media_type not in ("", SOME_IMAGE) else {}
    if attachment.data:
        return {"inlineData": {**kind, "data": attachment.data}}
    return {"fileData": {**kind, "fileUri": attachment.url or attachment.file_id}}


def read(part: dict[str, Any]) -> Attachment | None:
    if blob := field(part, "inlineData"):
        return from_base64(field(blob, "data"), field(blob, "mimeType"), field(blob, "displayName"))
    file = field(part, "fileData")
    uri, name = as_text(field(file, "fileUri")), as_text(field(file, "displayName"))
    media_type = as_text(field(file, "mimeType")) or media_type_named(uri)
    if _UPLOAD.fullmatch(uri):
        return Attachment(media_type, file_id=uri, issuer=_ISSUER, name=name)
    return from_url(uri, media_type, name)


ATTACHING = Attaching(
    write,
    lambda attachment: "" if attachment.url.startswith("gs://") else unless_on_the_web(attachment),
    _ISSUER,
    fits_a_result=lambda attachment, target: bool(attachment.data) and "files-in-results" in target.traits,
)
