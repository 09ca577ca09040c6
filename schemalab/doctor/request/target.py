"""Whose rules a request is judged by."""

import re
from urllib.parse import urlsplit

from schemalab import providers
from schemalab.doctor.request.error_text import read_error_text
from schemalab.importers.request_file import RequestFile
from schemalab.providers import Target

_VOICES = {
    "gemini": r"function_declarations|GenerateContentRequest|thought_signature|Invalid JSON payload|at top-level",
    "anthropic": r"\btools\.\d+\.custom|output_config\.format|\bmessages\.\d+[.:]|`tool_(?:use|result)`"
    r"|content blocks must|Tool names must be unique|Schemas contains? too many|compiled grammar|Thinking may not",
    "openai": r"Invalid schema for (?:function|response_format)|context=\(|Invalid '[\w.\[\]]+':|lookaround is not"
    r"|Missing required parameter: '|the word 'json'|followed by tool messages|No tool (?:call|output) found",
    "vllm": r"xgrammar|Grammar error:",
    "llamacpp": r"JSON schema (?:conversion failed|error at)|failed to parse grammar|Unable to generate parser"
    r"|Pattern must start with",
    "shannon": r"does not accept response_format",
}
_UPSTREAMS = {"openai": "openai", "anthropic": "anthropic", "google": "gemini"}


def target_for(
    request: RequestFile,
    error: str = "",
    provider: str | None = None,
    model: str | None = None,
    endpoint: str | None = None,
) -> Target:
    """What is given beats what is detected. An error's wording beats a model id, but not a known address."""
    wrapper = "openrouter" if "Provider returned error" in error else None
    speaker = wrapper or _speaker_of(read_error_text(error).message)
    detected = request.provider or speaker if request.base_url else speaker or request.provider
    is_elsewhere = urlsplit(request.base_url).hostname not in (None, "localhost", "127.0.0.1", "::1")
    provider = provider or detected or ("generic" if is_elsewhere else "shannon")
    named = request.model if not request.model.startswith("$") else ""
    return providers.target(provider, model or named, endpoint or _endpoint(request, provider))


def _endpoint(request: RequestFile, provider: str) -> str:
    """Chat and messages bodies look alike, so with no address the provider's own endpoint decides between them."""
    offered = providers.load(provider).endpoints
    is_guess = not request.base_url and request.endpoint != "responses"
    return offered[0] if is_guess and request.endpoint not in offered else request.endpoint


def _speaker_of(message: str) -> str | None:
    """The provider that words its errors like this."""
    return next((name for name, pattern in _VOICES.items() if re.search(pattern, message)), None)


def upstream_of(target: Target, message: str) -> Target | None:
    """The provider behind a gateway, as its error or an OpenRouter model id shows."""
    vendor, _, model = target.model.rpartition("/")
    name = _speaker_of(message) or (_UPSTREAMS.get(vendor) if target.provider == "openrouter" else None)
    return Target(name, model, target.endpoint) if name and name != target.provider else None
