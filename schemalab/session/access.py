"""From the sidebar's choices to a Connection."""

import contextlib
import os
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from schemalab import providers, sandbox
from schemalab.client.connection import (
    SANDBOX,
    Connection,
    normalise_base_url,
    parse_headers,
    preset_url,
    sandbox_connection,
)
from schemalab.client.job import Client
from schemalab.client.secrets import Keyring
from schemalab.errors import SchemaLabError
from schemalab.providers.recognise import opt_ins
from schemalab.session.drafts import CUSTOM, ServerDraft
from schemalab.session.hosting import Allowance, Host, Listed
from schemalab.session.typed_keys import Slot, TypedKeys


@dataclass
class Access:
    """`host` is set in shared mode, where only its listed connections exist."""

    host: Host | None = None
    visitor: str = ""
    typed: TypedKeys = field(default_factory=TypedKeys)
    keyring: Keyring = field(default_factory=Keyring)
    fault: str = ""

    def presets(self) -> dict[str, str]:
        """Preset -> label."""
        if self.host:
            return {SANDBOX: "Sandbox"} | {listed.name: listed.name for listed in self.host.config.connections}
        known = {facts.name: facts.label for facts in providers.everyone() if facts.base_url or facts.url_example}
        return {SANDBOX: "Sandbox", **known, CUSTOM: "Custom URL"}

    def ready(self) -> list[str]:
        """The presets that have their key and their address at hand. A host's environment is not for visitors."""
        with_key = (facts.name for facts in providers.everyone() if os.environ.get(facts.key_env))
        return [preset for preset in with_key if self.environment_key(ServerDraft(preset=preset))]

    def listed(self, server: ServerDraft) -> Listed | None:
        connections = self.host.config.connections if self.host else ()
        return next((listed for listed in connections if listed.name == server.preset), None)

    def facts(self, server: ServerDraft) -> providers.Provider:
        if listed := self.listed(server):
            return providers.load(listed.provider)
        rules = {SANDBOX: providers.DEFAULT, CUSTOM: server.rules}
        return providers.load(rules.get(server.preset, server.preset))

    def default_model(self, server: ServerDraft) -> str:
        listed = self.listed(server)
        return next(iter(listed.named_models if listed else ()), "") or self.facts(server).default_model

    def base_url(self, server: ServerDraft) -> str:
        if listed := self.listed(server):
            return listed.connect().base_url
        if not (url := server.base_url.strip() or self.own_url(server)):
            raise SchemaLabError("Give the server's base URL in the sidebar.")
        return normalise_base_url(url)

    def own_url(self, server: ServerDraft) -> str:
        """The preset's address. A host's environment is not its visitors' to see."""
        with contextlib.suppress(SchemaLabError):  # the variable holds no URL, so the sidebar asks for one
            return "" if server.preset == CUSTOM or self.host else preset_url(self.facts(server))
        return ""

    def slot(self, server: ServerDraft) -> Slot:
        """Names the place that a typed key belongs to. Another address starts with no key."""
        try:
            parts = urlsplit(self.base_url(server))
        except SchemaLabError:
            return Slot(server.preset)
        return Slot(server.preset, f"{parts.scheme}://{parts.netloc}")

    def environment_key(self, server: ServerDraft) -> str:
        """The preset's variable, if it is set and the address is the preset's own."""
        if self.host or server.preset in (SANDBOX, CUSTOM):
            return ""
        facts = self.facts(server)
        with contextlib.suppress(SchemaLabError):
            if self.base_url(server) == self.own_url(server) and os.environ.get(facts.key_env):
                return facts.key_env
        return ""

    def connection(self, server: ServerDraft, *, interactive: bool = False) -> Connection:
        self.remember_keys()
        return replace(self._connection(server, interactive), keyring=self.keyring)

    def _connection(self, server: ServerDraft, interactive: bool) -> Connection:
        if server.preset not in self.presets():
            raise SchemaLabError("That connection is not offered here.")
        if server.preset == SANDBOX:
            headers = {sandbox.FAULT_HEADER: self.fault} if self.fault else {}
            return sandbox_connection(
                sandbox.ensure_running(), headers | ({sandbox.PACE_HEADER: "1"} if interactive else {})
            )
        slot = self.slot(server)
        key = self.typed.keys.get(slot, "")
        if listed := self.listed(server):
            return listed.connect(key)
        if not key and (variable := self.environment_key(server)):
            key = os.environ[variable]
        url = self.base_url(server)
        name = urlsplit(url).netloc if server.preset == CUSTOM else self.facts(server).label
        extra = parse_headers(self.typed.headers.get(slot, ""))
        return Connection(name, self.facts(server).name, url, key, extra, silence_seconds=server.silence_seconds)

    def opt_ins(self, server: ServerDraft) -> tuple[tuple[str, str], ...]:
        return opt_ins(server.base_url, parse_headers(self.typed.headers.get(self.slot(server), "")))

    def client(self, server: ServerDraft) -> Client:
        return Client(self.connection(server), self.allowance(server))

    def allowance(self, server: ServerDraft) -> Allowance | None:
        listed = self.listed(server)
        return Allowance(listed, self.host.budget, self.visitor) if self.host and listed else None

    def remember_keys(self) -> None:
        """Tell the keyring of every key at hand, so that one pasted into a draft is not saved with it."""
        variables = [] if self.host else [facts.key_env for facts in providers.everyone()]
        self.keyring.add([*self.typed.secrets(), *(os.environ.get(variable, "") for variable in variables)])
