"""What a value says about itself: whether it is a placeholder, a plain word, or something that nobody would guess."""

import re

from schemalab import limits

MASK = "[hidden]"
MASKS = (MASK, "REMOVED")  # the second stands in requests that earlier releases saved

SCHEME = r"(?:(?i:Bearer|Basic|Token|Api-Key|Key)[ \t]++)?+"

_VARIABLE = re.compile(
    r"\$(?:env:\w+|[A-Z_][A-Z0-9_]*|[a-z]+(?:_?[A-Za-z]+)*|[{(].*)|%\w+%|\{\{.*|\{\w+\}"
    r"|<[\w .-]+>|os\.\w+.*|process\.env.*"
)
# A placeholder is made of these words alone. With a number or "secret" among them, it may be somebody's weak key.
_PLACEHOLDER_WORDS = frozenset(
    """a any anything api apikey bar bearer blah change changeme cpp default demo does doesnt dummy empty example fake
    foo goes here ignore ignored insert irrelevant is it key llama llamacpp llm lm lmstudio local localai localhost
    matter me model my n na need needed no nokey none not nothing null ollama openai optional paste placeholder proj
    put redacted replace required sample server sk some something string studio test the todo token undefined unused
    used vllm whatever your""".split()  # noqa: SIM905 - a list literal would take a line a word
)
_STOCK_VALUES = re.compile(r"(?:user(?:name)?:)?password|secret|sk-1234|token-abc123|12345678")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,13}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def without_scheme(value: str) -> str:
    """`Bearer KEY` -> `KEY`."""
    return re.sub(f"^{SCHEME}", "", value.strip())


def is_placeholder(value: str) -> bool:
    """Whether it only stands where a key would: `lm-studio`, `your-api-key`, `$API_KEY`, or our own mask."""
    if value in MASKS or _VARIABLE.fullmatch(value) or _STOCK_VALUES.fullmatch(value):
        return True
    return all(word in _PLACEHOLDER_WORDS or not word.strip("x") for word in re.findall(r"[^\W_]+", value.lower()))


def is_plain_word(value: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(value))


def is_distinctive(value: str) -> bool:
    """Whether a credential can be looked for in any text without blotting out ordinary words."""
    is_ordinary = is_plain_word(value) or value.startswith(("http://", "https://"))  # pasted into the wrong field
    return len(value) >= limits.SHORTEST_SECRET and not is_ordinary and not is_placeholder(value)


def looks_random(value: str) -> bool:
    """Whether it looks generated, as no phrase, version or identifier does."""
    runs = re.findall(r"[A-Za-z0-9]{10,}", value)
    is_generated = any(len(run) >= 20 or not run.isalpha() for run in runs) or _UUID.search(value)
    return bool(is_generated) and not is_placeholder(value)
