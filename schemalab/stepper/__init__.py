"""The tool loop, for every front: rounds, where their results come from, and when to go on."""
