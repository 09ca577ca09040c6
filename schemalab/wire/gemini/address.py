"""Google AI's and Vertex's addresses and model lists."""

import re
from typing import Any
from urllib.parse import quote

from schemalab.wire.address import Address, Route
from schemalab.wire.listing import ModelList
from schemalab.wire.shapes import as_text

# On Vertex, models stand under their publisher, which the base URLs that people copy leave out.
_VERTEX_BASE = re.compile(r"(.*/locations/[^/]+|.*aiplatform\.[^/]+/v\w+)(?:/endpoints/openapi)?")
_GOOGLE = "/publishers/google"
# A tuned model stands under `endpoints` or `tunedModels`, and its name here starts with that word.
_TUNED_MODEL = re.compile(r"(?:^|/)(endpoints|tunedModels)/([^/]+)$")
_TUNED_PATH = re.compile(r"/(endpoints|tunedModels)/(?=[^/:?]+:\w+Content)")
_PUBLISHER = re.compile(r"/v\w+(?:/projects/[^/]+/locations/[^/]+)?(?=/publishers/[^/]+/models)")


class GeminiRoute(Route):
    def root(self, base_url: str, path: str = "") -> str:
        is_tuned = _TUNED_PATH.search(path)
        if vertex := _VERTEX_BASE.fullmatch(base_url.removesuffix(_GOOGLE) if is_tuned else base_url):
            return vertex[1] if is_tuned else vertex[1] + _GOOGLE
        return base_url.removesuffix("/openai")

    def path_for(self, model: str, stream: bool) -> str:
        kind, name = tuned.groups() if (tuned := _TUNED_MODEL.search(model)) else ("models", _bare(model))
        return f"/{kind}{super().path_for(name, stream).removeprefix('/models')}"

    def read(self, url: str) -> Address | None:
        if not (tuned := _TUNED_PATH.search(url)):
            return super().read(url)
        address = super().read(f"{url[: tuned.start()]}/models/{url[tuned.end() :]}")
        return address and address._replace(model=f"{tuned[1]}/{address.model}")


class GeminiModelList(ModelList):
    keys = ("models", "publisherModels")

    def url(self, route: Route, base_url: str, path: str) -> str:
        """Vertex lists a publisher's models outside any project, and in its beta version only."""
        return _PUBLISHER.sub("/v1beta1", route.url(base_url, path), count=1)

    def entries(self, page: Any) -> list[dict[str, Any]]:
        return [entry for entry in super().entries(page) if _generates(entry)]

    def id_of(self, entry: dict[str, Any]) -> Any:
        return _bare(as_text(entry.get("name")))

    def next_path(self, page: dict[str, Any]) -> str | None:
        token = as_text(page.get("nextPageToken"))
        return f"{self.path}?pageToken={quote(token, safe='')}" if token else None


def _bare(model: str) -> str:
    """Without the `models/` or `publishers/google/models/` of a resource name."""
    return model.rpartition("models/")[2]


def _generates(entry: dict[str, Any]) -> bool:
    methods = entry.get("supportedGenerationMethods")
    return not isinstance(methods, list) or "generateContent" in methods
