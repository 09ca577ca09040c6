"""The provider's own words, out of a raw body, an SDK's exception or a log line."""

import ast
import json
import re
import warnings
from dataclasses import dataclass
from typing import Any

from schemalab.client.secrets import Keyring
from schemalab.text import jsontext
from schemalab.wire.errors import error_message, read_error
from schemalab.wire.shapes import as_object, as_objects, as_text

_LONGEST_TEXT = 200_000
_LONGEST_MESSAGE = 8000
_MOST_WRAPPERS = 6
_MOST_OBJECTS = 40

_STRING = r""""(?>[^"\\]|\\.)*+"|'(?>[^'\\]|\\.)*+'"""
_OPENING = re.compile(r"""\{\s*["']""")
_BRACE_OR_STRING = re.compile(rf"{_STRING}|[{{}}]", re.DOTALL)
# It ends at a quote that ends the field, since pastes lose the escapes of those inside.
_MESSAGE_FIELD = re.compile(
    r"""\bmessage["']?\s*[:=]\s*(?:\w+\()?(["'`])((?:[^\\]|\\.)*?)(?:\1(?=,\s*["']?\w+["']?[:=]|,?\s*(?:[}\n]|\)[),]|\)?$))|\\?\Z)""",
    re.DOTALL,
)
# One of pydantic's errors in a list that cannot be parsed, and one as its exception prints it.
_LOCATED = re.compile(r"""(["'])loc\1: ?[(\[](.{1,300}?)[)\]],\s*\1msg\1: ?(["'])(.*?)(?:\3[,}]|$)""")
_PRINTED = re.compile(r"^([\w.\[\],-]+)\n +(.*?) [\[(]type=.*(?:\n +For further .*)?", re.MULTILINE)
_EXCEPTION = re.compile(r"^[\w.]*(?:Error|Exception)\b(?: \[\w+\])?: (?:Error code: \d{3} - |\d{3} )?", re.MULTILINE)
_PARAM = re.compile(r"""\bparam\\*["']?: ?\\*["']([\w.\[\]]+)|\bpath\\*["']?: ?\[([^\]]{1,300})\]""")
_CODE = re.compile(r"""\b(?:type|code)\\*["']: ?\\*["'](\w{1,60})""")
_STATUS = re.compile(r"""(?i:\b(?:code|status(?:_?code)?|HTTP(?:/[\d.]+)?|Error))["']?[:= ]{1,3}([45]\d\d)\b""")
# The lines of a log that are not its error: chatter, a stack's frames, and a response's headers.
_CHATTER = re.compile(
    r"^(?:.{0,60}\b(?:INFO|DEBUG|TRACE)\b.*|[>$] .*|(?i:content|x)-[\w-]+: .*"
    r"""|[ \t]+at \S.*|[ \t]+File ".*(?:\n    .*)*)$""",
    re.MULTILINE,
)
_MARKDOWN_ESCAPE = re.compile(r"(?<=\w)\\(?=[\[\]_])")  # of a path that was copied from a rendered page or log
# Colours, a container's name, and the frame that a terminal draws.
_DECORATION = re.compile(r"\x1b\[[\d;]*m|^[\w.-]{1,80} +\| |[\u2500-\u259f]", re.MULTILINE)
_CURLY_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_BREAK_IN_A_PATH = re.compile(r"(?:(?<=\w_)|(\.\w{1,40}))\n *(?=\w+[._]\w)")


@dataclass(frozen=True)
class ProviderError:
    message: str = ""
    param: str = ""  # the field that the envelope blames: OpenAI's `param`, or Zod's `path`
    status: int | None = None
    codes: str = ""  # the envelope's own names for the error, such as `content_filter`


