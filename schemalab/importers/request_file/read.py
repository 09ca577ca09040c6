"""Finds the body, the format and the provider of a pasted request."""

import contextlib
import re
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from schemalab import limits, providers, wire
from schemalab.client.connection import normalise_base_url, provider_at
from schemalab.client.secrets import Keyring, is_secret_parameter
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.exchange import Headers
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file.curl import read_curl
from schemalab.importers.sdk_code import NO_CALL, is_code, may_be_script
from schemalab.importers.sdk_code.script import Helpers, Script, no_helpers
from schemalab.providers.recognise import model_in_url, provider_of_headers, provider_of_host, provider_of_model
from schemalab.text.document import Document, DocumentError, parse_request
from schemalab.wire.address import Address
from schemalab.wire.shapes import as_text

_HEADERS_THAT_MATTER = re.compile(r"anthropic-(?:beta|version)|openai-(?:beta|organization|project)|x-sandbox-[\w-]+")
_VARIABLE = re.compile(r"[${<]|%(?![0-9][0-9A-Fa-f])")


@dataclass(frozen=True)
class RequestFile:
    """`document.text` is the whole paste with its keys masked, for display. The body is as it was written."""

    document: Document
    endpoint: Endpoint
    provider: str | None = None
    base_url: str = ""
    headers: Headers = ()
    is_curl: bool = False
    url_model: str = ""
    url_stream: bool = False
    line_not_json: int = 0  # where a command's body stops being JSON, which curl sends as it stands
    url: str = ""  # as the command has it, less its credentials
    script: Script | None = None  # where the paste is code that calls an SDK
    keyring: Keyring = field(default_factory=Keyring, repr=False, compare=False)  # the credentials in the paste

    @staticmethod
    def of(request: wire.Request, provider: str | None = None) -> "RequestFile":
        """For a request that was never pasted, such as one that the app sent."""
        return RequestFile(
            Document.of(request.body),
            request.endpoint,
            provider or provider_of_model(wire.model_of(request)),
            url_model=request.url_model,
            url_stream=request.url_stream,
        )

    @property
    def body(self) -> dict[str, Any]:
        body: dict[str, Any] = self.document.value
        return body

    @property
    def request(self) -> wire.Request:
        return wire.Request(self.endpoint, self.body, self.url_model, self.url_stream)

    @property
    def model(self) -> str:
        return wire.model_of(self.request)

    def require_whole(self) -> None:
        """Raises SchemaLabError for a request with placeholders, which must not be sent."""
        if self.script and self.script.computed:
            raise SchemaLabError(self.script.why_unsendable)


def read_request_file(text: str, *, name: str = "", endpoint: Endpoint | None = None, sent_to: str = "") -> RequestFile:
    """The first of `read_request_files`. `doctor.request.read_pasted` chooses among them, and knows the helpers."""
    return read_request_files(text, name=name, endpoint=endpoint, sent_to=sent_to)[0]


def read_request_files(
    text: str, *, name: str = "", endpoint: Endpoint | None = None, sent_to: str = "", helpers: Helpers = no_helpers
) -> list[RequestFile]:
    """Read a body, a curl command, or each call in a script. Raises DocumentError, also for an unknown format.

    The format is `endpoint` if that is given, else the URL's, else the one that the body is most like.
    `sent_to` counts as that URL where the text has none.
    """
    if len(text) > limits.REQUEST_BYTES or len(text.encode(errors="replace")) > limits.REQUEST_BYTES:
        raise DocumentError(f"larger than the limit of {limits.describe_size(limits.REQUEST_BYTES)}")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    try:
        if may_be_script(text) and (requests := _of_script(text, name, endpoint, helpers)):
            return requests
    except DocumentError:
        with contextlib.suppress(DocumentError):  # a prompt in YAML, or in a command, may quote code
            return [_of_data(text, name, endpoint, sent_to)]
        raise
    try:
        return [_of_data(text, name, endpoint, sent_to)]
    except DocumentError:
        if is_code(text):
            raise DocumentError(NO_CALL) from None
        raise


