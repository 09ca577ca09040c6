"""What a value says about itself: whether it is a placeholder, a plain word, or something that nobody would guess."""

import re

from schemalab import limits

MASK = "[hidden]"
MASKS = (MASK, "REMOVED")  # the second stands in requests that earlier releases saved

SCHEME = r"(?>(?i:Bearer|Basic|Token|Api-Key|Key)[ \t]++)?+"

_VARIABLE = re.compile(
    r"\$(?:env:\w+|[A-Z_][A-Z0-9_]*|[a-z]+(?:_?[A-Za-z]+)*|[{(].*)|%\w+%|\{\{.*|\{\w+\}"
    r"|<[\w .-]+>|os\.\w+.*|process\.env.*"
)
# A placeholder has a word which says that it is one, or names the server that ignores it, and no word but these two
# kinds. `my-api-key` and `test-key` have no such word, and may well be what somebody's server asks for.
_TELLING_WORDS = frozenset(
    """any anything bar blah change changeme cpp doesnt dummy empty example fake foo goes here ignore ignored insert
    irrelevant llama llamacpp lm lmstudio localai matter n na no nokey none not nothing null ollama openai optional
    paste placeholder put redacted replace required sample some something string todo undefined unused vllm whatever
    your""".split()  # noqa: SIM905 - a list literal would take a line a word
)
_NAMES_OF_A_KEY = frozenset({"api", "apikey", "bearer", "key", "proj", "sk", "token"})
_OTHER_WORDS = _NAMES_OF_A_KEY.union(
    """a default demo does is it llm local localhost me model my need needed server studio test the
    used""".split()  # noqa: SIM905
)
_STOCK_VALUES = re.compile(r"(?:user(?:name)?:)?password|secret|sk-1234|token-abc123|12345678")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,13}")
_RUN_TOGETHER = re.compile(r"secret|passw|key|token", re.IGNORECASE)  # as in `supersecret`, which is in no prose
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def without_scheme(value: str) -> str:
    """`Bearer KEY` -> `KEY`."""
    return re.sub(f"^{SCHEME}", "", value.strip())


def is_placeholder(value: str) -> bool:
    """Whether it only stands where a key would: `lm-studio`, `your-api-key`, `$API_KEY`, or our own mask."""
    if value in MASKS or _VARIABLE.fullmatch(value) or _STOCK_VALUES.fullmatch(value):
        return True
    words = set(re.findall(r"[^\W_]+", value.lower()))
    telling = {word for word in words if word in _TELLING_WORDS or not word.strip("x")}
    return words - telling <= _OTHER_WORDS and (bool(telling) or len(words) == 1 or words <= _NAMES_OF_A_KEY)


def is_plain_word(value: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(value))


def is_distinctive(value: str) -> bool:
    """Whether a credential can be looked for in any text without blotting out ordinary words."""
    is_word = is_plain_word(value) and not _RUN_TOGETHER.search(value)
    is_ordinary = is_word or value.startswith(("http://", "https://"))  # pasted into the wrong field
    return len(value) >= limits.SHORTEST_SECRET and not is_ordinary and not is_placeholder(value)


def looks_random(value: str) -> bool:
    """Whether it looks generated, as no phrase, version or identifier does."""
    runs = re.findall(r"[A-Za-z0-9]{10,}", value)
    is_generated = any(len(run) >= 20 or not run.isalpha() for run in runs) or _UUID.search(value)
    return bool(is_generated) and not is_placeholder(value)
