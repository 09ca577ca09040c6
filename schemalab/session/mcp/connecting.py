"""Which servers a person may connect to, and connecting."""

from dataclasses import replace

from schemalab import limits
from schemalab.client.connection import parse_headers
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers.config import configured
from schemalab.mcp_servers.entry import Entry, at_url
from schemalab.mcp_servers.server import Server
from schemalab.session.drafts import ToolsDraft
from schemalab.session.mcp import listing
from schemalab.session.mcp.links import Link
from schemalab.session.session import Session


def offered(session: Session) -> dict[str, Entry]:
    """Those of the file, which visitors get only if the host lists them, and those whose address was typed."""
    if host := session.access.host:
        return {name: configured()[name] for name in host.config.mcp_servers}
    return configured() | {name: link.server.entry for name, link in list(session.visitor.mcp.by_name.items())}


def connect(session: Session, name: str) -> None:
    """It goes on by itself, until `take_listings` finds it ended. A connected server is started afresh."""
    if name not in (entries := offered(session)):
        raise SchemaLabError("That MCP server is not offered here.")
    _connect(session, entries[name])


def connect_to_address(session: Session, url: str, headers: str) -> None:
    if session.access.host:
        raise SchemaLabError("A shared app connects only to the MCP servers that its host lists.")
    if len(url) + len(headers) > limits.MCP_ADDRESS_CHARACTERS:
        raise SchemaLabError(f"The address and headers pass the limit of {limits.MCP_ADDRESS_CHARACTERS:,} characters.")
    entry = at_url(url, dict(parse_headers(headers)))
    others = {name for name, each in offered(session).items() if each.url != entry.url or name in configured()}
    names = (entry.name, *(f"{entry.name} ({number})" for number in range(2, len(others) + 2)))
    session.visitor.keyring.add(entry.keys_in_use)
    _connect(session, replace(entry, name=next(name for name in names if name not in others)))


def _connect(session: Session, entry: Entry) -> None:
    with session.visitor.lock:
        link = session.visitor.mcp.by_name.setdefault(entry.name, Link(Server(entry)))
        if link.listing is None:
            old, link.server, link.fault = link.server, Server(entry), ""
            link.listing = link.server.list_tools(instead_of=old)


def disconnect(session: Session, name: str) -> None:
    """Its tools stay in the editor."""
    with session.visitor.lock:
        if link := session.visitor.mcp.by_name.pop(name, None):
            if link.listing:
                link.listing.cancel()
            link.server.close()


def take_listings(session: Session, draft: ToolsDraft) -> list[str]:
    """Puts the tools of each server that has answered into the editor, and says what that did."""
    told = []
    with session.visitor.lock:
        for link in session.visitor.mcp.by_name.values():
            if link.listing and link.listing.done():
                ended, link.listing = link.listing, None
                try:
                    told.append(listing.take(session, draft, link, ended.result()))
                except SchemaLabError as error:
                    link.fault = str(error)
                    link.server.close()
    return told
