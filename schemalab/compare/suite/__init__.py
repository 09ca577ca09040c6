"""A comparison saved as a YAML file. docs/suites.md describes the format."""

from schemalab.compare.suite.files import Files, Folder, Uploads
from schemalab.compare.suite.model import Model, Suite
from schemalab.compare.suite.reading import read_suite
from schemalab.compare.suite.writing import write_suite

__all__ = ["Files", "Folder", "Model", "Suite", "Uploads", "read_suite", "write_suite"]
