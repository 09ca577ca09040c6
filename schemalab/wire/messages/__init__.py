"""POST /messages."""
