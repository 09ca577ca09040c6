"""How much a model is asked to reason, in no API's spelling."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

Level = Literal["minimal", "low", "medium", "high", "xhigh", "max"]
Budget = Annotated[int, Meta(ge=1, lt=2**31)]  # in tokens
Effort = Literal["off", "on"] | Level | Budget  # "on" leaves the amount to the model
# "default" sends nothing, even where an imported request has a setting. None leaves that one as it is.
ReasoningSetting = Effort | Literal["default"] | None

LEVELS: tuple[Level, ...] = get_args(Level)
