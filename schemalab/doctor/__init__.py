"""Why a schema or a request fails, what the model receives instead, and the fix."""
