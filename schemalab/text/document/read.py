"""Chooses the syntax of a text, and holds it to the limits."""

import json
import math
import re
from itertools import accumulate
from typing import Any

import jiter

from schemalab import limits
from schemalab.text import jsontext, pointer
from schemalab.text.document.model import Document, DocumentError, too_deep, too_many_values
from schemalab.text.document.scan import TOKEN, json_places, scan_places

_FENCE = re.compile(r"^[ \t]*+(?:```++|~~~++)[ \t]*+([\w+-]*+)[^\n`]*+$", re.MULTILINE)
_INLINE_CODE = re.compile(r"\A(\s*+`++\w*+ *+)([{\[].*[}\]]) *+`++\s*+\Z", re.DOTALL)
_SOURCE_CODE = re.compile(r"\bz\.(?:object|strictObject)\(|^class \w++\(", re.MULTILINE)
_ASSIGNMENT = re.compile(r"\A\s*(?:(?:export|const|let|var)\s+){0,2}\w+(?:\s*:[^=\n{]{1,80})?\s*=\s*(?=[\[{])")
_YAML_START = re.compile(r"\A(?>[ \t]*(?:#[^\n]*)?\n)*+ *(?:---|%YAML|- |(?:[\w$.-]+|'[\w$.-]+'):(?:\s|\Z))")
_PLAINLY_PYTHON = re.compile(r"[:,\[]\s*+(?:True|False|None)\b|^[ \t]*+#", re.MULTILINE)
_SHORT = 10_000  # characters, too few to pass the limits on values and paths
_CHEAP_AS_PYTHON = 250_000  # characters; a syntax tree takes up to 800 bytes for each
_STRING = re.compile(r""""[^"\\\n]*+(?>\\.[^"\\\n]*+)*+"?|'[^'\\\n]*+(?>\\.[^'\\\n]*+)*+'?""")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_JSON_FAULTS = {
    "Expecting value": "expected a value here: text in quotes, a number, true, false, null, an object or a list",
    "Expecting ',' delimiter": "expected a comma or the closing bracket here; one may be missing just before",
    "Expecting ':' delimiter": "expected a colon after the key",
    "Expecting property name enclosed in double quotes": "expected a key in quotes here",
    "Extra data": "more text follows the end of the value; remove it, or put braces around the whole",
    "Invalid control character at": "a string cannot hold a line break; close its quote, or write \\n",
    "Unterminated string starting at": "this string is never closed",
}
_CHARACTER_NAMES = dict.fromkeys("“”„‘’", "a curly quote; use straight quotes") | {
    "\u200b": "an invisible zero-width space; delete it",
    "…": "an ellipsis; fill in what it stands for",
}


