"""Whose request or error this is, by the signs in the providers' files."""

import re
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from schemalab.providers import Provider, everyone

_LONGEST_NAME = 260


def provider_of_host(url: str) -> str | None:
    """Whose rules hold at an address that is no preset's. This is no reason to send it that provider's key."""
    host = (urlsplit(url).hostname or "")[:_LONGEST_NAME]
    return _first(lambda each: host and re.fullmatch(each.signs.hosts, host))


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
