"""Short lessons that check themselves. docs/teaching.md describes their files."""
