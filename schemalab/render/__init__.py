"""The prompt as the model sees it: a server renders a request with its chat template, and runs no model."""

from schemalab.render.asking import MOST_REQUESTS, render_prompt, why_not_rendered
from schemalab.render.comparison import Carried, carried_by, schemas_in

__all__ = ["MOST_REQUESTS", "Carried", "carried_by", "render_prompt", "schemas_in", "why_not_rendered"]
