"""Attachments as small tiles. Only bytes that we hold are pictured: a URL is a link, which loads on a click."""

import base64
import io
from collections.abc import Sequence

from markupsafe import Markup

from components.shared import state
from components.shared.views.basics import NOTHING, join
from schemalab import limits
from schemalab.conversation.attachments import PDF, Attachment
from schemalab.text import folding
from schemalab.text.plural import count

_PIXELS = 96  # twice what is drawn, for dense screens
_TILE = Markup('<div class="attachment{}" title="{}">{}<div><b>{}</b><span class="quiet">{}</span></div></div>')


def thumbnails(attachments: Sequence[Attachment]) -> Markup:
    tiles = join(map(_tile, attachments))
    return Markup('<div class="attachments">{}</div>').format(tiles) if tiles else NOTHING


def _tile(attachment: Attachment) -> Markup:
    mark = folding.read_mark(attachment.data)
    is_missing = mark is not None and not state.session().store.files.has(mark.digest)
    picture = NOTHING if is_missing else _picture(attachment)
    kind = "PDF" if attachment.media_type == PDF else "IMG" if attachment.is_image else "FILE"
    facts = ["Missing: attach it again" if is_missing else _source(attachment), attachment.detail]
    return _TILE.format(
        " bad" * is_missing,
        attachment.url or attachment.title,
        picture or Markup("<i>{}</i>").format(kind),
        attachment.title,
        Markup(" · ").join(filter(None, facts)),
    )


def _source(attachment: Attachment) -> Markup | str:
    if attachment.url.startswith(("https://", "http://")):
        return Markup('<a href="{}" target="_blank" rel="noopener noreferrer">URL</a>').format(attachment.url)
    if not attachment.data:
        return "URL" if attachment.url else "uploaded to the provider"
    size = attachment.size
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB" if size >= 1e3 else count(size, "byte")


def _picture(attachment: Attachment) -> Markup:
    if not (attachment.is_image and attachment.data):
        return NOTHING
    files = state.session().store.files
    small = state.memo(f"thumbnail {hash(attachment.data)}", (), lambda: _shrunk(attachment.content(files.get) or b""))
    return Markup('<img src="data:image/webp;base64,{}" alt="">').format(small) if small else NOTHING


def _shrunk(data: bytes) -> str:
    """As base64; "" for an image that is damaged, of a rare kind or too large to decode."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
            image.draft("RGB", (_PIXELS, _PIXELS))  # a JPEG can be decoded small
            if image.width * image.height > limits.THUMBNAIL_PIXELS:
                return ""
            image.thumbnail((_PIXELS, _PIXELS))
            ImageOps.exif_transpose(image).convert("RGBA").save(small := io.BytesIO(), "WEBP")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return ""
    return base64.b64encode(small.getvalue()).decode()
