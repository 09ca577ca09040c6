"""How the request that we send differs from the one that was pasted. Either could be the very fault."""

from urllib.parse import unquote, urlsplit

from schemalab import wire
from schemalab.importers.request_file import RequestFile


def departures(pasted: RequestFile, base_url: str) -> list[str]:
    """Each completes "It was sent …"."""
    found = []
    sent = urlsplit(wire.url_of(pasted.request, base_url))
    # Another host is the user's own choice, and its paths are its own.
    host, _, rest = pasted.url.partition("?")[0].split("://", 1)[-1].partition("/")
    is_same_host = host.replace("localhost", "127.0.0.1") == sent.netloc.replace("localhost", "127.0.0.1")
    if is_same_host and unquote(path := f"/{rest}") != unquote(sent.path):
        found.append(f"to {sent.path}, while the command goes to {path}")
    # Python and YAML stand for the JSON that a program makes of them, but curl sends its body as it stands.
    syntax = pasted.document.syntax
    if syntax == "JSON5" or (pasted.is_curl and syntax != "JSON"):
        found.append(f"as valid JSON, while the pasted body can only be read as {syntax}")
    return found
