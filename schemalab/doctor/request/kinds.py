"""Errors that every provider has, and that no rule about a request's shape explains."""

import re

from schemalab import providers
from schemalab.doctor.facts import ERROR, Rule, Situation
from schemalab.doctor.rulebook import rules_for
from schemalab.providers import Target

FROM_ERROR = "the server's error"
ABOUT_THE_ACCOUNT = ("error.bad-key", "error.no-credit")
ABOUT_THE_REPLY = "error.failed-generation"  # so a place that it names is in the reply
# Servers and gateways say these around a refusal too, so they hold only if the error names nothing in the request.
LAST_RESORTS = ("error.other-endpoint", "error.wrong-address", "error.server-fault", "error.unreachable")


def error_rules(target: Target) -> list[Rule]:
    return [rule for rule in rules_for(Situation.of(target, "output")) if rule.kind == ERROR]


def known_kind(message: str, status: int | None = None, target: Target | None = None) -> Rule | None:
    """With a target, its provider's own wordings count too."""
    rules = [rule for rule in error_rules(target or providers.target(providers.GENERIC)) if not rule.quiet]
    unquoted = re.sub(r"(?<!\w)'[\w-]+'", "''", message)  # a tool may well be named 'rate_limit'
    by_words = (rule for rule in rules if any(re.search(error, unquoted, re.IGNORECASE) for error in rule.errors))
    return next(by_words, None) or next((rule for rule in rules if status in rule.statuses), None)


def place_rule(target: Target) -> Rule:
    """For an error that names a place, and says nothing of it that we understand."""
    return next(rule for rule in error_rules(target) if rule.id == "error.place")


def is_refusal_of_request(status: int, message: str) -> bool:
    """Whether the server judged the request itself. Some answer a bad key or an empty account with a 400."""
    kind = known_kind(message, status)
    is_about_account = kind is not None and kind.id in ABOUT_THE_ACCOUNT
    return 400 <= status < 500 and status not in (401, 402, 403, 405, 407, 408, 409, 429) and not is_about_account
