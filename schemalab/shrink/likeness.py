"""Whether two errors are the same one, although what they quote of the request has changed."""

import re
from dataclasses import dataclass

from schemalab import wire
from schemalab.schema.vocabulary import KNOWN

_TRACE = re.compile(r"(?i:\b(?:request|trace|correlation|ray|error)[ _-]?id\b\W{0,4}[\w-]+|\b(?:req|trace)[_-]\w+)")
_QUOTED_OBJECT = re.compile(r"""\{\s*(?:\\?["'][^\n"']{0,200}["']\s*:|\})""")
_PATH = re.compile(r"context=\([^()]*\)|#?(?:/[\w$~%-]+)+|(?<![\w$-])[\w$-]++(?:\.[\w$-]+|\[[^\[\]\s]*\])+")
_ERROR_CODE = re.compile(r"[A-Z]{1,5}[-_]?\d{1,5}")
_WORD = re.compile(r"[\w$-]+")
_STEPS = {"properties", "items", "value", "anyOf", "any_of", "oneOf", "allOf", "$defs", "definitions", "$", "context"}
_GRAMMAR = {"is", "are", "was", "were", "has", "have", "and", "a", "an", "root", "top-level", "-"}


@dataclass(frozen=True)
class _Sentence:
    words: frozenset[str]
    keywords: frozenset[str]
    names: frozenset[str]

    def repeats(self, original: "_Sentence") -> bool:
        """A list of keywords or names may have grown shorter, but it names nothing new."""
        return (
            self.words == original.words
            and self.names <= original.names
            and self.keywords <= original.keywords
            and bool(self.keywords) == bool(original.keywords)
        )


class Rejection:
    """The error to keep. `names` are the request's own: its properties, tools and call ids."""

    def __init__(self, status: int | None, message: str, names: set[str]) -> None:
        self.status = status
        self._names = {word for name in names for word in _WORD.findall(name)}
        self._sentences = self._read(message)

    def matches(self, status: int | None, message: str) -> bool:
        """An error that lists several faults stays the same while it lists only some of them."""
        sentences = self._read(message)
        is_known = all(any(sentence.repeats(known) for known in self._sentences) for sentence in sentences)
        return status == self.status and is_known and bool(sentences) == bool(self._sentences)

    def _read(self, message: str) -> set[_Sentence]:
        text = _TRACE.sub(" ", _without_objects(message).strip() or message)
        text = _PATH.sub(self._fields_of_path, text)
        sentences = {self._sentence(line) for line in re.split(r"\n|; ", text)}
        return {sentence for sentence in sentences if sentence.words or sentence.keywords}

    def _fields_of_path(self, path: re.Match[str]) -> str:
        steps = [step for step in _WORD.findall(path[0]) if step not in _STEPS and step not in self._names]
        return "" if path[0].startswith("context") else f" {' '.join(steps)} "

    def _sentence(self, line: str) -> _Sentence:
        words = set(_WORD.findall(line)) - _GRAMMAR
        keywords = words & KNOWN - {"properties"}
        names = words & self._names - keywords
        # Counts, indices and ids change from one request to the next.
        plain = (word for word in words - keywords - names if not re.search(r"\d", word) or _ERROR_CODE.fullmatch(word))
        singular = frozenset(re.sub(r"(?:ies|y|s)$", "", word.lower()) for word in plain)
        return _Sentence(singular, frozenset(keywords), frozenset(names))


def is_quoted_in(message: str, pasted: str) -> bool:
    """Whether an error that somebody pasted is this one. It may be wrapped in a log, escaped, or only a piece of it."""
    said, quoted = _plain_words(message), _plain_words(pasted)
    piece = _plain_words(wire.read_error(pasted.encode(errors="replace")))
    is_cut_short = any(quoted[-count:] == said[:count] for count in range(4, len(said)))
    return set(said) <= set(quoted) or set(piece) <= set(said) or is_cut_short


def _plain_words(text: str) -> list[str]:
    text = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    words = re.findall(r"\w+", _TRACE.sub(" ", re.sub(r"\\+[nrt]", " ", text)))
    return [word.lower() for word in words if not re.search(r"\d", word) or _ERROR_CODE.fullmatch(word)]


def _without_objects(message: str) -> str:
    """Drops each quoted JSON or Python object; one that was cut short runs to the end of its line."""
    kept, at = [], 0
    while opening := _QUOTED_OBJECT.search(message, at):
        kept.append(message[at : opening.start()])
        depth, at = 0, message.find("\n", opening.end()) % (len(message) + 1)
        for brace in re.compile("[{}]").finditer(message, opening.start()):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                at = brace.end()
                break
    return " ".join([*kept, message[at:]])
