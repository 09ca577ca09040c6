"""The three wire formats: a Task to a request body and back, and reply bytes to Events and a Reply."""

from schemalab.wire.decoder import Decoder, Step, decode, decode_body
from schemalab.wire.errors import read_error
from schemalab.wire.request import Encoded, detect_endpoint, encode, read_request, serialise

__all__ = [
    "Decoder",
    "Encoded",
    "Step",
    "decode",
    "decode_body",
    "detect_endpoint",
    "encode",
    "read_error",
    "read_request",
    "serialise",
]
