"""Where requests go, and with which key."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit, urlunsplit

from schemalab import limits, providers, wire
from schemalab.client.secrets import Keyring, credentials_in, is_secret_header, left_out
from schemalab.client.secrets.values import without_scheme
from schemalab.conversation.exchange import Headers
from schemalab.conversation.prices import TokenPrices
from schemalab.errors import SchemaLabError
from schemalab.providers.recognise import provider_of_host

SANDBOX = "sandbox"
SANDBOX_NAME = "Sandbox"

_AROUND_A_KEY = re.compile(r"""^["']?(?:[\w-]+:\s+)?|["']$""")  # as copied from a header or a shell
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_COMPLETE_PATH = re.compile(r"/v\d[\w.]*(?:/|$)|/deployments/[^/]+$")
_OTHER_PATHS = re.compile(r"/(?:completions|models|api/tags)$")


@dataclass(frozen=True)
class Connection:
    """`base_url` is exact: pass what a person typed through `normalise_base_url` first."""

    name: str
    provider: str
    base_url: str = field(repr=False)
    key: str = field(default="", repr=False)
    headers: Headers = field(default=(), repr=False)
    simulated: bool = False
    silence_seconds: float = limits.SILENCE_SECONDS
    keyring: Keyring = field(default_factory=Keyring, repr=False, compare=False)  # of the person who uses it
    key_is_lent: bool = False  # by a host, to visitors who must never learn it
    prices: dict[str, TokenPrices] = field(default_factory=dict, repr=False, compare=False)  # as it lists them

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", bare_key(self.key))
        if not re.fullmatch(r"[!-~]*", self.key):
            raise SchemaLabError("The key holds a space or a character that no key has; paste it again.")
        check_headers(self.headers)
        if left_out([self.base_url]):
            raise SchemaLabError("The base URL was saved without its credential. Paste the whole URL again.")
        self.keyring.add(self.secrets)

    def prices_for(self, request: wire.Request) -> TokenPrices | None:
        return self.prices.get(wire.model_of(request))

    @property
    def origin(self) -> str:
        """Who issued a reply's signatures. The sandbox's port changes from launch to launch, but it does not."""
        return SANDBOX if self.simulated else origin_of(self.base_url)

    @property
    def secrets(self) -> list[str]:
        """The user's own credentials, in the key, the extra headers and the URL."""
        in_url = credentials_in(self.base_url)
        return [
            *([] if self.key_is_lent else [self.key]),
            *header_secrets(self.headers),
            *in_url,
            *map(unquote, in_url),
        ]


def origin_of(base_url: str) -> str:
    """A server's name in what is stored: its URL, less any credential in the query."""
    return Keyring().hide(base_url)


def bare_key(typed: str) -> str:
    """People paste `Bearer KEY`, a whole header, or a key in quotes."""
    return without_scheme(_AROUND_A_KEY.sub("", typed.strip()))


def check_headers(headers: Headers) -> None:
    for number, (name, value) in enumerate(headers, 1):
        if not _HEADER_NAME.fullmatch(name) or not re.fullmatch(r"[ -~\t]*", value):
            raise SchemaLabError(f"Extra header {number} must be 'Name: value', in plain ASCII.")


def header_secrets(headers: Headers) -> list[str]:
    return [without_scheme(value) for name, value in headers if is_secret_header(name, value)]


def http_url(typed: str, what: str, example: str) -> str:
    """With the scheme that was left out. `what` and `example` word the refusal of anything else."""
    url = typed.strip()
    if "://" not in url:
        is_local = re.match(r"localhost\b|[\d.]+(?:[:/]|$)|\[|[\w-]+:\d", url)
        url = f"{'http' if is_local else 'https'}://{url}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        usable = False
    if not usable:
        raise SchemaLabError(f"{what} must look like {example}.")
    if "@" in parts.netloc:
        raise SchemaLabError(f"{what} holds a user name or a password. Give it as an Authorization header.")
    return url


def normalise_base_url(url: str) -> str:
    """Takes it with or without a scheme, /v1, a trailing slash or an endpoint's path."""
    url = http_url(url, "The base URL", "http://localhost:8080/v1 or https://example.com/v1")
    parts = urlsplit(url)
    if located := wire.read_url(url):
        parts = urlsplit(located[1].base_url)
    given = parts.path.rstrip("/")
    path = given if located or parts.query else _OTHER_PATHS.sub("", given)
    if not path and not located:
        path = _usual_path(url)
    # A pasted endpoint shows the base exactly, and a query marks one that is already complete.
    elif path == given and not located and not parts.query and not _COMPLETE_PATH.search(path):
        path += "/v1"
    return urlunsplit((parts.scheme, parts.netloc, path, parts.query, ""))


def typed_form(base_url: str, request: wire.Request) -> str:
    """What to type for an exact base URL. One with no version takes an endpoint's path, or it would be given /v1."""
    if normalise_base_url(base_url) == base_url:
        return base_url
    route = wire.FORMATS[request.endpoint].route
    return route.url(base_url, route.path_for(request.url_model or "MODEL", stream=False))


def _usual_path(url: str) -> str:
    """For a bare host. A provider's own may rightly have no version."""
    facts = providers.load(provider_at(url) or provider_of_host(url) or providers.GENERIC)
    own = facts.base_url or facts.url_example
    return urlsplit(own).path if own else "/v1"


def parse_headers(text: str) -> Headers:
    """One `Name: value` a line."""
    lines = (line.partition(":") for line in text.splitlines() if line.strip())
    return tuple((name.strip() if colon else "", value.strip()) for name, colon, value in lines)


def sandbox_connection(base_url: str, headers: Mapping[str, str] | None = None) -> Connection:
    extra = tuple((headers or {}).items())
    return Connection(SANDBOX_NAME, providers.DEFAULT, base_url, headers=extra, simulated=True)


def preset_url(facts: providers.Provider) -> str:
    """Where each customer has an address of their own, it is the one in the environment, if any."""
    given = os.environ.get(facts.url_env, "").strip()
    return normalise_base_url(given) if given else facts.base_url


def preset_connection(provider: str, key: str = "") -> Connection:
    """A provider at its own address: the only place to which its environment variable's key goes."""
    facts = providers.load(provider)
    if not (url := preset_url(facts)):
        variable = f", or set {facts.url_env}" if facts.url_env else ""
        raise SchemaLabError(f"{facts.label} has no address of its own; give a base URL{variable}.")
    return Connection(facts.label, provider, url, key or os.environ.get(facts.key_env, ""))


def provider_at(url: str) -> str | None:
    """The provider whose preset has this URL's host and port."""
    host = urlsplit(url).netloc.replace("127.0.0.1", "localhost")
    return next(
        (facts.name for facts in providers.everyone() if host and urlsplit(facts.base_url).netloc == host), None
    )
