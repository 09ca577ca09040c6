"""English, as far as matching a prompt with names and descriptions needs it."""

import re
from functools import lru_cache

FUNCTION_WORDS = frozenset(
    """a about after again all also am an and any anything are as at be because been before being both but by can could
    did do does doing done each either else every for from had has have he her here him his how i if in into is it its
    just let like ll may me might more most much must my need no nor not nothing now of off on once one only or other
    our out over please re s shall she should so some something such t than thanks that the their them then there these
    they this those to too under up us ve very want was we were what when where whether which while who whom whose why
    will with within without would yes you your""".split()  # noqa: SIM905
)
# Verbs and nouns that every request and every tool description could hold.
GENERIC_WORDS = frozenset(
    """answer argument call describe detail exactly extract fetch find following function generate get give given hello
    hi information json list look lookup make object output parameter provide reply respond response result retrieve
    return say show specific specified tell tool use user using write""".split()  # noqa: SIM905
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    word = word.lower()
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if len(word) > 5 and word.endswith(("ing", "ed")):
        word = re.sub(r"([^ls])\1$", r"\1", word.removesuffix("ing").removesuffix("ed"))
    return word[:-1] if len(word) > 4 and word.endswith("e") else word


def split(text: str) -> list[str]:
    """The words of prose, snake_case or camelCase, in lower case."""
    return [word.lower() for word in _WORD.findall(text)]


def positions(text: str) -> list[tuple[str, int, int]]:
    return [(stem(match[0]), match.start(), match.end()) for match in _WORD.finditer(text)]


def stems(text: str) -> list[str]:
    return [stem(word) for word in split(text)]


_EMPTY = frozenset(map(stem, GENERIC_WORDS))


def meaningful(text: str) -> set[str]:
    return {stem(word) for word in split(text) if len(word) > 1 and word not in FUNCTION_WORDS} - _EMPTY


# Words that open a request, where their capital could pass for a name's.
VERBS = frozenset(
    """add analyse analyze ask book build buy calculate cancel check classify compare contact convert create delete
    draft email explain fill invent invite invoice meet message move name note notify order parse pay plan read record
    refund remind report review schedule search send set ship summarise summarize text track translate turn update
    weather""".split()  # noqa: SIM905
)
