"""Text that fits a pattern, spelt one byte at a time under llguidance's mask."""

import re
import string
from functools import cache, lru_cache
from random import Random
from typing import Any

from schemalab.text.jsontext import parse_partial

MAX_LENGTH = 2_000
MAX_OVERRUN = 300  # how far past the length that we aim for a pattern may lead

_QUOTE, _END = ord('"'), 256
_LOOKAROUND = re.compile(r"\(\?<?[=!](?>\\.|\[(?>\\.|[^\]\\])*+\]|\((?>\\.|[^()\\])*+\)|[^()\\\[])*+\)|\\[bB]")
_PREFERRED = ((string.ascii_letters + string.digits).encode(), b"-_./:@+ ", bytes(range(32, 127)).replace(b"\\", b""))


class _Bytes:
    eos_token_id, bos_token_id = _END, None
    tokens = (*(bytes([byte]) for byte in range(256)), b"<end>")
    special_token_ids = (_END,)

    def __call__(self, text: bytes) -> list[int]:
        return list(text)


@cache
def _tokenizer() -> Any:
    import llguidance

    return llguidance.LLTokenizer(llguidance.TokenizerWrapper(_Bytes()), slices=[])


@lru_cache(maxsize=256)
def _matcher(patterns: tuple[str, ...], low: int, high: int) -> Any:
    from llguidance import LLMatcher, LLParserLimits

    limits = LLParserLimits(initial_lexer_fuel=100_000, step_lexer_fuel=20_000)
    bounds = {"type": "string", "minLength": low} | ({"maxLength": high} if high < MAX_LENGTH else {})
    loose = [_LOOKAROUND.sub("", pattern) for pattern in patterns]  # which the engine lacks; the caller checks
    # The bare match is tried first, as it reads better than a match inside other text.
    for spelt in ([f"^(?:{pattern.removeprefix('^').removesuffix('$')})$" for pattern in loose], loose):
        schema = {"allOf": [bounds, *({"pattern": pattern} for pattern in spelt)]}
        try:
            matcher = LLMatcher(_tokenizer(), LLMatcher.grammar_from_json_schema(schema), log_level=0, limits=limits)
        except ValueError:
            continue
        if not matcher.is_error() and matcher.consume_token(_QUOTE):
            return matcher
    return None


def spell(patterns: list[str], low: int, high: int, model: str, rng: Random) -> str | None:
    """Text for the patterns and lengths that follows `model` for as long as they let it."""
    if low > min(high, MAX_LENGTH) or (start := _matcher(tuple(patterns), low, high)) is None:
        return None
    matcher, written, guide = start.deep_copy(), bytearray(b'"'), list(model.encode("ascii", "ignore"))
    enough = max(low, len(guide) or rng.randint(4, 10))
    while not matcher.is_stopped():
        if len(written) > enough + MAX_OVERRUN:
            return None
        if len(written) > enough and not guide and rng.random() < 0.1:  # chance alone never ends ".*\.json"
            guide = list(rng.choice(_literals(patterns) or [""]).encode("ascii", "ignore"))
        mask = matcher.compute_logit_bias()
        if mask[_QUOTE] and len(written) > enough:
            byte: int | None = _QUOTE
        elif len(written) > enough + 2 and not guide and rng.random() < 0.3:
            byte = _pick(mask, rng, (b"-_./:@+ ", *_PREFERRED))  # a separator is what leaves a repetition
        else:
            byte = _follow(guide, mask) or _pick(mask, rng, _PREFERRED)
        if byte is None or not matcher.consume_token(byte):
            return None
        written.append(byte)
    text = parse_partial(written.decode(errors="replace"))
    return text if isinstance(text, str) else None


def _literals(patterns: list[str]) -> list[str]:
    pieces = (
        re.split(r"\[(?>\\.|[^\]\\])*+\]|\{[\d,]*\}|\\[A-Za-z]|\(\?:|(?<!\\)[()|*+?^$.]", p[:500]) for p in patterns
    )
    return [piece.replace("\\", "") for found in pieces for piece in found if piece]


def _follow(guide: list[int], mask: bytes) -> int | None:
    if not guide:
        return None
    wanted = bytes([guide.pop(0)])
    options = wanted + wanted.swapcase() + (b"-_" if wanted == b" " else b"")
    return next((byte for byte in options if mask[byte] and byte not in b'"\\'), None)


def _pick(mask: bytes, rng: Random, groups: tuple[bytes, ...]) -> int | None:
    for group in (*groups, bytes(range(256))):
        if allowed := [byte for byte in group if mask[byte]]:
            return rng.choice(allowed)
    return None
