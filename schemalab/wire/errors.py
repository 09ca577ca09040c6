"""A provider's own words, from whichever envelope they come in."""

import html
import json
import re
from typing import Any

from schemalab.text import jsontext

_LONGEST = 4000
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)


def read_error(body: bytes) -> str:
    text = body[:1_000_000].decode("utf-8-sig", "replace").strip()
    try:
        message = error_message(json.loads(text)) or text
    except (ValueError, RecursionError):
        message = " ".join(html.unescape(_MARKUP.sub(" ", text[:100_000])).split()) if text[:1] == "<" else text
    return jsontext.mend(message if len(message) <= _LONGEST else f"{message[:_LONGEST]} …")


def error_message(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "; ".join(filter(None, map(error_message, value)))
    if not isinstance(value, dict):
        return ""
    if isinstance(value.get("msg"), str):  # one entry of a 422 from pydantic
        place = ".".join(map(str, value["loc"])) if isinstance(value.get("loc"), list) else ""
        return f"{place}: {value['msg']}" if place else str(value["msg"])
    keys = ("message", "error", "detail") if isinstance(value.get("error"), str) else ("error", "message", "detail")
    message = next(filter(None, (error_message(value.get(key)) for key in keys)), "")
    metadata = value.get("metadata")
    if isinstance(metadata, dict) and isinstance(upstream := metadata.get("raw"), str):
        return f"{message}: {read_error(upstream.encode(errors='replace'))}"
    return message
