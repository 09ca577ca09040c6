"""Regular expressions as the validator's engine gets them: how they are spelt for it, and what they may cost it.

Costs are upper estimates in microseconds. One that is too high only moves the work to another process.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from schemalab.schema import worktime

MAX_BACKTRACKS = 200_000

_ATOM = r"\\[pPu]\{[\w=]*\}|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\.|\[(?>\\.|[^\]\\])*+\]?"
_TOKEN = re.compile(rf"{_ATOM}|\{{\d+,?\d*\}}|\(\?<?[=!]?|.", re.DOTALL)
_LOOSE_TOKEN = re.compile(r"\\[pPu]\{[\w=]+\}|\\.|\[\^\]|(?P<set>\[(?>\\.|[^\]\\])*+\]?)|\{\d+,?\d*\}|[{}\]]")
_NEEDS_BACKTRACKING = re.compile(r"\(\?<?[=!]|\\[1-9kbB]")
_PROPERTY = re.compile(r"\\[pP]")
_BEYOND_ASCII = re.compile(r"\A\.|\A\[\^|\\[sSDWux]|[^\x00-\x7f]")
_IGNORES_CASE = re.compile(r"\(\?[a-z]*i")
_CHEAP_REPEAT = 1000
_HOPELESS = 10**12


class _Traits(NamedTuple):
    size: int  # of its automaton, as the time to build it
    choices: int | None  # repeats and alternatives that the engine may go back to; None where it never does


def strictly_spelt(pattern: str) -> str:
    r"""Spell strictly what JavaScript allows loosely and the validator refuses: [^], [\w-.], \_ and a lone brace."""

    def respell(match: re.Match[str]) -> str:
        if match["set"]:
            return re.sub(r"(?<=\\[wdsWDS])-(?!\])|(?<!\\)-(?=\\[wdsWDS])", r"\\-", match[0])
        return {"[^]": r"[\s\S]", "{": r"\{", "}": r"\}", "]": r"\]"}.get(match[0], match[0])

    pattern = re.sub(r"\\(.)", lambda escape: escape[1] if escape[1] in "_ :@,;'\"=!<>%`~#&" else escape[0], pattern)
    return _LOOSE_TOKEN.sub(respell, pattern)


@lru_cache(maxsize=1024)
def with_counted_loops(pattern: str) -> str:
    r"""The same pattern, far cheaper to compile where it has a large class under a count, as in \p{L}{1,100}.

    The engine writes a class out once for each repeat. With an empty lookahead beside it, it counts in a loop instead.
    """
    tokens = _tokens(pattern)
    starts: list[int] = []
    for index, token in enumerate(tokens):
        if token[0] == "(":
            starts.append(index)
        start = starts.pop() if token == ")" and starts else index
        following = tokens[index + 1] if index + 1 < len(tokens) else ""
        if (count := _count(following)) > 1 and count * sum(map(_size, tokens[start : index + 1])) > _CHEAP_REPEAT:
            tokens[start] = f"(?:{tokens[start]}"
            tokens[index] += "(?=))"
    return "".join(tokens)


def compile_cost(pattern: str) -> int:
    # The engine's translation from JavaScript's syntax reads the pattern again for each escape.
    return 100 + _traits(pattern).size + pattern.count("\\") * len(pattern) // 50


def match_cost(pattern: str, length: int) -> int:
    """Against a text of that length."""
    size, choices = _traits(pattern)
    one_pass = 1 + length * min(size, 5000) // 100
    if choices is None:
        return one_pass
    paths = min(MAX_BACKTRACKS, (length + 2) ** min(choices + 1, 20))
    return one_pass + paths * (50 + length) // 500


@lru_cache(maxsize=4096)
def _traits(pattern: str) -> _Traits:
    tokens = _tokens(pattern)
    folding = 20_000 if _IGNORES_CASE.search(pattern) else 0  # for a class, which may span all of Unicode
    groups: list[list[int]] = [[0]]  # the sizes of the parts of each open group
    choices = 0
    for index, token in enumerate(tokens):
        if token[0] == "(":
            groups.append([0])
        elif token == ")" and len(groups) > 1:
            size = sum(groups.pop())
            groups[-1].append(size)
        elif (count := _count(token)) or token in "*+?|":
            is_loop = tokens[max(index - 3, 0) : index] == ["(?=", ")", ")"]
            groups[-1][-1] = min(groups[-1][-1] * (1 if is_loop else count or 1), _HOPELESS)
            is_of_group = token not in "?|" and tokens[index - 1] == ")" and not (is_loop and tokens[index - 4] != ")")
            choices += MAX_BACKTRACKS if is_of_group else 1
        else:
            groups[-1].append(_size(token) + (folding if token[0] == "[" else 0))
    return _Traits(sum(map(sum, groups)), choices if _NEEDS_BACKTRACKING.search(pattern) else None)


def _tokens(pattern: str) -> list[str]:
    worktime.check()
    return _TOKEN.findall(pattern)


def _size(token: str) -> int:
    return len(token) // 3 + 1 + 600 * len(_PROPERTY.findall(token)) + 20 * len(_BEYOND_ASCII.findall(token))


def _count(token: str) -> int:
    """The largest number of a `{n,m}`, and 0 for any other token."""
    return max(int(digits[:12]) for digits in re.findall(r"\d+", token)) if re.match(r"\{\d", token) else 0
