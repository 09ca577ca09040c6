"""The nearest that a model can come to the reasoning that was asked for."""

from schemalab.conversation.effort import LEVELS, Effort, Level
from schemalab.providers import ReasoningSpelling

# Our own scale, between the least that Claude takes and the most that Gemini 2.5 Flash does.
BUDGETS: dict[Level, int] = dict(zip(LEVELS, (1024, 2048, 8192, 16_384, 24_576, 24_576), strict=True))
_USUAL_LEVELS: tuple[Level, ...] = ("low", "medium", "high")


def nearest(asked: Effort, spelling: ReasoningSpelling, token_limit: int | None) -> Effort | None:
    """None where the model has nothing like it. A budget of our own choosing leaves room under `token_limit`."""
    if isinstance(asked, int) and spelling.budget:
        return asked
    if (asked == "off" and spelling.off) or (asked == "on" and spelling.on):
        return asked
    level = _as_level(asked)
    if spelling.level:
        rank = LEVELS.index(level)
        return min(spelling.levels or LEVELS, key=lambda each: (abs(LEVELS.index(each) - rank), -LEVELS.index(each)))
    if spelling.budget:
        return _budget_for(level, spelling.least_budget or 1, token_limit)
    return "on" if spelling.on and asked != "off" else None


def tokens_for(effort: Effort) -> int:
    """How many tokens to allow for it."""
    return effort if isinstance(effort, int) else 0 if effort == "off" else BUDGETS[_as_level(effort)]


def _as_level(effort: Effort) -> Level:
    if isinstance(effort, int):
        return min(_USUAL_LEVELS, key=lambda level: abs(BUDGETS[level] - effort))
    return "minimal" if effort == "off" else "medium" if effort == "on" else effort


def _budget_for(level: Level, least: int, token_limit: int | None) -> int | None:
    if token_limit is None:
        return BUDGETS[level]
    return max(least, min(BUDGETS[level], token_limit // 2)) if token_limit > least else None
