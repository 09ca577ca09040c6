"""A call in a script, the request that it makes, and what the accounts of the SDKs have in common."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol
from urllib.parse import urlencode

from schemalab import providers
from schemalab.schema.openapi_subset import snake_case
from schemalab.text.document import Span
from schemalab.wire.sdk.values import OMITTED, Gap, Placeholder, is_known_text, spread

UNSEEN = "$BASE_URL"  # of a client that the script does not make


@dataclass(frozen=True)
class Invocation:
    """A call of something that the script does not define."""

    path: str  # such as `openai.OpenAI().chat.completions.create`
    arguments: list[Any]
    keywords: dict[str, Any]
    earlier: tuple["Invocation", ...]  # on its path, from the import on
    span: Span
    is_python: bool

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    def argument(self, index: int, name: str = "") -> Any:
        return self.arguments[index] if index < len(self.arguments) else self.keywords.get(name)

    def options(self, *positional: str) -> dict[str, Any]:
        """Python's keywords, or the object that stands for them in JavaScript."""
        given = dict(zip(positional, self.arguments, strict=False)) if self.is_python else spread(self.argument(0))
        return {key: value for key, value in (given | self.keywords).items() if value is not OMITTED}

    @property
    def settings(self) -> dict[str, Any]:
        """What its client was made with, under Python's names."""
        options = (entry for call in self.earlier for entry in call.options("host").items())
        return {key if isinstance(key, Gap) else _python_name(key): value for key, value in options}

    def base_url(self, *names: str) -> str:
        """The first of these settings, or else the address of the provider that the client is named after."""
        settings = self.settings
        given = (*(settings.get(name) for name in names), *(key for key in settings if isinstance(key, Gap)))
        if url := next((each for each in given if isinstance(each, str)), ""):
            return url.rstrip("/")
        maker = re.match(r"@?(?:async)?([a-z]+)(?:[.(/]|-ai\b|-sdk)", self.path.lower())
        return providers.load(maker[1]).base_url if self.earlier and maker and maker[1] in providers.names() else ""


def _python_name(name: str) -> str:
    return snake_case(str(name).replace("URL", "Url"))


class Signature(NamedTuple):
    """A Python function that is given as a tool. Each schema is Pydantic's for that annotation alone."""

    name: str
    docstring: str
    summary: str
    parameters: dict[str, Any]
    descriptions: dict[str, str]
    defaults: dict[str, Any]
    returns: Any
    options: dict[str, Any]  # of its decorator


class Schemas(Protocol):
    """The classes, Zod schemas and functions of a script. What cannot be read stays a placeholder."""

    def plain(self, value: Any) -> Any: ...

    def sent(self, value: Any, role: Literal["output", "tool"] = "output", provider: str = "") -> Any:
        """As the helper of the format's own SDK writes it, for its own provider unless another is named."""

    def name(self, value: Any) -> Any: ...

    def docstring(self, value: Any) -> str | None: ...

    def signature(self, value: Any) -> Signature | None: ...


@dataclass
class Outgoing:
    base_url: str
    path: str
    body: dict[str, Any]
    headers: dict[str, Any] = field(default_factory=dict)
    query: dict[str, Any] = field(default_factory=dict)

    @property
    def url(self) -> str:
        """With no base URL, it starts with a variable, as a command's might."""
        query = urlencode({name: value for name, value in self.query.items() if is_known_text(value)})
        return (self.base_url or UNSEEN) + self.path + (f"?{query}" if query else "")


Function = Callable[[Invocation, Schemas], Any]


@dataclass(frozen=True, kw_only=True)
class SdkCalls:
    maker: str  # the provider whose SDK it is
    methods: str  # a pattern for the end of the path of a call that sends a request
    fields: tuple[str, ...]  # such a call gives one of these, which tells it from its namesakes in other libraries
    outgoing: Callable[[Invocation, Schemas], Outgoing]
    functions: Mapping[str, Function] = field(default_factory=dict)  # its helpers, by name
    types: str = ""  # a pattern for the start of the path of its typed constructors and enums

    def sends(self, call: Invocation) -> bool:
        if not re.search(rf"(?:^|\.)(?:{self.methods})$", call.path):
            return False
        if call.earlier or call.path.count(".") > 1:
            return any(key in self.fields or isinstance(key, Gap) for key in call.options(*self.fields))
        return any(key in self.fields for key in call.options())

    def has_type(self, path: str) -> bool:
        return bool(self.types and re.match(self.types, path)) and "(" not in path


def generated_call(call: Invocation, base_url: str, path: str) -> Outgoing:
    """For the SDKs that are generated from an API's description: the arguments are the body, less a few."""
    body, settings = call.options(), call.settings
    if call.is_python:
        body.pop("timeout", None)
        headers, query = body.pop("extra_headers", None), body.pop("extra_query", None)
        body |= spread(body.pop("extra_body", None))
    else:
        headers, query = (spread(call.argument(1)).get(name) for name in ("headers", "query"))
    if call.name == "stream":
        body["stream"] = True
    headers = spread(settings.get("default_headers")) | spread(headers)
    query = spread(settings.get("default_query")) | spread(query)
    return Outgoing(base_url, path, body, headers, query)


def is_type(value: Any) -> bool:
    """Whether it is given in place of a schema's own object, as a class is."""
    return isinstance(value, Placeholder) and not value.is_text
