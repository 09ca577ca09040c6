"""Finds what is a key wherever it stands, even in prose: one of a known make, or a generated value labelled as one."""

import re
from collections.abc import Iterator

from schemalab.client.secrets.spans import Span
from schemalab.client.secrets.values import looks_random

# A pattern that starts with a literal is searched for at the speed of `str.find`, so each prefix has its own.
_MAKES = [
    (prefix, re.compile(rf"{re.escape(prefix)}(?:(?<![\w+/-].{{{len(prefix)}}})|(?<=\\[nt].{{{len(prefix)}}})){rest}"))
    for prefixes, rest in (
        (("sk-", "csk-", "gsk_", "sk_live_", "sk_test_"), r"[\w-]{16,}"),
        (("AIza", "github_pat_", "nvapi-", "ya29.", "xoxb-", "xoxp-"), r"[\w-]{30,}"),
        (("xai-", "hf_", "ghp_", "gho_", "ghs_", "pplx-"), r"[A-Za-z0-9]{28,}"),
        (("AKIA", "ASIA"), r"[A-Z0-9]{16}(?![\w+/])"),
        (("ABSK", "bedrock-api-key-"), r"[A-Za-z0-9+/]{60,4000}+={0,2}(?![\w+/])"),
        (("eyJ",), r"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]+"),
    )
    for prefix in prefixes
]
_VALUE = r"(?P<value>[\w~+/=-][\w.~+/=%-]{14,}[\w=])"
_ASSIGNED = r"""[\\^"']{0,8}\]?[ \t]{0,8}[:=][ \t]{0,8}[\\^"']{0,8}(?:(?:bearer|basic|token) )?"""
_LABELS = [
    (cue, re.compile(cue + rest))
    for cue, rest in (
        ("api", rf"[-_]?(?:key|token){_ASSIGNED}{_VALUE}"),
        ("authorization", rf"{_ASSIGNED}{_VALUE}"),
        ("bearer", rf" {_VALUE}"),
        ("key=", rf"(?<=[?&]key=){_VALUE}"),
        ("://", r"[\w.~%-]{0,100}:(?P<value>[\w.~%!$&*+,;=-]{10,500})@"),
    )
]


def key_shapes(text: str) -> Iterator[Span]:
    if len(text) < 19:
        return
    for prefix, pattern in _MAKES:
        if prefix in text:
            yield from (key.span() for key in pattern.finditer(text) if looks_random(key[0]))
    lowered = text.encode("ascii", "replace").lower().decode()  # unlike `str.lower`, it keeps every offset
    for cue, pattern in _LABELS:
        if cue in lowered:
            yield from (key.span("value") for key in pattern.finditer(lowered) if looks_random(key["value"]))