def decode_text(data: bytes) -> str:
    """A file's bytes as text: UTF-8, or UTF-16 or -32 as Windows tools write them."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DocumentError("this is not UTF-8 text; save the file as UTF-8", line) from None


def parse_request(text: str, *, name: str = "") -> Document:
    """`parse`, under the limits of a request body."""
    return parse(
        text,
        name=name,
        max_bytes=limits.REQUEST_BYTES,
        max_depth=limits.REQUEST_DEPTH,
        max_values=limits.REQUEST_VALUES,
    )


def parse(
    text: str,
    *,
    name: str = "",
    max_bytes: int = limits.SCHEMA_BYTES,
    max_depth: int = limits.SCHEMA_DEPTH,
    max_values: int = 0,
) -> Document:
    """Read JSON, JSON5, a Python literal or YAML, bare or in a code fence. Raises DocumentError."""
    if len(text) > max_bytes or (not text.isascii() and len(_utf8(text)) > max_bytes):
        raise DocumentError(f"larger than the limit of {limits.describe_size(max_bytes)}")
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    _refuse_many_values(text, max_values or limits.VALUES, max_depth)
    try:
        # Values seldom repeat, so caching them too, as jiter would, makes it twice as slow.
        value = jiter.from_json(text.encode(), catch_duplicate_keys=True, allow_inf_nan=False, cache_mode="keys")
        document = Document(text, value, "JSON", lambda: json_places(text, value), may_have_duplicates=False)
    except ValueError:
        try:
            document = _parse_loosely(text, name.lower().endswith((".yaml", ".yml")), max_depth)
        except RecursionError:
            raise too_deep(max_depth) from None
        _refuse_bad_scalars(document, max_depth)
    if len(text) > _SHORT and _path_length(document.value) > limits.PATH_CHARACTERS:
        raise DocumentError(f"the paths to its values add up past the limit of {limits.PATH_CHARACTERS:,} characters")
    depth, finite = jsontext.measure(document.value)
    if depth > max_depth or not finite:
        _refuse_bad_scalars(document, max_depth)
    return document


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise _error_at("half of a surrogate pair is not text", text, error.start) from None


def _refuse_many_values(text: str, limit: int, max_depth: int) -> None:
    """Counted beforehand, by the commas and opening brackets outside strings: a parser cannot be stopped halfway."""
    if len(text) > limit and _count_marks(text) > limit and _count_marks(bare := _STRING.sub("", text)) > limit:
        depths = accumulate((mark in "[{") - (mark in "]}") for mark in bare[:_SHORT])
        raise too_deep(max_depth) if max(depths) > max_depth else too_many_values(limit)


def _path_length(value: Any) -> int:
    """Every place is named by its whole path, so long keys above many values multiply."""
    total, pending = 0, [(value, 0)]
    for holder, length in pending:
        if isinstance(holder, dict):
            total += len(holder) * (length + 1) + sum(map(len, holder))
            pending += [(each, length + 1 + len(key)) for key, each in holder.items() if isinstance(each, dict | list)]
        elif isinstance(holder, list):
            total += len(holder) * (length + 2)
            pending += [(each, length + 2) for each in holder if isinstance(each, dict | list)]
    return total


def _count_marks(text: str) -> int:
    return sum(map(text.count, ",[{"))


def _parse_loosely(text: str, named_yaml: bool, max_depth: int) -> Document:
    body, language = _unfence(text, named_yaml)
    if not body.strip():
        raise DocumentError("there is nothing here")
    if assignment := _ASSIGNMENT.match(body):
        body = _blank(assignment[0]) + body[assignment.end() :].rstrip().removesuffix(";")
    elif language in ("yaml", "yml") or _YAML_START.match(body) or (named_yaml and body.lstrip()[0] not in "{["):
        from schemalab.text.document.yaml import read_yaml

        value, places = read_yaml(body, max_depth)
        return Document(text, value, "YAML", lambda: places)
    return _parse_braces(text, body, max_depth)


def _parse_braces(text: str, body: str, max_depth: int) -> Document:
    """JSON, JSON5, then Python. When none fits, the one that read furthest knows the fault best."""
    import pyjson5

    from schemalab.text.document.python import read_python

    _refuse_many_values(body, limits.LOOSE_VALUES, max_depth)
    try:
        return Document(text, json.loads(body), "JSON", lambda: scan_places(body))
    except json.JSONDecodeError as error:
        errors = [_error_at(_JSON_FAULTS.get(error.msg, error.msg), body, error.pos)]
    except ValueError:
        digits = re.search(r"(?<!\d)\d{4000}", body)
        raise _error_at("this number is too large", body, digits.start() if digits else 0) from None
    try:
        value = pyjson5.decode(body, maxdepth=max_depth + 1)
        _refuse_lost_backslashes(body)
        return Document(text, value, "JSON5", lambda: scan_places(body))
    except pyjson5.Json5NestingTooDeep:
        raise too_deep(max_depth) from None
    except pyjson5.Json5Exception as error:
        errors.append(_json5_error(str(error.message), body))
    except DocumentError as error:
        errors = [error]
    except (ValueError, OverflowError):
        pass  # a bad escape or number, which the JSON error has named
    # Python's parser reports from the far end of a mistake, so it speaks only of text that is plainly Python.
    is_python = _PLAINLY_PYTHON.search(body)
    if is_python or len(body) < _CHEAP_AS_PYTHON:
        try:
            value, places = read_python(body)
            return Document(text, value, "Python", lambda: places)
        except DocumentError as error:
            errors += [error] if is_python else []
    if code := _SOURCE_CODE.search(body):
        cause = "this is code, which is read only where a single schema is expected; for tools, paste it under Import"
        raise _error_at(cause, body, code.start())
    raise max(errors, key=lambda error: (error.line, error.column))


def _refuse_lost_backslashes(body: str) -> None:
    r"""JSON5 reads "\d" as "d", which would silently change a pattern."""
    for token in TOKEN.finditer(body):
        for escape in _ESCAPE.finditer(token[1] or ""):
            if escape[1] not in "\"'\\/bfnrtux\n":
                cause = f"a backslash in a string must be doubled: write \\{escape[0]}"
                raise _error_at(cause, body, token.start() + escape.start())


def _json5_error(message: str, body: str) -> DocumentError:
    near = re.search(r"near (\d+)", message)
    offset = min(max(int(near[1]) - 1, 0), len(body) - 1) if near else 0
    if message.startswith("Unclosed"):
        return _error_at("this is opened but never closed", body, offset)
    if body[offset - 1 : offset] == "\\":  # as in a Windows path
        return _error_at(f"a backslash in a string must be doubled: write \\\\{body[offset]}", body, offset)
    return _error_at(f"unexpected {body[offset]!r}; look for a missing comma, colon, quote or bracket", body, offset)


def _unfence(text: str, named_yaml: bool) -> tuple[str, str]:
    """The inside of a Markdown code fence, on its original lines, and the fence's language."""
    if inline := _INLINE_CODE.match(text):
        return _blank(inline[1]) + inline[2], ""
    fences = list(_FENCE.finditer(text))
    if fences and text.lstrip()[0] == "{":  # a fence is inside a string, or the closing one came along with a copy
        return text if text[fences[-1].end() :].strip() else text[: fences[-1].start()], ""
    if not fences or (fences[0][0][0] in " \t" and (named_yaml or _YAML_START.match(text))):
        return text, ""
    if len(fences) > 2:
        raise _error_at("there is more than one code block; keep one", text, fences[2].start())
    start, end = fences[0].end(), fences[1].start() if len(fences) == 2 else len(text)
    return _blank(text[:start]) + text[start:end], fences[0][1].lower()


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _refuse_bad_scalars(document: Document, max_depth: int) -> None:
    pending: list[tuple[Any, tuple[str | int, ...]]] = [(document.value, ())]
    while pending:
        value, path = pending.pop()
        cause = _scalar_fault(value) or (_scalar_fault(path[-1]) if path else "")
        if isinstance(value, dict | list):
            if len(path) >= max_depth:
                cause = too_deep(max_depth).cause
            members = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [(member, (*path, key)) for key, member in members]
        if cause:
            raise DocumentError(cause, document.line(pointer.join(path)))


def _scalar_fault(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return "JSON has no NaN or infinity, and no number this large"
    if isinstance(value, int) and value.bit_length() > 13_000:
        return "this number is too large"
    if isinstance(value, str) and not value.isascii() and re.search("[\ud800-\udfff]", value):
        return "half of a surrogate pair is not text; a string was probably cut in the middle of an emoji"
    return ""


def _error_at(cause: str, text: str, offset: int) -> DocumentError:
    if (character := text[offset : offset + 1]) in _CHARACTER_NAMES:
        cause = f"{character} is {_CHARACTER_NAMES[character]}"
    elif offset >= len(text.rstrip()):
        cause, offset = "the text ends before every bracket is closed", len(text.rstrip())
    return DocumentError(cause, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))
