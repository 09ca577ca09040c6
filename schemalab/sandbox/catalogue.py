"""Table M, stated apart from the provider facts so that a mistake in one shows against the other."""

from dataclasses import dataclass
from typing import Any

CONTEXT_TOKENS = 262_144
CREATED = 1_767_225_600


@dataclass(frozen=True)
class Model:
    id: str
    hosted: bool = False
    earlier: bool = False
    json_object: bool = True
    json_schema: bool = True
    tool_temperature: float = 1.0

    def entry(self) -> dict[str, Any]:
        capabilities = {"tools": True, "json_schema": self.json_schema}
        if self.hosted:
            capabilities["response_format"] = self.json_object
        return {
            "id": self.id,
            "object": "model",
            "created": CREATED,
            "owned_by": "sandbox",
            "context_window": CONTEXT_TOKENS,
            "capabilities": capabilities,
        }


MODELS = {
    model.id: model
    for model in (
        Model("shannon-3"),
        Model("shannon-3-pro"),
        Model("shannon-3.1"),
        Model("shannon-3.1-pro"),
        Model("shannon-1.6-lite", earlier=True, tool_temperature=0.2),
        Model("shannon-1.6-pro", earlier=True, tool_temperature=0.2),
        Model("shannon-2-lite", earlier=True, tool_temperature=0.2),
        Model("shannon-2-pro", earlier=True, tool_temperature=0.2),
        Model("shannon-coder-1", earlier=True),
        Model("Kimi-K3-3BIT-REAP", hosted=True),
        Model("inkling-W4A16-AUTOROUND-REAP", hosted=True, json_schema=False),
        Model("Laguna-S-2.1-W4A16-AUTOROUND-REAP", hosted=True, json_object=False, json_schema=False),
    )
}
