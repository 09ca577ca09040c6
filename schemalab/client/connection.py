"""Where requests go, and with which key."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit, urlunsplit

from schemalab import limits, providers, wire
from schemalab.conversation.exchange import Headers
from schemalab.errors import SchemaLabError

SANDBOX = "sandbox"

_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|password|credential|signature|^sig$", re.IGNORECASE)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_OTHER_PATHS = re.compile(r"/(?:completions|models)$")


@dataclass(frozen=True)
class Connection:
    """`base_url` is exact: pass what a person typed through `normalise_base_url` first."""

    name: str
    provider: str
    base_url: str
    key: str = field(default="", repr=False)
    headers: Headers = field(default=(), repr=False)
    simulated: bool = False
    silence_seconds: float = limits.SILENCE_SECONDS

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", self.key.strip().removeprefix("Bearer "))
        if not re.fullmatch(r"[!-~]*", self.key):
            raise SchemaLabError("The key holds a space or a character that no key has; paste it again.")
        for number, (name, value) in enumerate(self.headers, 1):
            if not _HEADER_NAME.fullmatch(name) or not re.fullmatch(r"[ -~\t]*", value):
                raise SchemaLabError(f"Extra header {number} must be 'Name: value', in plain ASCII.")

    @property
    def origin(self) -> str:
        """Who issued a reply's signatures. The sandbox's port changes from launch to launch, but it does not."""
        return SANDBOX if self.simulated else self.base_url

    @property
    def secrets(self) -> list[str]:
        """The key, and the credentials in extra headers without their scheme."""
        return [self.key, *(value.rpartition(" ")[2] for name, value in self.headers if is_secret_name(name))]


def is_secret_name(name: str) -> bool:
    """Whether a header or a query parameter of this name is likely to carry a credential."""
    return bool(_SECRET_NAME.search(name)) and "ratelimit" not in name.lower()


def normalise_base_url(url: str) -> str:
    """Takes it with or without a scheme, /v1, a trailing slash or an endpoint's path."""
    url = url.strip()
    if "://" not in url:
        is_local = re.match(r"localhost\b|[\d.]+(?:[:/]|$)|\[|[\w-]+:\d", url)
        url = f"{'http' if is_local else 'https'}://{url}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        usable = False
    if not usable:
        raise SchemaLabError("The base URL must look like http://localhost:8080/v1 or https://example.com/v1.")
    if "@" in parts.netloc or any(is_secret_name(name) for name, _ in parse_qsl(parts.query)):
        raise SchemaLabError("The base URL holds a credential. URLs are saved, so give it as the key or a header.")
    if located := wire.read_url(url):
        parts = urlsplit(located[1].base_url)
    given = parts.path.rstrip("/")
    path = _OTHER_PATHS.sub("", given)
    # A pasted endpoint shows the base exactly, and a query marks one that is already complete.
    if not path or (path == given and not located and not parts.query and not re.search(r"/v\d[\w.]*(?:/|$)", path)):
        path += "/v1"
    return urlunsplit((parts.scheme, parts.netloc, path, parts.query, ""))


def parse_headers(text: str) -> Headers:
    """One `Name: value` a line."""
    lines = (line.partition(":") for line in text.splitlines() if line.strip())
    return tuple((name.strip() if colon else "", value.strip()) for name, colon, value in lines)


def sandbox_connection(base_url: str, headers: Mapping[str, str] | None = None) -> Connection:
    extra = tuple((headers or {}).items())
    return Connection("Sandbox", "shannon", base_url, headers=extra, simulated=True)


def preset_connection(provider: str, key: str = "") -> Connection:
    """A provider at its own address: the only place to which its environment variable's key goes."""
    facts = providers.load(provider)
    if not facts.base_url:
        raise SchemaLabError(f"{facts.label} has no address of its own; give a base URL.")
    return Connection(facts.label, provider, facts.base_url, key or os.environ.get(facts.key_env, ""))


def provider_at(url: str) -> str | None:
    """The provider whose preset has this URL's host and port."""
    host = urlsplit(url).netloc.replace("127.0.0.1", "localhost")
    return next(
        (facts.name for facts in providers.everyone() if host and urlsplit(facts.base_url).netloc == host), None
    )
