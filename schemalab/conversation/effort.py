"""How much a model is asked to reason, in no API's spelling."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, ValidationError, convert

from schemalab.errors import SchemaLabError

Level = Literal["minimal", "low", "medium", "high", "xhigh", "max"]
Budget = Annotated[int, Meta(ge=1, lt=2**31)]  # in tokens
Effort = Literal["off", "on"] | Level | Budget  # "on" leaves the amount to the model
# "default" sends nothing, even where an imported request has a setting. None leaves that one as it is.
ReasoningSetting = Effort | Literal["default"] | None

LEVELS: tuple[Level, ...] = get_args(Level)


def read_reasoning(given: Any) -> ReasoningSetting:
    """The setting as a person writes it, who may say false or "none" for off."""
    given = "off" if given is False or given == "none" else "on" if given is True else given
    try:
        setting: ReasoningSetting = convert(given, ReasoningSetting)
    except ValidationError:
        choices = ", ".join(("off", "on", *LEVELS))
        raise SchemaLabError(f"reasoning is one of {choices}, or a budget of tokens, not {given!r}.") from None
    return setting
