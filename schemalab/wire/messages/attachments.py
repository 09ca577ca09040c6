"""Images as `image` blocks, and PDFs as `document` blocks."""

from typing import Any

from schemalab.conversation.attachments import PDF, SOME_IMAGE, Attachment, image_type_named
from schemalab.wire.attachments import COMMON_IMAGES, Attaching, from_base64, from_url, unless_on_the_web
from schemalab.wire.shapes import as_object, as_text

_ISSUER = "messages"
FIELDS = ("type", "source", "title")  # all that an Attachment holds of a block


def _refuses(attachment: Attachment) -> str:
    if attachment.media_type not in (*COMMON_IMAGES, SOME_IMAGE, PDF):
        return attachment.media_type or "file of unknown type"
    return unless_on_the_web(attachment)


def write(attachment: Attachment) -> dict[str, Any]:
    if attachment.file_id:
        source = {"type": "file", "file_id": attachment.file_id}
    elif attachment.url:
        source = {"type": "url", "url": attachment.url}
    else:
        source = {"type": "base64", "media_type": attachment.media_type, "data": attachment.data}
    if attachment.is_image:
        return {"type": "image", "source": source}
    return {"type": "document", "source": source} | ({"title": attachment.name} if attachment.name else {})


def read(block: dict[str, Any]) -> Attachment | None:
    if block.get("type") not in ("image", "document"):
        return None
    source, name, is_image = as_object(block.get("source")), as_text(block.get("title")), block["type"] == "image"
    match source.get("type"):
        case "base64":
            return from_base64(source.get("data"), source.get("media_type"), name)
        case "url":
            url = as_text(source.get("url"))
            return from_url(url, image_type_named(url) if is_image else PDF, name)
        case "file" if file_id := as_text(source.get("file_id")):
            return Attachment(SOME_IMAGE if is_image else PDF, file_id=file_id, issuer=_ISSUER, name=name)
    return None


ATTACHING = Attaching(write, _refuses, _ISSUER)
