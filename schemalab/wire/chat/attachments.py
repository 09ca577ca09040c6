"""Images as `image_url` parts, and documents as `file` parts."""

from typing import Any

from msgspec.structs import replace

from schemalab.conversation.attachments import Attachment, image_type_named
from schemalab.wire.attachments import Attaching, as_url, from_url, unless_on_the_web
from schemalab.wire.responses.attachments import ISSUER, file_fields, read_file, unless_a_document
from schemalab.wire.shapes import as_object, as_text


def _refuses(attachment: Attachment) -> str:
    if attachment.is_image:
        return "image by its id" if attachment.file_id else unless_on_the_web(attachment)
    return "document by URL" if attachment.url else unless_a_document(attachment)


def write(attachment: Attachment) -> dict[str, Any]:
    if not attachment.is_image:
        return {"type": "file", "file": file_fields(attachment)}
    detail = {"detail": attachment.detail} if attachment.detail else {}
    return {"type": "image_url", "image_url": {"url": as_url(attachment), **detail}}


def read(part: dict[str, Any]) -> Attachment | None:
    if part.get("type") == "file":
        return read_file(as_object(part.get("file")))
    if part.get("type") != "image_url":
        return None
    image = as_object(part.get("image_url"))
    url = as_text(image.get("url") or part.get("image_url"))  # some servers take the bare URL
    found = from_url(url, image_type_named(url))
    return found and replace(found, detail=as_text(image.get("detail")))


ATTACHING = Attaching(
    write,
    _refuses,
    ISSUER,
    has_detail=lambda attachment: attachment.is_image,
    fits_a_result=lambda attachment, target: False,
)
