"""What a call shows of the way in which a model is sent. docs/helpers.md names the source of each default."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from schemalab.text.document import Source


@dataclass(frozen=True)
class Use:
    """With no `via`, it is an output that goes through the provider's helper, as a model with no call is taken to."""

    via: str = ""  # to follow "hands it to"
    role: Literal["output", "tool"] = "output"
    strict: bool | None = None
    helper: Literal["always", "if strict", "never"] = "always"  # some frameworks call it, or do as it does
    rewrites: Literal["never", "for some providers", "always"] = "never"  # in ways that we do not imitate
    line: int = field(default=0, compare=False)


class Model(NamedTuple):
    source: Source
    use: Use = Use()


def distinct(uses: Iterable[Use | None]) -> list[Use]:
    """None is a mention that does not show where the model goes."""
    return list(dict.fromkeys(filter(None, uses))) or [Use()]
