"""How a server is asked for its models."""

from typing import Any
from urllib.parse import quote

from schemalab.wire.address import Route
from schemalab.wire.shapes import as_object, as_objects


class ModelList:
    """OpenAI's list, with Anthropic's paging. A format with a list of its own overrides what differs."""

    path = "/models"
    keys: tuple[str, ...] = ("data", "models")
    note = ""  # for a user who gives a key, where the list is on another host
    details_path = ""  # where a POST of {"model": id} tells more about one model

    def url(self, route: Route, base_url: str, path: str) -> str:
        return route.url(base_url, path)

    def is_page(self, page: Any) -> bool:
        return isinstance(page, list) or any(key in as_object(page) for key in self.keys)

    def entries(self, page: Any) -> list[dict[str, Any]]:
        return as_objects(page if isinstance(page, list) else next(filter(None, map(page.get, self.keys)), None))

    def id_of(self, entry: dict[str, Any]) -> Any:
        return entry.get("id") or entry.get("key") or entry.get("name")

    def with_details(self, entry: dict[str, Any], details: dict[str, Any]) -> dict[str, Any]:
        return entry | details

    def capabilities_of(self, entry: dict[str, Any]) -> dict[str, bool]:
        """Those that the format has its own way to report."""
        return {}

    def next_path(self, page: dict[str, Any]) -> str | None:
        if page.get("has_more") and page.get("last_id"):
            return f"{self.path}?after_id={quote(str(page['last_id']), safe='')}&limit=1000"
        return None
