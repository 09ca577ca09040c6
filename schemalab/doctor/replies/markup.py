"""Finds tool calls in a model's text, and tells them from talk about calls."""

import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import msgspec

_NAME = r"(?:functions?[.:]|default_api[.:]|tools?\.)?(?P<name>[A-Za-z_][\w.-]{0,99}+)"
_MOST_MATCHES = 50
_NEARBY = 300
_FENCE = "```"
_PROGRAM = re.compile(r"^\s*(?:import|from|def|class|const|let|curl)\b|^\w+ = ", re.MULTILINE)
_EXPLAINING = re.compile(
    r"(?i)\b(?:examples?(?!\.\w)|e\.g|for instance|such as|looks? (?:something )?like|like (?:this|so)|markup|syntax"
    r"|parsers?|templates?|wrap(?:s|ped)|emits?|would (?:be|look|write|send|call|use)"
    r"|you (?:can|could|would) (?:call|write))\b"
)
_ASKING_ABOUT_CALLS = re.compile(
    r"(?i)\b(?:how|what|why|show|explain|examples?|describe|document|write)\b[^.?!]{0,120}?"
    r"(?:(?:tool|function)[ _-]?call|markup|syntax|\bcall\b[^.?!]{0,60}\b(?:look|format))"
)


class Markup(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One way to write a call. markups.toml describes the fields."""

    label: str
    patterns: tuple[str, ...]
    parser: str = ""
    remark: str = ""
    plain: bool = False


class WrittenCall(msgspec.Struct, frozen=True):
    name: str
    markup: Markup
    rest: str  # the text from the call on


@cache
def _markups() -> list[tuple[Markup, re.Pattern[str]]]:
    table = tomllib.loads(Path(__file__).with_name("markups.toml").read_text(encoding="utf-8"))
    markups = msgspec.convert(table["markups"], list[Markup])
    return [(each, re.compile(pattern.replace("NAME", _NAME))) for each in markups for pattern in each.patterns]


def written_calls(text: str, tools: Collection[str], prompt: str = "") -> Iterator[WrittenCall]:
    """The most telling markup first. `prompt` is what the text answers."""
    is_topic = bool(_ASKING_ABOUT_CALLS.search(prompt[-2000:]))
    for markup, pattern in _markups():
        for match in islice(pattern.finditer(text), _MOST_MATCHES):
            if (match["name"] in tools or not markup.plain) and not _is_mention(match, markup, is_topic):
                yield WrittenCall(match["name"], markup, text[match.start() :])


def _is_mention(match: re.Match[str], markup: Markup, is_topic: bool) -> bool:
    before, after = match.string[: match.start("name")], match.string[match.end("name") :]
    if before.count(_FENCE) % 2:
        before, _, code = before.rpartition(_FENCE)
        after = after.partition(_FENCE)[2].partition(_FENCE)[0].strip()
        is_explained = _EXPLAINING.search(f"{before[-_NEARBY:]} {after[:_NEARBY]}") or len(after) > _NEARBY
        return bool(is_explained or _PROGRAM.search(code[-_NEARBY:]) or (is_topic and (before.strip() or after)))
    lead = match.string[: match.start()].strip()
    line = before.rpartition("\n")[2]
    if line.count("`") % 2 and lead.strip("`"):
        return True
    sentence = lead[-_NEARBY:] if markup.plain else re.split(r"[.!?]\s+(?=[A-Z])", lead[-_NEARBY:])[-1]
    return bool(_EXPLAINING.search(sentence) or (is_topic and re.search(r"\w \w", lead)))
