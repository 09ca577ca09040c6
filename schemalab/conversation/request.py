"""A request as it is sent, less the server's address and the key."""

from typing import Any

from msgspec import Struct

from schemalab.conversation.endpoint import Endpoint


class Request(Struct, frozen=True, omit_defaults=True):
    """Some formats name the model, and ask for a stream, in the URL instead of the body.

    `wire.model_of` and `wire.is_streamed` answer for every format.
    """

    endpoint: Endpoint
    body: dict[str, Any]
    url_model: str = ""
    url_stream: bool = False

    def with_body(self, body: dict[str, Any]) -> "Request":
        return Request(self.endpoint, body, self.url_model, self.url_stream)
