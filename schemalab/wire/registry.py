"""Every format, and which of them a URL or a body is in."""

from dataclasses import replace
from typing import Any

from schemalab import providers
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.request import Request
from schemalab.wire import chat, converse, gemini, messages, ollama, responses
from schemalab.wire.address import Address, Auth
from schemalab.wire.body.layout import Layout
from schemalab.wire.format import Format
from schemalab.wire.framing import Splitter
from schemalab.wire.spelling import UNMISTAKABLE

FORMATS: dict[Endpoint, Format] = {
    folder.FORMAT.name: folder.FORMAT for folder in (chat, responses, messages, gemini, converse, ollama)
}
# Gateways pass on the stop reason of the server behind them, so every format's words count everywhere.
STOP_KINDS = {word: kind for each in FORMATS.values() for word, kind in each.stop_kinds.items()}


def detect_endpoint(body: dict[str, Any], url: str = "") -> Endpoint | None:
    """The format that a body is most like, or None. A request under repair may mix spellings.

    `url` is none of the formats' own. It may show that the body is for another operation, such as counting tokens.
    """
    if any(url.partition("?")[0].rstrip("/").endswith(each.route.lookalikes) for each in FORMATS.values()):
        return None
    likest = max(FORMATS.values(), key=lambda each: each.resemblance(body))
    return likest.name if likest.resemblance(body) > 0 else None


def is_unmistakable(request: Request) -> bool:
    """Whether the body could be in no other format."""
    return FORMATS[request.endpoint].resemblance(request.body) >= UNMISTAKABLE


def read_url(url: str) -> tuple[Endpoint, Address] | None:
    return next(((each.name, address) for each in FORMATS.values() if (address := each.route.read(url))), None)


def auth_for(endpoint: Endpoint, provider: str) -> Auth:
    auth, header = FORMATS[endpoint].auth, providers.load(provider).wire.key_headers.get(endpoint)
    return replace(auth, key_headers=(header,)) if header else auth


def layout_of(body: dict[str, Any], target: providers.Target) -> Layout:
    return FORMATS[target.endpoint].layout(body, target)


def splitter() -> Splitter:
    """For a body in any format."""
    return Splitter(dict.fromkeys(framing for each in FORMATS.values() for framing in each.framings))
