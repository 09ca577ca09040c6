"""The Structured output page."""
