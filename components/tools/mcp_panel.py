"""MCP servers on the Tools page: connect, tick their tools, and say which may run unasked."""

from collections import Counter
from concurrent import futures
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from markupsafe import Markup

from components.shared import schema_panel, state
from components.shared.views.basics import NOTHING, clip, fold, label, notice, preformatted, quiet, row, show, tag
from schemalab.conversation.tools import Tool
from schemalab.doctor.finding import Finding
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers.entry import Entry
from schemalab.session.drafts import ToolsDraft
from schemalab.session.mcp import connecting, listing
from schemalab.session.mcp.links import Link
from schemalab.session.session import Session
from schemalab.text import pointer
from schemalab.text.plural import count

_TOOLS_A_PAGE = 20


@dataclass(frozen=True)
class _FirstEnd:
    awaited: list[futures.Future[Any]]

    def wait(self, timeout: float | None = None) -> bool:
        return bool(futures.wait(self.awaited, timeout, futures.FIRST_COMPLETED).done)


def take_in(session: Session, draft: ToolsDraft) -> None:
    """Before the editor is drawn. The page is drawn again when a server that it waits for has answered."""
    if told := connecting.take_listings(session, draft):
        state.tell(" ".join(told))
        st.rerun()  # the top of the page, and Undo, are drawn already
    awaited: list[futures.Future[Any]] = [run.landed for run in session.server_calls]
    awaited += [link.listing for link in list(session.visitor.mcp.by_name.values()) if link.listing]
    if awaited:
        state.watch(_FirstEnd(awaited), lambda: None)


def draw(session: Session, draft: ToolsDraft) -> None:
    entries = connecting.offered(session)
    if session.access.host and not entries:
        return
    panel = st.expander("MCP servers", key="mcp-servers", on_change="rerun")
    if not panel.open:
        return
    with panel:
        if not entries:
            show(quiet("Start the app with --mcp-config FILE to list your servers here, or give an address."))
        for entry in entries.values():
            with st.container(border=True, gap="xsmall"):
                _server(session, draft, entry)
        if session.access.host:
            show(quiet("Each call on a server counts as one request of your budget."))
        else:
            _address(session)


def _server(session: Session, draft: ToolsDraft, entry: Entry) -> None:
    link = session.visitor.mcp.by_name.get(entry.name)
    with st.container(horizontal=True, vertical_alignment="center"):
        _heading(session, entry, link)
    if fault := link.fault if link else entry.fault:
        show(notice(fault, "bad"))
    elif link and not link.listing:
        trouble, stderr = link.server.trouble, link.server.stderr
        show(
            notice(trouble, "warn") if trouble else NOTHING,
            fold("Its stderr", preformatted(stderr)) if stderr and stderr not in trouble else NOTHING,
        )
        _tools(session, draft, link)


def _heading(session: Session, entry: Entry, link: Link | None) -> None:
    status, buttons = "", {} if entry.fault else {"Connect": connecting.connect}
    if link and link.listing:
        status, buttons = "connecting…", {"Stop": connecting.disconnect}
    elif link:
        status = "" if link.fault else count(len(link.tools), "tool")
        buttons = {"Reconnect": connecting.connect, "Disconnect": connecting.disconnect}
    transport = "" if entry.fault else "HTTP" if entry.url else "stdio"
    show(row(Markup("<b>{}</b>").format(entry.name), quiet(transport), status))
    for text, action in buttons.items():
        click = state.on_click(action, session, entry.name)
        st.button(text, key=f"mcp-{text}-{entry.name}", on_click=click, size="small")
    if link and link.listing:  # or the second half of a double click on Connect would come down on Stop
        st.button("Connect", key=f"mcp-busy-{entry.name}", disabled=True, size="small")


def _tools(session: Session, draft: ToolsDraft, link: Link) -> None:
    try:
        held = state.memo("held tools", (draft.text, len(draft.fixes)), partial(listing.held, draft))
    except SchemaLabError:
        show(quiet("The ticks come back when the editor's text can be read."))
        return
    names, first = list(link.tools), 0
    tick = partial(listing.tick, session, draft, link)
    findings = schema_panel.check_tools(session, "tools", draft).findings
    if len(names) > 2:
        with st.container(horizontal=True, vertical_alignment="center"):
            for text, is_on in (("Tick all", True), ("Tick none", False)):
                st.button(
                    text, key=f"mcp-{is_on}-{link.name}", on_click=state.on_click(tick, names, is_on), type="tertiary"
                )
            if len(names) > _TOOLS_A_PAGE:
                pages, key = range(0, len(names), _TOOLS_A_PAGE), f"mcp-page-{link.name}"
                first = st.selectbox("Tools", pages, format_func=lambda start: f"from {start + 1}", key=key, width=150)
    for name in names[first : first + _TOOLS_A_PAGE]:
        is_read_only, is_allowed = link.tools[name].is_read_only, name in link.allowed
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            key = state.tie(f"mcp-tick-{link.name}/{name}", name in held, partial(tick, [name]))
            st.checkbox(label(clip(name, 80)), key=key)
            show(row(tag("read-only" if is_read_only else "may write"), *_finding_tags(held.get(name), findings)))
            if name in held and (is_read_only or is_allowed):  # any other is allowed only when its card asks
                key = state.tie(f"mcp-allow-{link.name}/{name}", is_allowed, partial(session.visitor.mcp.allow, name))
                st.checkbox("Allow", key=key, help="Run to the end may call it without a click.")


def _finding_tags(tool: Tool | None, findings: list[Finding]) -> list[Markup]:
    effects = Counter(each.effect for each in findings if tool and pointer.is_within(each.pointer, tool.pointer))
    return [tag(f"{number} {effect}", effect) for effect, number in effects.items() if effect != "note"]


def _address(session: Session) -> None:
    values = state.screen().values

    def connect(url: str, headers: str) -> None:
        values["not an address"] = ""
        try:
            connecting.connect_to_address(session, url, headers)
        except SchemaLabError as error:
            values["not an address"] = str(error)

    def submit() -> None:
        state.on_click(connect, st.session_state["mcp-url"], st.session_state["mcp-headers"])()

    with st.form("mcp-address", border=False):
        st.text_input("Address of a server", key="mcp-url", placeholder="http://localhost:8000/mcp")
        st.text_area("Its headers", key="mcp-headers", height=68, placeholder="Authorization: Bearer …")
        st.form_submit_button("Connect to the address", on_click=submit)
    if refusal := values.get("not an address"):
        show(notice(refusal, "bad"))
