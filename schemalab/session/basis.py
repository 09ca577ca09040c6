"""A result belongs to its input. Whatever is kept beside inputs that can change carries their basis."""

import hashlib
from collections.abc import Collection, Mapping
from typing import Any

import msgspec


class Basis(msgspec.Struct, frozen=True):
    """A digest of each input, under the name that a user knows it by. `source` says in words who gave the result."""

    digests: dict[str, str]
    source: str = ""

    @staticmethod
    def of(inputs: Mapping[str, Any], source: str = "") -> "Basis":
        return Basis({name: _digest(value) for name, value in inputs.items()}, source)

    def only(self, names: Collection[str]) -> "Basis":
        return Basis({name: digest for name, digest in self.digests.items() if name in names}, self.source)

    def changes(self, now: "Basis") -> list[str]:
        return [name for name, digest in self.digests.items() if now.digests.get(name) != digest]

    def staleness(self, now: "Basis", result: str) -> str:
        """The label for a `result` such as "this answer", or "" while its inputs stand."""
        names = self.changes(now)
        if not names:
            return ""
        changed = f"{', '.join(names[:-1])} and {names[-1]} have" if names[1:] else f"{names[0]} has"
        source = f", which came from {self.source}" if self.source != now.source else ""
        return f"{changed[0].upper()}{changed[1:]} changed since {result}{source}."


def _digest(value: Any) -> str:
    return hashlib.sha256(ascii(msgspec.to_builtins(value)).encode()).hexdigest()[:16]
