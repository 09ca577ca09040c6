"""Whose request or error this is, by the signs in the providers' files."""

import re
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import parse_qsl, unquote

from schemalab.providers import Provider, everyone

_LONGEST_NAME = 260
_LONGEST_URL = 2048
_OPT_IN = re.compile(r"(\w+-)?beta|api-version")


def provider_of_host(url: str) -> str | None:
    """Whose rules hold at an address that is no preset's. This is no reason to send it that provider's key."""
    authority = re.split("[/?#]", url.split("://", 1)[-1], maxsplit=1)[0]  # it may hold a shell's variable
    host = authority.rpartition("@")[2].lower()[:_LONGEST_NAME]
    return _first(lambda each: each.signs.hosts and re.fullmatch(rf"(?:{each.signs.hosts})(?::\d+)?", host))


def model_in_url(url: str) -> str:
    """At any host, since a gateway in front of a cloud keeps the cloud's paths."""
    patterns = filter(None, (each.signs.model_in_url for each in everyone()))
    return next((unquote(found[1]) for pattern in patterns if (found := re.search(pattern, url[:_LONGEST_URL]))), "")


def opt_ins(url: str, headers: Iterable[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """For `Target.opt_ins`."""
    pairs = ((name.lower(), value) for name, value in (*headers, *parse_qsl(url.partition("?")[2])))
    return tuple(pair for pair in pairs if _OPT_IN.fullmatch(pair[0]))


def provider_of_model(model: str) -> str | None:
    return _first(lambda each: each.signs.models and re.match(each.signs.models, model[:_LONGEST_NAME]))


def provider_of_headers(headers: Mapping[str, str]) -> str | None:
    """The name of a key's variable says more than a header, which other servers of that format take too."""
    values = " ".join(headers.values())
    by_variable = _first(lambda each: each.key_env and each.key_env in values)
    return by_variable or _first(lambda each: headers.keys() & each.signs.headers)


def provider_of_error(message: str) -> str | None:
    return _first(lambda each: each.signs.errors and re.search(each.signs.errors, message))


def gateway_of_error(text: str) -> str | None:
    return _first(lambda each: each.signs.envelope and re.search(each.signs.envelope, text))


def _first(fits: Callable[[Provider], object]) -> str | None:
    return next((each.name for each in everyone() if fits(each)), None)
