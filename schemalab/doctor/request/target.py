"""Whose rules a request is judged by."""

from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.request.error_text import read_error_text
from schemalab.importers.request_file import RequestFile
from schemalab.providers import Target
from schemalab.providers.recognise import gateway_of_error, opt_ins, provider_of_error, provider_of_model


def target_for(
    request: RequestFile,
    error: str = "",
    provider: str | None = None,
    model: str | None = None,
    endpoint: str | None = None,
) -> Target:
    """What is given beats what is detected. An error's wording beats a model id, but not a known address."""
    provider = provider or _provider(request, error, endpoint or request.endpoint)
    named = request.model if not request.model.startswith("$") else ""
    target = providers.target(provider, model or named, endpoint or _endpoint(request, provider))
    is_guessed = not (model or named) and bool(request.script or wire.FORMATS[target.endpoint].route.names_model)
    return replace(target, opt_ins=opt_ins(request.base_url, request.headers), is_model_guessed=is_guessed)


def speaker_of(error: str) -> str | None:
    """The provider whose envelope or wording an error has."""
    return gateway_of_error(error) or provider_of_error(read_error_text(error).message)


def _provider(request: RequestFile, error: str, endpoint: str) -> str:
    speaker = speaker_of(error)
    clues = list(filter(None, (request.provider, speaker) if request.base_url else (speaker, request.provider)))
    if endpoint not in providers.load(providers.DEFAULT).endpoints:
        # Few providers have such a format, so it says more than a model's id or an upstream's wording.
        offering = [each.name for each in providers.everyone() if endpoint in each.endpoints]
        clues = [name for name in clues if name in offering] + offering
    return next(iter(clues), providers.GENERIC if request.base_url or request.is_curl else providers.DEFAULT)


def _endpoint(request: RequestFile, provider: str) -> Endpoint:
    """Some formats' bodies look alike, so with no address the provider's own endpoint decides between them."""
    offered = providers.load(provider).endpoints
    if request.base_url or request.script or request.endpoint in offered or wire.is_unmistakable(request.request):
        return request.endpoint
    turns_key = wire.FORMATS[request.endpoint].layout.turns_key
    return next((each for each in offered if wire.FORMATS[each].layout.turns_key == turns_key), request.endpoint)


def upstream_of(target: Target, message: str) -> Target | None:
    """The provider behind a gateway, as its error or the gateway's model id shows."""
    vendor, _, model = target.model.rpartition("/")
    upstreams, maker = target.facts.signs.upstreams, provider_of_model(model)
    name = provider_of_error(message) or upstreams.get(vendor) or (maker if maker in upstreams.values() else None)
    is_another = name not in (target.provider, target.facts.builds_on)
    return Target(name, model, target.endpoint, opt_ins=target.opt_ins) if name and is_another else None
