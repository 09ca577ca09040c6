"""Opens a suite for its owner, whose Python models are imported so that their validators count."""

from pathlib import Path

from schemalab.compare.suite import Folder, Suite, read_suite
from schemalab.compare.suite.files import Imported
from schemalab.errors import SchemaLabError


def open_suite(text: str, folder: Path) -> Suite:
    """To be run, so a mask that would be sent in place of a credential is a mistake."""
    suite = read_suite(text, Folder(folder, _import_model))
    if suite.masked:
        raise suite.masked[0]
    return suite


def _import_model(file: Path, name: str) -> Imported:
    from schemalab.importers.sources.python.importing import imported
    from schemalab.importers.sources.python.live import is_type, source_of_type
    from schemalab.notebook.checks import checks_of

    with imported(str(file), name) as model:
        if not is_type(model):  # any other value of the owner's, such as their settings, would be sent
            raise SchemaLabError(f"`{name}` is not a class or a type.")
        return source_of_type(model, name), checks_of(model)
