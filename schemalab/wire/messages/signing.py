"""Some models sign their thinking together with the system prompt, and refuse it under another."""

import hashlib
from collections.abc import Iterator

from schemalab.conversation.request import Request
from schemalab.conversation.task import Task
from schemalab.wire.shapes import content_text
from schemalab.wire.spelling import Writing

_SIGNED = {"signed thinking", "redacted_thinking content"}
_NOTE = (
    "The system prompt has changed since earlier thinking was signed, and this model refuses such thinking. "
    "Restore the system prompt, or start the conversation again."
)


def signed_under(request: Request, extras: tuple[str, ...]) -> str:
    """A digest of the request's system prompt, if a reply with these extras holds signed thinking."""
    if request.endpoint != "messages" or _SIGNED.isdisjoint(extras):
        return ""
    return hashlib.sha256(content_text(request.body.get("system")).encode(errors="replace")).hexdigest()[:16]


def stale_thinking_notes(task: Task, request: Request, writing: Writing) -> Iterator[str]:
    """Says nothing of a turn that was stored without its digest."""
    if "binds-thinking" not in writing.target.traits:
        return
    for native in (turn.native for turn in task.turns if turn.native and writing.is_origin_of(turn.native)):
        imported = None if native.server else task.imported
        then = signed_under(imported, native.extras) if imported else native.signed_under
        if then and then != signed_under(request, native.extras):
            yield _NOTE
