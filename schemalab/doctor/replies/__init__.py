"""Why a reply that came with status 200 went wrong. The rules are in common/replies.toml."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from schemalab.doctor.facts import Situation
from schemalab.doctor.finding import Finding
from schemalab.doctor.replies import answers, calls, tokens
from schemalab.doctor.replies.case import Case, Sign
from schemalab.doctor.rulebook import rules_for
from schemalab.doctor.wording import finding_for

__all__ = ["Case", "causes_of"]

_Check = Callable[[Case], Sign | None]
# Likeliest first. On one line, the first that holds accounts for what the others would see.
_CHECKS: tuple[tuple[_Check, ...], ...] = (
    (tokens.whitespace_loop, tokens.window_filled, tokens.reasoning_used_limit, answers.answer_in_reasoning),
    (tokens.prompt_cut,),
    (
        calls.call_as_text,
        calls.joined_arguments,
        answers.double_encoded,
        answers.schema_echo,
        answers.reasoning_unopened,
        answers.schema_ignored,
    ),
    (calls.shared_index,),
    (calls.arguments_as_object,),
    (answers.reasoning_in_answer,),
)


def causes_of(case: Case) -> tuple[Finding, ...]:
    """Likeliest first, and one of each kind. A sound reply has none, and so loads no rules."""
    causes: dict[str, Finding] = {}
    for sign in _signs(case):
        rules = rules_for(Situation.of(case.target, "output"))
        if rule := next((rule for rule in rules if rule.id == f"reply.{sign.name}"), None):
            name = rule.id.partition("/")[0]
            causes.setdefault(name, replace(finding_for(rule, sign.hit, line=sign.line), rule=name))
    return tuple(causes.values())


def _signs(case: Case) -> Iterator[Sign]:
    for rivals in _CHECKS:
        if sign := next(filter(None, (check(case) for check in rivals)), None):
            yield sign
