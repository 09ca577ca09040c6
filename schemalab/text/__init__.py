"""Text and values: documents with lines, pointers, JSON text, diffs and CSV."""
