"""A request apart from the images and PDFs whose bytes it carries, so that each can have a bound of its own."""

from typing import Any, NamedTuple

from schemalab.conversation.attachments import PDF, Attachment
from schemalab.conversation.request import Request
from schemalab.text import folding, jsontext
from schemalab.wire.registry import FORMATS

_DEEPEST = 6  # levels from the list of turns to the parts of a result
_LONGEST_LABEL = 300  # of a name, a type and a detail together, which would else carry text past its own bound


class Apart(NamedTuple):
    rest: Request
    file_bytes: int
    has_attachments: bool  # of any kind, URLs and uploads too


def apart_from_files(request: Request) -> Apart:
    """Only a part that is spelt just as we write it is taken out. With one field more, it might name a URL."""
    spec = FORMATS[request.endpoint]
    attachments = [each for turn in spec.read(request.body).turns for each in turn.all_attachments]
    inline = (each for each in attachments if _is_inline(each) and not spec.attaching.refuses(each))
    sizes = {jsontext.compact(spec.attaching.write(each)): each.size for each in inline}
    taken: list[int] = []

    def without(value: Any, depth: int = 0) -> Any:
        if isinstance(value, dict) and depth < _DEEPEST:
            return {name: without(member, depth + 1) for name, member in value.items()}
        if not isinstance(value, list) or depth > _DEEPEST:
            return value
        found = [sizes.get(jsontext.compact(item)) for item in value]
        taken.extend(filter(None, found))
        return [without(item, depth + 1) for item, size in zip(value, found, strict=True) if not size]

    turns = {name: without(value) for name, value in request.body.items() if sizes and name == spec.layout.turns_key}
    return Apart(request.with_body(request.body | turns), sum(taken), bool(attachments))


def _is_inline(attachment: Attachment) -> bool:
    is_file = folding.read_mark(attachment.data) or folding.is_a_file(attachment.data)
    is_short = len(attachment.name + attachment.media_type + attachment.detail) <= _LONGEST_LABEL
    return bool(is_file) and is_short and (attachment.is_image or attachment.media_type == PDF)
