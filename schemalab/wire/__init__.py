"""The wire formats: a Task to a request and back, and reply bytes to Events and a Reply."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from schemalab.conversation.request import Request
    from schemalab.wire.body.layout import Layout
    from schemalab.wire.body.pairing import Pairing
    from schemalab.wire.cost import Cost, cost_of, missing_token_limit, with_token_limit
    from schemalab.wire.decoder import Decoder, Step, decode, decode_body, readable_body
    from schemalab.wire.errors import read_error
    from schemalab.wire.format import Format
    from schemalab.wire.reasoning.writing import reasoning_remark
    from schemalab.wire.registry import (
        FORMATS,
        STOP_KINDS,
        auth_for,
        detect_endpoint,
        is_unmistakable,
        layout_of,
        read_url,
        splitter,
    )
    from schemalab.wire.request import (
        Encoded,
        encode,
        is_streamed,
        model_of,
        path_of,
        read_request,
        request_of,
        serialise,
        url_of,
    )
    from schemalab.wire.rewording import reworded

__all__ = [
    "FORMATS",
    "STOP_KINDS",
    "Cost",
    "Decoder",
    "Encoded",
    "Format",
    "Layout",
    "Pairing",
    "Request",
    "Step",
    "auth_for",
    "cost_of",
    "decode",
    "decode_body",
    "detect_endpoint",
    "encode",
    "is_streamed",
    "is_unmistakable",
    "layout_of",
    "missing_token_limit",
    "model_of",
    "path_of",
    "read_error",
    "read_request",
    "read_url",
    "readable_body",
    "reasoning_remark",
    "request_of",
    "reworded",
    "serialise",
    "splitter",
    "url_of",
    "with_token_limit",
]

# The formats load on first use of one of these names. Checking a schema needs only `wire.tools`.
_HOMES = (
    "body.layout",
    "body.pairing",
    "cost",
    "decoder",
    "errors",
    "format",
    "registry",
    "request",
    "rewording",
    "reasoning.writing",
)

if not TYPE_CHECKING:

    def __getattr__(name):
        for home in _HOMES if name in __all__ else ():
            if name in vars(module := import_module(f"{__name__}.{home}")):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
