"""Constrained decoding, one step at a time: what a schema lets come next."""

import re
import time
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from llguidance import LLMatcher, LLTokenizer

from schemalab.errors import SchemaLabError
from schemalab.schema.isolation import isolated
from schemalab.schema.worktime import TooCostlyError
from schemalab.text import jsontext

MAX_ANSWER = 2_000  # characters

_OPTIONS: Any = {
    "whitespace_flexible": False,  # or a space could always come next, and nothing would ever be forced
    "item_separator": ", ",
    "key_separator": ": ",
    "lenient": True,  # a keyword that the engine lacks is reported, and the rest still applies
    "coerce_one_of": True,
}
_MULTIPLIES = re.compile(r'"(?:\$ref|allOf|anyOf|oneOf|pattern|patternProperties)"')
_STRING_OR_SPACING = re.compile(r'("(?:\\.|[^"\\])*"?)|\s*([:,])\s*|\s+')
_BUILD_SECONDS = 1.0  # it is built once more in this process, which waits meanwhile
_SHORT = 5_000  # characters


@dataclass(frozen=True, eq=False)
class Vocabulary:
    unit: str  # what one piece is called
    tokenizer: LLTokenizer

    @cached_property
    def pieces(self) -> dict[int, bytes]:
        """By token, less the control tokens."""
        every = ((token, self.tokenizer.decode_bytes([token])) for token in range(self.tokenizer.vocab_size))
        # The engine keeps the byte 255 for itself and spells it as nothing. It is a byte all the same.
        return {token: piece for token, piece in every if not (piece and self.tokenizer.is_special_token(token))}

    @cached_property
    def readable(self) -> dict[int, str]:
        """The pieces that are text on their own: no half characters, and no control characters."""
        texts = ((token, piece.decode(errors="replace")) for token, piece in self.pieces.items())
        return {token: text for token, text in texts if text and text.isprintable() and "\ufffd" not in text}


@cache
def byte_vocabulary() -> Vocabulary:
    return Vocabulary("byte", LLTokenizer("byte"))


@lru_cache(maxsize=2)
def load_vocabulary(name: str) -> Vocabulary:
    """The tokenizer of a model on Hugging Face. Only its tokenizer.json is downloaded."""
    try:
        from huggingface_hub import hf_hub_download
    except ImportError:
        raise SchemaLabError("Real tokenizers need the tokenizers extra: pip install huggingface-hub.") from None
    try:
        text = Path(hf_hub_download(name, "tokenizer.json")).read_text(encoding="utf-8").lstrip()
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
        raise SchemaLabError(f"The tokenizer.json of {name} cannot be downloaded. {str(error)[:300]}") from None
    try:
        if not text.startswith("{"):  # the engine would take it for a path
            raise ValueError("it is not JSON")
        return Vocabulary("token", LLTokenizer(text))
    except ValueError as error:
        cause = f"The engine needs a tokenizer that works on bytes, as those of chat models do ({str(error)[:120]})."
        raise SchemaLabError(f"The tokenizer of {name} cannot be used. {cause}") from None


@dataclass(frozen=True)
class Piece:
    text: str
    forced: bool  # nothing else could have stood here


@dataclass(frozen=True)
class Position:
    """Where a text stands in a grammar. If some of it is `refused`, the rest describes the place before that."""

    pieces: tuple[Piece, ...]
    refused: str
    allowed: frozenset[int]
    forced: str  # the text that must come next
    may_end: bool

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class Grammar:
    """Raises SchemaLabError where the engine cannot follow the schema."""

    def __init__(self, schema: Any, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        source = jsontext.compact(schema if isinstance(schema, dict) else {"allOf": [schema]})
        try:
            grammar = LLMatcher.grammar_from_json_schema(source, overrides=_OPTIONS)
        except ValueError as error:
            raise _beyond_the_engine(str(error)) from None
        if (len(source) > _SHORT or _MULTIPLIES.search(source)) and not _survives_a_trial(grammar):
            raise _beyond_the_engine("it multiplies out to more than the engine can hold within the limits.")
        self._start = LLMatcher(vocabulary.tokenizer, grammar, log_level=0)
        if self._start.is_error():
            raise _beyond_the_engine(self._start.get_error())
        self.left_out = self._start.get_grammar_warnings()

    def after(self, text: str) -> Position:
        if len(text) > MAX_ANSWER:
            raise SchemaLabError(f"The answer is longer than the limit of {MAX_ANSWER:,} characters.")
        text, matcher = jsontext.mend(text), self._start.deep_copy()
        pieces = []
        for tokens, spelt in self._split(text):
            forced = matcher.compute_ff_bytes()
            if matcher.is_stopped() or matcher.validate_tokens(tokens) < len(tokens):
                break
            matcher.consume_tokens(tokens)
            pieces.append(Piece(spelt, forced.startswith(spelt.encode())))
        refused = text[sum(len(piece.text) for piece in pieces) :]
        may_end, forced = matcher.is_accepting(), matcher.compute_ff_bytes()
        mask = matcher.compute_logit_bias()
        if matcher.is_error():
            raise _beyond_the_engine(matcher.get_error())
        allowed = frozenset(token for token in self.vocabulary.pieces if mask[token])
        return Position(tuple(pieces), refused, allowed, forced.decode(errors="ignore"), may_end)

    def _split(self, text: str) -> list[tuple[list[int], str]]:
        """The tokens of a text, with those that share a character kept together."""
        tokenizer, groups = self.vocabulary.tokenizer, []
        waiting: list[int] = []
        for token in tokenizer.tokenize_str(text):
            waiting.append(token)
            try:
                groups.append((waiting, tokenizer.decode_bytes(waiting).decode()))
            except UnicodeDecodeError:
                continue
            waiting = []
        if "".join(spelt for _, spelt in groups) != text:
            raise SchemaLabError("This tokenizer changes the text as it splits it, so its tokens cannot be shown.")
        return groups


def respaced(text: str) -> str:
    """JSON, or the start of it, with the one spacing that the mask allows."""
    return _STRING_OR_SPACING.sub(lambda match: match[1] or (f"{match[2]} " if match[2] else ""), text)


@lru_cache(maxsize=16)
def _survives_a_trial(grammar: str) -> bool:
    """A schema can grow without bound in the engine, which then aborts its process. Let it be another one."""
    try:
        return isolated(_seconds_to_build, grammar) < _BUILD_SECONDS
    except TooCostlyError:
        return False


def _seconds_to_build(grammar: str) -> float:
    started = time.process_time()
    LLMatcher(LLTokenizer("byte"), grammar, log_level=0)
    return time.process_time() - started


def _beyond_the_engine(cause: str) -> SchemaLabError:
    cause = cause.partition("<state>")[0].strip().replace("NoExtensionBias", "nothing at all can come next.")
    return SchemaLabError(f"This engine cannot follow the schema: {cause[:400]}")
