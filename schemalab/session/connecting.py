"""Pointing the sidebar at a remembered connection, or at a server that was found on this machine."""

from schemalab import providers
from schemalab.client.local_servers import LocalServer, find_local_servers, ports_to_search
from schemalab.errors import SchemaLabError
from schemalab.session.drafts import CUSTOM
from schemalab.session.session import Session


def choose_remembered(session: Session, name: str) -> None:
    server, catalogue = session.workspace.server, session.catalogue
    choices = catalogue.remembered.named(name)
    if choices.preset not in session.access.presets() or choices.rules not in providers.names():
        raise SchemaLabError(f"{name} uses a provider that is not offered here.")
    catalogue.keep_place(server)
    catalogue.move(server, choices.preset, choices.base_url)
    server.model, server.endpoint = choices.model, choices.endpoint
    if choices.preset == CUSTOM:
        server.rules = choices.rules
    catalogue.remembered.choose(name)
    catalogue.ask(server)


def search(session: Session) -> list[LocalServer]:
    """Connects to the first one that is ready, unless the sidebar is at one of them already."""
    if session.access.host:
        raise SchemaLabError("A shared app does not look for servers on its host's machine.")
    found = find_local_servers(ports_to_search())
    if ready := [local for local in found if not local.obstacle]:
        connect(session, next((local for local in ready if is_at(session, local)), ready[0]))
    return found


def is_at(session: Session, local: LocalServer) -> bool:
    origin = session.catalogue.origin(session.workspace.server)
    return origin.replace("//127.0.0.1:", "//localhost:") == local.base_url


def connect(session: Session, local: LocalServer) -> None:
    """With its program's rules, and a model that it has."""
    server, catalogue = session.workspace.server, session.catalogue
    with session.replacing("connect to a local server"):
        if not is_at(session, local) or session.access.facts(server).name != local.provider:
            with catalogue.following(server):
                catalogue.move(server, *address_of(local))
                server.rules = local.provider if server.preset == CUSTOM else server.rules
            if server.endpoint not in (endpoints := providers.load(local.provider).endpoints):
                server.endpoint = endpoints[0]
        if local.models and server.model not in local.models:  # it has been started with another since
            server.model = ""
    catalogue.fetch(server)


def address_of(local: LocalServer) -> tuple[str, str]:
    """The preset, and the base URL where that is not the preset's own."""
    if local.provider == providers.GENERIC:
        return CUSTOM, local.base_url
    return local.provider, "" if local.base_url == providers.load(local.provider).base_url else local.base_url