def read_error_text(text: str) -> ProviderError:
    if len(text) > _LONGEST_TEXT:  # a log ends with its error, and a body starts with it
        text = f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}"
    text = Keyring().hide(_DECORATION.sub("", jsontext.mend(text))).lstrip("\ufeff").strip()
    if "\u2018message\u2019" in text or "\u201cmessage\u201d" in text:
        text = text.translate(_CURLY_QUOTES)
    message = text
    for _ in range(_MOST_WRAPPERS):
        if not (inner := _unwrapped(message)) or inner == message:
            break
        message = inner
    if message.startswith("<"):
        message = read_error(message.encode())
    if exceptions := list(_EXCEPTION.finditer(message)):
        message = re.split(r"\n\s+at ", message[exceptions[-1].end() :])[0] or message
    if printed := _PRINTED.findall(message[:_LONGEST_MESSAGE]):
        message = "; ".join(map(": ".join, printed))
    if "\n" in message:
        message = _CHATTER.sub("", message).strip() or message
    message = _MARKDOWN_ESCAPE.sub("", message)
    param, status = _PARAM.search(text), _STATUS.search(text)
    blamed = ".".join(re.findall(r"\w+", re.sub(r"\\+n", "", param[1] or param[2]))) if param else ""
    codes = " ".join(_CODE.findall(text)[:_MOST_OBJECTS])
    return ProviderError(message[:_LONGEST_MESSAGE].strip(), blamed, status and int(status[1]), codes)


def _unwrapped(text: str) -> str:
    """What the last envelope in the text says. One that was cut short still has its message field."""
    said, at = "", 0
    for _ in range(_MOST_OBJECTS):
        if not (opening := _OPENING.search(text, at)):
            break
        value, at = _object_at(text, opening.start())
        is_one_of_several = isinstance(value, dict) and "loc" in value and said  # pydantic lists its errors
        said = f"{said}; {_words(value)}" if is_one_of_several else _words(value) or said
    if said:
        return said
    if entry := _LOCATED.search(_in_one_line(text)):
        return ".".join(re.findall(r"[\w$-]+", entry[2])) + f": {entry[4]}"
    if field := _MESSAGE_FIELD.search(text):
        return _unescaped(_in_one_line(field[2]))
    if re.search(r"""\\["']message\\+["']""", text):
        return _unescaped(text)
    return field[1] if (field := re.search(r"""\{"error": ?"([^"\\]+)""", text)) else ""


def _in_one_line(text: str) -> str:
    """As it was before a terminal wrapped it."""
    return " ".join(line.strip() for line in _BREAK_IN_A_PATH.sub(r"\1", text).split("\n"))


def _object_at(text: str, start: int) -> tuple[Any, int]:
    """A JSON object or the repr of a dict, and where to look next."""
    depth = 0
    for token in _BRACE_OR_STRING.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            for read in (json.loads, ast.literal_eval):
                try:
                    with warnings.catch_warnings(action="ignore"):
                        return read(_in_one_line(text[start : token.end()])), token.end()
                except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                    continue
            break
    return None, start + 1


def _words(value: Any) -> str:
    """A structured log has a message of its own, so an envelope in one of its fields comes first."""
    if not isinstance(value, dict) or jsontext.measure(value)[0] > 30:
        return ""
    if isinstance(value.get("loc"), tuple):
        value = value | {"loc": list(value["loc"])}
    if not isinstance(value.get("error"), dict) and "loc" not in value:
        for key, inner in value.items():
            if isinstance(inner, dict) and key != "properties" and (said := _words(inner)):
                return said
            if isinstance(inner, str) and re.search(r"""["']message["']:""", inner):
                return inner
    if isinstance(value.get("error"), str) and "level" in value:
        return str(value["error"])
    message = error_message(value).removeprefix("Provider returned error: ") or as_text(value.get("Message"))
    envelope = as_object(value.get("error", value))
    param = as_text(envelope.get("param"))  # one server puts its reason here
    return _details(envelope) or (f"{message}: {param}" if param.count(" ") > 1 and param not in message else message)


def _details(envelope: dict[str, Any]) -> str:
    """Some servers list a complaint for each field, under a message that says nothing."""
    entries = (each for each in as_objects(envelope.get("details")) if as_text(each.get("param")))
    return "; ".join(f"{each['param'].strip('/').replace('/', '.')}: {error_message(each)}" for each in entries)


def _unescaped(text: str) -> str:
    return re.sub(r"""\\([\\"'n])""", lambda escape: "\n" if escape[1] == "n" else escape[1], text)
