"""vocabulary.toml, as values."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct


class Feature(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    words: str
    at: tuple[str, ...]
    vague: bool = False


class Frames(Struct, frozen=True, forbid_unknown_fields=True):
    any_field: str
    top_field: str


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    everyday: str
    noise: tuple[str, ...]
    frames: Frames
    asides: tuple[str, ...]
    instead: tuple[str, ...]
    fragments: dict[str, str]
    companions: dict[str, tuple[str, ...]]
    nearest_roles: dict[str, str]
    features: tuple[Feature, ...]


@cache
def vocabulary() -> Vocabulary:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Vocabulary)
