"""Bedrock's addresses and model lists."""

import re
from typing import Any
from urllib.parse import quote

from schemalab.wire.address import Route
from schemalab.wire.listing import ModelList
from schemalab.wire.shapes import as_text

_RUNTIME_HOST = re.compile(r"^https://bedrock-runtime(?=(?:-fips)?\.[a-z0-9-]+\.amazonaws\.com/)")
_PROFILES = "/inference-profiles?maxResults=1000"


class ConverseRoute(Route):
    """The paths have no version, while a base URL is given one for the sake of the other formats."""

    def root(self, base_url: str, path: str = "") -> str:
        return re.sub(r"(?:/openai)?/v1$", "", base_url)

    def base_url(self, root: str) -> str:
        return f"{root}/v1"


class ConverseModelList(ModelList):
    """The foundation models, then the inference profiles, by which alone most recent models can be called."""

    path = "/foundation-models?byOutputModality=TEXT"
    keys = ("modelSummaries", "inferenceProfileSummaries")
    note = "On AWS it also goes to bedrock.REGION.amazonaws.com, which has the list of models."

    def url(self, route: Route, base_url: str, path: str) -> str:
        """AWS keeps the lists on the region's control host."""
        return _RUNTIME_HOST.sub("https://bedrock", route.url(base_url, path))

    def entries(self, page: Any) -> list[dict[str, Any]]:
        return [entry for entry in super().entries(page) if _is_callable(entry)]

    def id_of(self, entry: dict[str, Any]) -> Any:
        return entry.get("inferenceProfileId") or entry.get("modelId")

    def next_path(self, page: dict[str, Any]) -> str | None:
        if "modelSummaries" in page:
            return _PROFILES
        token = as_text(page.get("nextToken"))
        return f"{_PROFILES}&nextToken={quote(token, safe='')}" if token else None


def _is_callable(entry: dict[str, Any]) -> bool:
    ways = entry.get("inferenceTypesSupported")
    return not isinstance(ways, list) or "ON_DEMAND" in ways
