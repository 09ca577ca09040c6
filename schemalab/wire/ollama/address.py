"""Ollama's addresses and model list."""

import re
from typing import Any

from schemalab.wire.address import Route
from schemalab.wire.listing import ModelList
from schemalab.wire.shapes import as_object, without_none


class OllamaRoute(Route):
    """Its own paths stand beside /v1, so one base URL serves them and the compatible endpoints."""

    def root(self, base_url: str, path: str = "") -> str:
        return re.sub(r"(?:/api)?/v1$", "", base_url)

    def base_url(self, root: str) -> str:
        return f"{root}/api/v1" if root.endswith("/api") else f"{root}/v1"


class OllamaModelList(ModelList):
    path = "/api/tags"
    keys = ("models",)
    details_path = "/api/show"

    def with_details(self, entry: dict[str, Any], details: dict[str, Any]) -> dict[str, Any]:
        """The rest of the details, such as every tensor's shape, would drown the entry."""
        info = as_object(details.get("model_info"))
        context = info.get(f"{info.get('general.architecture')}.context_length")
        return entry | without_none({"capabilities": details.get("capabilities"), "context_length": context})

    def capabilities_of(self, entry: dict[str, Any]) -> dict[str, bool]:
        """The list is whole, so it says no by omission."""
        listed = entry.get("capabilities")
        return {"tools": "tools" in listed, "reasoning": "thinking" in listed} if isinstance(listed, list) else {}
