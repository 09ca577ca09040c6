"""Requests, schemas and tools from what people already have. Nothing is run and nothing is fetched."""
