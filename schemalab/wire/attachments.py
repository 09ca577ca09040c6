"""What the formats share in reading attachments, and the fitting of a turn's attachments to a target."""

import base64
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from schemalab.conversation.attachments import Attachment
from schemalab.conversation.turns import Part, Result, Text, Turn
from schemalab.providers import Target
from schemalab.text import folding
from schemalab.wire.shapes import as_objects, as_text
from schemalab.wire.spelling import Writing, read_role

WEB = ("https://", "http://")
COMMON_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")

_DATA_URL = re.compile(r"data:([^;,]{0,200})[^,]{0,200};base64,")


@dataclass(frozen=True)
class Attaching:
    """Which attachments a format takes. Its writer is handed no others."""

    write: Callable[[Attachment], Any]  # one part of a message
    refuses: Callable[[Attachment], str]  # what it has no spelling for, such as "URL", or ""
    issuer: str = ""  # whose file ids it takes
    has_detail: Callable[[Attachment], bool] = lambda attachment: False
    fits_a_result: Callable[[Attachment, Target], bool] = lambda attachment, target: True

    def refusal(self, attachment: Attachment, endpoint: str) -> str:
        """Such as "a.pdf (ollama takes no PDF)", or ""."""
        is_foreign = attachment.file_id and attachment.issuer != self.issuer
        refused = "upload from another API" if is_foreign else self.refuses(attachment)
        return refused and f"{attachment.title} ({endpoint} takes no {refused})"


def fitted(turns: tuple[Turn, ...], attaching: Attaching, writing: Writing) -> Iterator[Turn]:
    """Less the attachments that the target cannot take, and with those that no result can hold moved behind it."""
    for turn in turns:
        goes_untouched = turn.native is not None and writing.is_origin_of(turn.native)
        if goes_untouched or not turn.all_attachments:
            yield turn
        else:
            yield from _fitted(turn, attaching, writing)


def _fitted(turn: Turn, attaching: Attaching, writing: Writing) -> Iterator[Turn]:
    own = [
        part
        for part in turn.parts
        if not isinstance(part, Result) and (not isinstance(part, Attachment) or _is_taken(part, attaching, writing))
    ]
    results: list[Part] = []
    moved: list[Part] = []
    for result in turn.results:
        taken = [each for each in result.attachments if _is_taken(each, attaching, writing)]
        inside = tuple(each for each in taken if attaching.fits_a_result(each, writing.target))
        results.append(replace(result, attachments=inside))
        if outside := [each for each in taken if each not in inside]:
            moved += [Text(f"Attached to the result of {result.call_id}:"), *outside]
    if not moved:
        yield replace(turn, parts=(*results, *own))
        return
    writing.notes.append(
        f"A tool's result cannot hold its file on {writing.target.endpoint}, so a user message follows with it."
    )
    yield replace(turn, parts=tuple(results))
    yield Turn("user", (*moved, *own))


def _is_taken(attachment: Attachment, attaching: Attaching, writing: Writing) -> bool:
    endpoint = writing.target.endpoint
    if refusal := attaching.refusal(attachment, endpoint):
        writing.left_behind.append(refusal)
        return False
    if attachment.detail not in ("", "auto") and not attaching.has_detail(attachment):
        writing.left_behind.append(f"detail: {attachment.detail} for {attachment.title} ({endpoint} has no such field)")
    return True


def unless_on_the_web(attachment: Attachment) -> str:
    """For `refuses`."""
    url = attachment.url
    return f"{url.partition(':')[0][:20]}: URL" if url and not url.lower().startswith(WEB) else ""


def said(turn: Turn, text: Callable[[str], Any], attachment: Callable[[Attachment], Any]) -> list[Any]:
    """The texts and attachments of a turn in their order, each as these spell it. Blank text is left out."""
    return [
        attachment(part) if isinstance(part, Attachment) else text(part.text)
        for part in (turn.parts if turn.attachments else [Text(turn.text)])
        if isinstance(part, Attachment) or (isinstance(part, Text) and part.text.strip())
    ]


def as_turn(text: str, attachments: tuple[Attachment, ...]) -> Turn:
    """A result's text and files, for `said`."""
    return Turn("tool", (Text(text), *attachments))


def as_url(attachment: Attachment) -> str:
    return attachment.url or f"data:{attachment.media_type};base64,{attachment.data}"


def from_base64(data: Any, declared: Any, name: Any = "") -> Attachment | None:
    """What the content shows beats the type that was declared."""
    if not (data := as_text(data)):
        return None
    if mark := folding.read_mark(data):
        data, shown = str(mark._replace(encoding="base64")), mark.media_type
    elif shown := _type_shown(data):
        data = data.replace("-", "+").replace("_", "/")
    is_telling = shown.startswith("image/") or shown.endswith("/pdf")  # a docx starts as any zip does
    return Attachment(shown if is_telling else as_text(declared) or shown, data, name=as_text(name))


def from_url(url: Any, media_type: str, name: Any = "") -> Attachment | None:
    """`media_type` holds unless a data URL tells better."""
    if found := _DATA_URL.match(url := as_text(url)):
        return from_base64(url[found.end() :], found[1] or media_type, name)
    return Attachment(media_type, url=url, name=as_text(name)) if url else None


def read_parts(content: Any, read: Callable[[dict[str, Any]], Attachment | None]) -> list[Part]:
    """A message's content, be it a string or a list of parts."""
    if isinstance(content, str):
        return [Text(content)]
    return [read(part) or Text(as_text(part.get("text"))) for part in as_objects(content)]


def read_attached(content: Any, read: Callable[[dict[str, Any]], Attachment | None]) -> tuple[Attachment, ...]:
    return tuple(filter(None, map(read, as_objects(content))))


def unread(message: dict[str, Any], content: Any, read: Callable[[dict[str, Any]], Attachment | None]) -> list[Any]:
    """The parts of `content` that do not become attachments, which only a user's or a tool's message has."""
    is_users = read_role(message.get("role")) == "user"
    return [part for part in as_objects(content) if not (is_users and read(part))]


def _type_shown(data: str) -> str:
    try:
        return folding.media_type_of(base64.urlsafe_b64decode(data[: folding.HEAD_BYTES // 3 * 4]))
    except ValueError:
        return ""
