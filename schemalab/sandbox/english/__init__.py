"""All that the simulated model knows of English: what a prompt says, and what a field's name means."""
