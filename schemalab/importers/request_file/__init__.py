"""A request as people paste it, a body or a curl command. Nothing is ever executed."""

from schemalab.importers.request_file.keys import remove_keys
from schemalab.importers.request_file.read import RequestFile, read_request_file, read_request_files
from schemalab.importers.request_file.rewriting import with_body
from schemalab.importers.request_file.schema import schema_instead

__all__ = ["RequestFile", "read_request_file", "read_request_files", "remove_keys", "schema_instead", "with_body"]
