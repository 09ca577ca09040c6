"""The `attach` argument."""

import io
import warnings
from collections.abc import Iterable, Sequence

from schemalab import wire
from schemalab.conversation.attachments import Attachable, Attachment, check_count
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.turns import Turn
from schemalab.errors import SchemaLabError

Attach = Attachable | Sequence[Attachable]

_LONE = (str, bytes, bytearray, io.IOBase)  # which can be iterated, but are no list of files


def as_attachments(given: Attach) -> tuple[Attachment, ...]:
    """Several paths, URLs or bytes, or a lone one."""
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, _LONE) else [given]
    check_count(len(listed))
    return tuple(map(Attachment.of, listed))


def check_attachments(turns: Iterable[Turn], endpoint: Endpoint) -> None:
    """A script cannot read a warning first, so it is stopped before it pays for a request that lacks its file.

    What a tool returned is not the caller's choice, and the conversation goes on without it.
    """
    attaching = wire.FORMATS[endpoint].attaching
    for turn in turns:
        for attachment in turn.all_attachments:
            if (refusal := attaching.refusal(attachment, endpoint)) and attachment in turn.attachments:
                raise SchemaLabError(f"Nothing was sent, since it would leave behind {refusal}.")
            if refusal:
                warnings.warn(f"Left behind: {refusal}.", stacklevel=2)
