"""The root of every exception that the product raises on purpose."""


class SchemaLabError(Exception):
    """We could not try. The message is a plain sentence that names the cause."""
