"""Text as people paste it -> a JSON value, with the line of every path. Nothing is ever executed."""

from schemalab.text.document.model import Document, DocumentError
from schemalab.text.document.read import decode_text, parse, parse_request
from schemalab.text.document.source import Origin, Source, Span, Unknown

__all__ = ["Document", "DocumentError", "Origin", "Source", "Span", "Unknown", "decode_text", "parse", "parse_request"]
