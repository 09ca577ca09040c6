"""POST /responses."""
