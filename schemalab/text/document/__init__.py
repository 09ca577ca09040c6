"""Text as people paste it -> a JSON value, with the line of every path. Nothing is ever executed."""

from schemalab.text.document.model import Document, DocumentError
from schemalab.text.document.read import decode_text, parse, parse_request

__all__ = ["Document", "DocumentError", "decode_text", "parse", "parse_request"]
