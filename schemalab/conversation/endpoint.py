"""The name of a wire format. What it stands for is in `wire/`."""

from typing import Literal

Endpoint = Literal["chat", "responses", "messages", "gemini", "converse", "ollama"]
