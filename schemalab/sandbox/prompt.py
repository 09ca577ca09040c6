"""What a prompt spells out: JSON values, a JSON Schema, key names, or the very words of the reply."""

import json
import re
from dataclasses import dataclass
from typing import Any

from schemalab import limits
from schemalab.sandbox.english import words
from schemalab.sandbox.english.meanings import Meaning
from schemalab.schema.sample.shape import TYPES
from schemalab.text import jsontext

MAX_PROMPT = 200_000
_MAX_TRIES = 200

_DECODER = json.JSONDecoder()
_OPENING = re.compile(r'\{\s{0,200}["}]|\[')
_DEMAND = re.compile(
    r"\b(?:with|exactly|only|reply|respond|return|output|answer|say|repeat|echo|print|arguments|send|give|and|then)\b"
    r"(?: (?:this|the|following|exact|JSON|object|value|array|back))*[:\s`]{0,8}(?:json\s)?$",
    re.I,
)
_EXACTLY = re.compile(
    r"\b(?:(?:reply|respond|answer)(?: only| exactly| just)? with (?:exactly|only|just|nothing but)|"
    r"(?:reply|respond|answer) (?:only|exactly) with|(?:reply|respond|answer|say|output|print|repeat) (?:exactly|only))"
    r"(?: (?:the|this|these) (?:single |one |following )?(?:words?|text|sentence|phrase|number|string|line))?:?\s+(.+)",
    re.I,
)
_KEY = r"[\"'`]?[A-Za-z_]\w{0,40}[\"'`]?(?: \([^()\n]{1,60}\))?"
_KEY_LIST = rf"((?:{_KEY}(?:,? and |, ?)){{0,40}}{_KEY})"
_KEYS = (
    re.compile(rf"\b(?:keys?|fields?|properties)(?: (?:are|named|called))?:? {_KEY_LIST}", re.I),
    re.compile(rf"\bJSON(?: object)?(?: with| containing| having|:)(?: the| an?| their| its)? {_KEY_LIST}", re.I),
    re.compile(rf"\b(?:extract|give|return|list)(?: me)?(?: the| their| its| his| her)? {_KEY_LIST}", re.I),
)
_NAMED_TYPES = {"int": "integer", "bool": "boolean", "list": "array", "float": "number", "str": "string"}
_NAMED_TYPES |= {name: name for name in TYPES}


@dataclass(frozen=True)
class Spelt:
    value: Any
    start: int
    demanded: bool  # asked for as the answer, and not just shown


@dataclass(frozen=True)
class Prompt:
    text: str
    prose: str  # the text with its JSON blanked out, each character in its place
    values: list[Spelt]
    schema: dict[str, Any] | None

    @staticmethod
    def read(text: str) -> "Prompt":
        text = text if len(text) <= MAX_PROMPT else f"{text[: MAX_PROMPT // 2]}\n{text[-MAX_PROMPT // 2 :]}"
        prose, values, schema, position = text, [], None, 0
        for _ in range(_MAX_TRIES):
            if (opening := _OPENING.search(text, position)) is None:
                break
            start, position = opening.start(), opening.start() + 1
            try:
                position = _DECODER.raw_decode(text, start)[1]
                value = jsontext.parse_strict(text[start:position])
            except (ValueError, RecursionError):
                continue
            if jsontext.measure(value)[0] > limits.SCHEMA_DEPTH:
                continue
            prose = prose[:start] + " " * (position - start) + prose[position:]
            if _is_schema(value):
                schema = value
            else:
                values.append(Spelt(value, start, _DEMAND.search(text[max(0, start - 80) : start]) is not None))
        return Prompt(text, prose, values, schema)

    @property
    def demanded(self) -> list[Any]:
        return [spelt.value for spelt in self.values if spelt.demanded]

    @property
    def exact_reply(self) -> str | None:
        """What follows "reply with exactly", unless it only describes the reply, as "only JSON" does."""
        if (match := _EXACTLY.search(self.text)) is None:
            return None
        for spelt in self.values:
            if spelt.demanded and 0 <= spelt.start - match.start(1) < 40:
                return self.text[spelt.start : _DECODER.raw_decode(self.text, spelt.start)[1]]
        if quoted := re.match(r"\"([^\"]*)\"|“([^”]*)”|'([^']*)'|`([^`]*)`", match[1]):
            return quoted[quoted.lastindex or 0]
        reply = re.split(r",? (?:and )?nothing (?:else|more)|\.(?:\s|$)", match[1], maxsplit=1)[0].strip()
        describes = re.search(r"\bJSON\b|^(?:in|with|an?|one|the) ", reply, re.I)
        return None if describes or not reply else reply

    @property
    def asks_for_json(self) -> bool:
        refused = re.search(r"\b(?:no|not|never|without|avoid|n[’']t)\b[^.\n]{0,30}\bJSON", self.prose, re.I)
        return not refused and (self.schema is not None or re.search(r"\bJSON\b", self.prose, re.I) is not None)

    @property
    def forbids_calls(self) -> bool:
        pattern = r"(?:\bnot|n[’']t|\bnever|\bwithout) (?:call|us)(?:e|ing)? (?:any |a |the )?(?:tool|function)"
        return re.search(pattern, self.prose, re.I) is not None

    def implied_schema(self) -> dict[str, Any] | None:
        """The schema that the prompt holds, or else one for the example or the keys that it gives."""
        if self.schema is not None:
            return self.schema
        for pattern in _KEYS:
            for match in pattern.finditer(self.prose):
                named = re.findall(r"(\w+)[\"'`]?(?: \(([^()]*)\))?", match[1])
                keys = {key: note for key, note in named if key.lower() not in {*words.FUNCTION_WORDS, "json", "keys"}}
                if len(keys) > (pattern is not _KEYS[0]):
                    return _object({key: guess_schema(key, note) for key, note in keys.items()})
        if example := next((spelt.value for spelt in self.values if isinstance(spelt.value, dict)), None):
            return _like(example)
        sketched = re.findall(r"\"(\w{1,40})\"\s?: ?(\w{0,10})", self.prose)  # {"name": string, "age": ...}
        return _object({key: guess_schema(key, note) for key, note in sketched[:50]}) if sketched else None


def _is_schema(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    structured = not value.keys().isdisjoint(("properties", "items")) and value.get("type") in ("object", "array")
    return structured or not value.keys().isdisjoint(("$schema", "$defs", "anyOf", "oneOf", "allOf"))


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _like(example: Any, key: str = "") -> dict[str, Any]:
    if isinstance(example, dict):
        return _object({name: _like(inner, name) for name, inner in example.items()})
    if isinstance(example, list):
        return {"type": "array", "items": _like(example[0]) if example else {}}
    if isinstance(example, str) or example is None:
        return {"type": _NAMED_TYPES.get(example or "", "string")}
    return {"type": "boolean" if isinstance(example, bool) else "number"}


def guess_schema(key: str, note: str = "") -> dict[str, Any]:
    named = next((_NAMED_TYPES[word] for word in words.split(note) if word in _NAMED_TYPES), None)
    about = Meaning(key)
    if named is None and about.stems[:1] in (["is"], ["ha"]):
        named = "boolean"
    elif named is None and about.number_kind != "number" and about.text_kind == "word":
        named = "number"
    elif named is None and key.endswith("s") and not key.endswith(("ss", "us", "is")):
        named = "array"
    return {"type": "array", "items": {"type": "string"}} if named == "array" else {"type": named or "string"}
