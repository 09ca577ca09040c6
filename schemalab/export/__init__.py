"""A request, or the tool loop that starts from it, as code that sends the same body."""

from schemalab.export.draft import export_draft
from schemalab.export.formats import FORMATS, Format, export

__all__ = ["FORMATS", "Format", "export", "export_draft"]