def _of_data(text: str, name: str, endpoint: Endpoint | None, sent_to: str) -> RequestFile:
    curl = read_curl(text)
    document = curl.body() if curl else parse_request(text, name=name)
    keyring = Keyring()
    document = replace(document, text=keyring.take_in(text))
    if curl is None:
        return _request_file(document, "", (), endpoint, sent_to, keyring)
    request = _request_file(document, curl.url, tuple(curl.headers), endpoint, sent_to, keyring)
    return replace(
        request, is_curl=True, line_not_json=curl.line_that_is_not_json() if document.syntax != "JSON" else 0
    )


def _of_script(text: str, name: str, endpoint: Endpoint | None, helpers: Helpers) -> list[RequestFile]:
    from schemalab.importers.sdk_code.reading import read_script

    is_python, requests, credentials = read_script(text, name, helpers)
    keyring = Keyring()
    keyring.add(credentials)
    shown, sites, files = keyring.take_in(text), tuple(each.site for each in requests), []
    for index, each in enumerate(requests):
        document = each.body.document(shown, "Python" if is_python else "TypeScript")
        request = _request_file(document, each.url, each.headers, endpoint or each.endpoint, "", keyring)
        script = Script(sites, index, tuple(each.body.computed), each.body.embedded, helpers)
        files.append(replace(request, script=script, provider=request.provider or each.likely_provider))
    return files


def _request_file(
    document: Document, url: str, headers: Headers, endpoint: Endpoint | None, sent_to: str, keyring: Keyring
) -> RequestFile:
    if not isinstance(document.value, dict):
        raise DocumentError('expected a request body, such as {"model": ..., "messages": [...]}', document.line(""))
    url = _without_credentials(url)
    url_endpoint, address = wire.read_url(url) or wire.read_url(sent_to) or (None, Address(""))
    endpoint = endpoint or url_endpoint or wire.detect_endpoint(document.value, url)
    if endpoint is None:
        cause = f"the format of this request is unknown; if it is one of {', '.join(wire.FORMATS)}, name the endpoint"
        raise DocumentError(cause, document.line(""))
    base_url = _base_url(url, endpoint)
    host = provider_at(base_url) or provider_of_host(url)
    address = address._replace(model=address.model or model_in_url(url))
    request = wire.Request(endpoint, document.value, _model(address, document.value, endpoint), address.stream)
    return RequestFile(
        keyring=keyring,
        document=document,
        endpoint=endpoint,
        provider=host or _provider(base_url, wire.model_of(request), headers),
        base_url=base_url,
        headers=tuple(header for header in headers if _matters(*header)),
        url=url,
        url_model=request.url_model,
        url_stream=request.url_stream,
    )


def _without_credentials(url: str) -> str:
    address, _, query = url.partition("#")[0].partition("?")
    address = re.sub(r"^((?:\w+://)?)[^/]*@", r"\1", address)
    query = urlencode([(name, value) for name, value in parse_qsl(query) if not is_secret_parameter(name, value)])
    return f"{address}?{query}" if query else address


def _model(address: Address, body: dict[str, Any], endpoint: Endpoint) -> str:
    """Empty where the URL has a variable in its place."""
    argument = wire.FORMATS[endpoint].route.model_argument
    model = address.model or as_text(body.get(argument) if argument else None)
    return "" if _VARIABLE.search(model) else model


def _base_url(url: str, endpoint: Endpoint) -> str:
    """Empty where there is none, or where it holds a variable. It is the preset's if that leads to the same place."""
    try:
        base_url = normalise_base_url(url)
    except SchemaLabError:
        return ""
    if _VARIABLE.search(base_url.partition("?")[0]):
        return ""
    route, preset = wire.FORMATS[endpoint].route, provider_at(base_url)
    own = providers.load(preset).base_url if preset else ""
    return own if own and route.url(own, "") == route.url(base_url, "") else base_url


def _matters(name: str, value: str) -> bool:
    return bool(_HEADERS_THAT_MATTER.fullmatch(name) and re.fullmatch(r"[ -#&-~]+", value))


def _provider(base_url: str, model: str, headers: Headers) -> str | None:
    """Where the host is not one that we know. It may be anyone's gateway, so a model's id says nothing of it."""
    maker = provider_of_model(model)
    if base_url:
        return maker if maker == providers.DEFAULT else None  # the sandbox has no fixed address
    return maker or provider_of_headers(dict(headers))
