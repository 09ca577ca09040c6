"""Errors that every provider has, and that no rule about a request's shape explains."""

import re
from typing import NamedTuple


class Kind(NamedTuple):
    name: str
    pattern: str
    statuses: tuple[int, ...]
    message: str
    fix: str
    fields: tuple[str, ...] = ()  # where it stands in a request; none if the request is not at fault


_KINDS = (
    Kind(
        "bad-key",
        r"(?:incorrect|invalid|missing|no|provide an?|valid) (?:x-)?api[ _-]?key|api[ _-]?key (?:is )?(?:not valid|inv"
        r"alid|missing|expired|required)|authentication|unauthori[sz]ed|invalid bearer token|no auth credentials",
        (401,),
        "The server did not accept the key; the request itself was not judged.",
        "Check the key, and that it belongs to this provider.",
    ),
    Kind(
        "no-credit",
        r"insufficient[ _](?:quota|credits?|balance|funds)|credit balance|exceeded your current quota",
        (402,),
        "The account's credit or quota is spent; the request itself was not judged.",
        "Check the account's balance and plan.",
    ),
    Kind(
        "rate-limit",
        r"rate[ _-]?limit|too many requests|resource(?: has been |_)exhausted",
        (429,),
        "That is a rate limit, not a fault in the request.",
        "Wait, then send again.",
    ),
    Kind(
        "context-length",
        r"context[ _](?:length|window|size)|prompt is too long|input token count .{0,40}exceeds|too many tokens",
        (),
        "The history, the tools and the token limit together do not fit the model's context window.",
        "Drop or shorten old turns (calls and results in pairs), send fewer tools, or lower the token limit.",
        ("messages", "input"),
    ),
    Kind(
        "unknown-model",
        r"unknown model|model_not_found|no such model|invalid model|not a valid model|^model: [\w.-]+$"
        r"|\bmodels?\b[ /]\S{0,100} ?(?:does not exist|(?:is |was )?not found)",
        (),
        "The server has no model of this id, or the key may not use it.",
        "Copy the id from the server's model list.",
        ("model",),
    ),
    Kind(
        "too-large",
        r"request_too_large|failed to buffer the request body|(?:entity|payload|request) too large",
        (413,),
        "The body is larger than the server takes.",
        "Shorten the history, its results and its attachments.",
        ("messages", "input"),
    ),
    Kind(
        "forbidden",
        r"permission[ _](?:denied|error)|^forbidden",
        (403,),
        "The key may not use this model or endpoint.",
        "Check the key's permissions, project and region.",
    ),
    Kind(
        "server-fault",
        r"overloaded|internal server error|bad gateway|service unavailable|gateway time-?out|server had an error",
        (502, 503, 504, 529),
        "The server failed or is busy, which says nothing about the request.",
        "Send again later.",
    ),
    Kind(
        "unreachable",
        r"connection (?:refused|reset|error)|ECONNREFUSED|could not resolve host|request timed out",
        (),
        "The request did not reach the server, or no answer came.",
        "Check the base URL, and that the server is running.",
    ),
)


def known_kind(message: str, status: int | None = None) -> Kind | None:
    unquoted = re.sub(r"(?<!\w)'[\w-]+'", "''", message)  # a tool may well be named 'rate_limit'
    by_words = (kind for kind in _KINDS if re.search(kind.pattern, unquoted, re.IGNORECASE))
    return next(by_words, None) or next((kind for kind in _KINDS if status in kind.statuses), None)


def is_refusal_of_request(status: int, message: str) -> bool:
    """Whether the server judged the request itself. Some answer a bad key or an empty account with a 400."""
    kind = known_kind(message, status)
    is_about_account = kind is not None and kind.name in ("bad-key", "no-credit")
    return 400 <= status < 500 and status not in (401, 402, 403, 405, 407, 408, 409, 429) and not is_about_account
