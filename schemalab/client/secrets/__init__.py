"""Finds credentials, and masks them in whatever is shown or kept. docs/keys.md has the rules.

A credential is known by its place, by a real key's shape, or by being a key that is or was in use. Only copies are
masked: a request is sent and judged as it was written.
"""

from schemalab.client.secrets.keyring import Keyring, credentials_in, left_out
from schemalab.client.secrets.names import is_secret_header, is_secret_name, is_secret_parameter
from schemalab.client.secrets.values import MASK

__all__ = ["MASK", "Keyring", "credentials_in", "is_secret_header", "is_secret_name", "is_secret_parameter", "left_out"]
