"""JSON Schema itself: subschemas, references, validation, sampling and inference. No provider is known here."""
