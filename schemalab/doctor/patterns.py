"""The features of a regular expression that providers refuse. Patterns are read here, never run."""

import re
from functools import lru_cache

TOKEN = re.compile(r"\\[pPu]\{\w*=?\w*\}|\\.|\[(?>\\.|[^\]\\])*+\]?|\(\?<?[=!]|\{\d+,?\d*\}|.", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


@lru_cache(maxsize=1024)
def features(pattern: str) -> frozenset[str]:
    tokens = TOKEN.findall(pattern)
    found = {
        "lookaround": any(token.startswith("(?") for token in tokens),
        "a backreference": any(re.fullmatch(r"\\[1-9k]", token) for token in tokens),
        "a word boundary": r"\b" in tokens or r"\B" in tokens,
        "a shorthand class": any(letter in "dDwWsSpP" for letter in _ESCAPE.findall(pattern)),
        "a missing anchor": tokens[:1] != ["^"] or tokens[-1:] != ["$"],
    }
    return frozenset(name for name, is_present in found.items() if is_present)


def largest_repeats(pattern: str) -> tuple[int, int]:
    """The largest minimum and the largest count of any kind among the `{n,m}`."""
    repeats = [token for token in TOKEN.findall(pattern) if token[0] == "{" and len(token) > 1]
    counts = [[int(digits[:12]) for digits in re.findall(r"\d+", repeat)] for repeat in repeats]
    return max((count[0] for count in counts), default=0), max(map(max, counts), default=0)
