"""Images as bare base64 in a message's `images`. There is no place for anything else."""

from typing import Any

from schemalab.conversation.attachments import PDF, SOME_IMAGE, Attachment
from schemalab.wire.attachments import Attaching, from_base64


def _refuses(attachment: Attachment) -> str:
    if not attachment.is_image:
        return "PDF" if attachment.media_type == PDF else "file but an image"
    return "URL" if attachment.url else ""


def write(attachments: tuple[Attachment, ...]) -> list[str] | None:
    return [attachment.data for attachment in attachments] or None


def read(images: Any) -> tuple[Attachment, ...]:
    found = (from_base64(image, SOME_IMAGE) for image in (images if isinstance(images, list) else ()))
    return tuple(filter(None, found))


ATTACHING = Attaching(lambda attachment: attachment.data, _refuses)
