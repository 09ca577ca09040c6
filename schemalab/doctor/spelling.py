"""What a misspelt keyword, type or name was meant to be."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Any

from schemalab.doctor.keywords import TAKES
from schemalab.schema.vocabulary import KNOWN, TYPES

_MAX_CANDIDATES = 1000
_OTHER_NAMES = {
    "string": ("str", "text", "char", "date", "datetime"),
    "integer": ("int", "long", "int32", "int64"),
    "number": ("float", "double", "decimal", "num", "numeric"),
    "boolean": ("bool",),
    "object": ("dict", "map", "record", "obj"),
    "array": ("list", "tuple", "set"),
    "null": ("none", "nil", "nonetype"),
}


def closest(word: str, candidates: Iterable[str], cutoff: float = 0.8) -> str | None:
    from difflib import get_close_matches

    plain = {_plain(candidate): candidate for candidate in islice(candidates, _MAX_CANDIDATES)}
    word = _plain(word)
    swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
    matches = [spelt for spelt in (word, *swapped) if spelt in plain] or get_close_matches(word, plain, 1, cutoff)
    return plain[matches[0]] if matches else None


@lru_cache(maxsize=256)
def meant_type(name: str) -> str | None:
    known = (meant for meant, others in _OTHER_NAMES.items() if name.lower() in others)
    return next(known, None) or closest(name, TYPES, 0.7)


def meant_keyword(keyword: str, node: dict[str, Any]) -> str | None:
    meant = closest_keyword(keyword)
    fits = meant is not None and meant not in node and (meant not in TAKES or TAKES[meant][1](node[keyword]))
    return meant if fits else None


@lru_cache(maxsize=4096)
def closest_keyword(keyword: str) -> str | None:
    """A leading `_` or `x-` marks a keyword as deliberately not standard."""
    if keyword in KNOWN or keyword.startswith(("_", "x-")):
        return None
    # Words like `propertiesOrder` and `inclusiveMinimum` are near a keyword but mean something else.
    word = _plain(keyword)
    near = [known for known, plain in _PLAIN_KEYWORDS if plain[0] in word[:2] and abs(len(word) - len(plain)) <= 2]
    return closest(keyword, near, 0.84) if near else None


def _plain(word: str) -> str:
    return "".join(filter(str.isalnum, word[:64].lower()))


_PLAIN_KEYWORDS = [(keyword, _plain(keyword)) for keyword in sorted(KNOWN)]
