"""Where a format's requests go, and which headers carry the key."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote, unquote

from schemalab.conversation.exchange import Headers

_LONGEST_URL = 4096  # Bedrock's longest model id has 2,048 characters


class Address(NamedTuple):
    """What a request's URL says."""

    base_url: str
    model: str = ""
    stream: bool = False


@dataclass(frozen=True)
class Route:
    """A path may hold `{model}`. With a `stream_path`, the URL asks for a stream and the body does not."""

    path: str
    stream_path: str = ""
    model_argument: str = ""  # where the SDK's arguments, which people paste for the body, have the URL's model
    lookalikes: tuple[str, ...] = ()  # the path endings of other operations, whose bodies resemble this one's

    @property
    def names_model(self) -> bool:
        return "{model}" in self.path

    def root(self, base_url: str, path: str = "") -> str:
        """What one of this format's paths follows, given a connection's base URL without its query."""
        return base_url

    def base_url(self, root: str) -> str:
        """The reverse of `root`."""
        return root

    def path_for(self, model: str, stream: bool) -> str:
        path = self.stream_path if stream and self.stream_path else self.path
        return path.format(model=quote(model, safe=":@", errors="replace"))

    def url(self, base_url: str, path: str) -> str:
        address, _, query = base_url.partition("?")
        url = self.root(address, path) + path
        return f"{url}{'&' if '?' in path else '?'}{query}" if query else url

    def read(self, url: str) -> Address | None:
        """None if the URL is not this format's."""
        address, _, query = url.partition("#")[0].partition("?")
        for template in filter(None, (self.path, self.stream_path)):
            path, _, own_query = template.partition("?")
            pattern = re.escape(path).replace(re.escape("{model}"), "(?P<model>.+)")
            if found := len(address) <= _LONGEST_URL and re.search(f"{pattern}/*$", address):
                rest = "&".join(pair for pair in query.split("&") if pair != own_query)
                base_url = self.base_url(address[: found.start()]) + (f"?{rest}" if rest else "")
                return Address(base_url, unquote(found.groupdict().get("model", "")), template == self.stream_path)
        return None


@dataclass(frozen=True)
class Auth:
    key_headers: tuple[str, ...] = ("authorization",)
    fixed_headers: Headers = ()
    bearer_note: str = ""  # for a user who must give a bearer token, where the service has other ways that we lack

    @property
    def note(self) -> str:
        return self.bearer_note if "authorization" in self.key_headers else ""

    @property
    def key_prefixes(self) -> dict[str, str]:
        """What stands before the key in each header that carries it."""
        return {name: "Bearer " if name == "authorization" else "" for name in self.key_headers}

    def headers(self, key: str) -> dict[str, str]:
        return dict(self.fixed_headers) | {name: prefix + key for name, prefix in self.key_prefixes.items() if key}
