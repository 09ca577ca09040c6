"""Images as `input_image` parts, and documents as `input_file` parts. Chat's `file` has the same fields."""

import mimetypes
from typing import Any

from msgspec.structs import replace

from schemalab.conversation.attachments import PDF, SOME_IMAGE, Attachment, image_type_named, media_type_named
from schemalab.wire.attachments import Attaching, as_url, from_base64, from_url, unless_on_the_web
from schemalab.wire.shapes import as_text

ISSUER = "responses"  # chat shares its uploads


def unless_a_document(attachment: Attachment) -> str:
    """For `refuses`."""
    kind = attachment.media_type.partition("/")[0] or "file of unknown type"
    return "" if kind in ("image", "application", "text") else kind


def write(attachment: Attachment) -> dict[str, Any]:
    if attachment.is_image:
        source = {"file_id": attachment.file_id} if attachment.file_id else {"image_url": as_url(attachment)}
        return {"type": "input_image", **source, "detail": attachment.detail or "auto"}
    return {"type": "input_file", **file_fields(attachment)} | (
        {"detail": attachment.detail} if attachment.detail else {}
    )


def file_fields(attachment: Attachment) -> dict[str, Any]:
    """Bytes need a name, by whose ending the server knows them. An id or a URL must come without one."""
    if not attachment.data:
        return {"file_id": attachment.file_id} if attachment.file_id else {"file_url": attachment.url}
    name, ending = attachment.name or "document", mimetypes.guess_extension(attachment.media_type) or ""
    is_named_rightly = name.lower().endswith(ending) or media_type_named(name) == attachment.media_type
    return {"filename": name if is_named_rightly else name + ending, "file_data": as_url(attachment)}


def read(part: dict[str, Any]) -> Attachment | None:
    found = None
    if part.get("type") == "input_file":
        found = read_file(part)
    elif part.get("type") == "input_image":
        url = as_text(part.get("image_url"))
        found = from_url(url, image_type_named(url)) or _upload(part, SOME_IMAGE, "")
    return found and replace(found, detail=as_text(part.get("detail")))


def read_file(fields: dict[str, Any]) -> Attachment | None:
    name, data, url = (as_text(fields.get(key)) for key in ("filename", "file_data", "file_url"))
    media_type = media_type_named(name or url)
    media_type = media_type if media_type and not media_type.startswith("image/") else PDF
    if data and not data.startswith(("data:", "http:", "https:")):
        return from_base64(data, media_type, name)
    return from_url(data or url, media_type, name) or _upload(fields, media_type, name)


def _upload(fields: dict[str, Any], media_type: str, name: str) -> Attachment | None:
    file_id = as_text(fields.get("file_id"))
    return Attachment(media_type, file_id=file_id, issuer=ISSUER, name=name) if file_id else None


ATTACHING = Attaching(
    write,
    lambda attachment: unless_on_the_web(attachment) or unless_a_document(attachment),
    ISSUER,
    has_detail=lambda attachment: True,
)
