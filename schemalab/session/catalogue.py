"""What a session has learnt about its servers: their model lists, how each was left, and what probes measured."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import msgspec

from schemalab.client.connection import SANDBOX, Connection, origin_of
from schemalab.client.models import Listing, fetch_models
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.prices import TokenPrices
from schemalab.doctor.finding import Measurement
from schemalab.errors import SchemaLabError
from schemalab.history.store import Store
from schemalab.pricing import listed_prices
from schemalab.providers import ENDPOINTS, GENERIC, Capabilities, Target
from schemalab.session import evidence
from schemalab.session.access import Access
from schemalab.session.drafts import CUSTOM, ServerDraft
from schemalab.session.hosting.config import ANY_MODEL
from schemalab.session.remembered import Choices, Remembered


class Catalogue:
    """A list is fetched only after `ask`, so that opening the app or a workspace contacts no server."""

    def __init__(self, access: Access, store: Store) -> None:
        self._access = access
        self._store = store
        self.remembered = Remembered(store, access.keyring)
        self._listings: dict[str, Listing] = {}
        self._asked: set[str] = set()
        self._models: dict[str, tuple[str, str]] = {}  # by origin: the chosen and the detected one, as it was left
        self._last_model = ""  # in use at the server before this one

    def listing(self, server: ServerDraft) -> Listing | None:
        return self._listings.get(self.origin(server))

    def connection(self, server: ServerDraft, *, interactive: bool = False) -> Connection:
        """With the prices that its server listed last, in any tab and before any restart."""
        return replace(self._access.connection(server, interactive=interactive), prices=self.prices(server))

    def prices(self, server: ServerDraft) -> dict[str, TokenPrices]:
        try:
            return msgspec.json.decode(
                self._store.note(self._prices_note(server)) or b"{}", type=dict[str, TokenPrices]
            )
        except (SchemaLabError, msgspec.DecodeError):
            return {}

    def _keep_prices(self, server: ServerDraft, listing: Listing) -> None:
        if listing.models and (prices := listed_prices(listing)) != self.prices(server):
            with suppress(SchemaLabError):  # the page already says when the store cannot be written
                self._store.keep_note(self._prices_note(server), msgspec.json.encode(prices))

    def _prices_note(self, server: ServerDraft) -> str:
        """A digest, since a key may stand anywhere in an address."""
        return f"prices {hashlib.sha256(self.origin(server).encode(errors='replace')).hexdigest()[:16]}"

    def ask(self, server: ServerDraft) -> None:
        self._asked = {self.origin(server)} - {""}

    def switch_preset(self, server: ServerDraft, preset: str) -> None:
        """Each preset comes back as it was left."""
        self.keep_place(server)
        left = self.remembered.left(preset)
        self.remembered.choose("")
        self.move(server, preset, left.base_url)
        server.model = left.model or server.model
        if preset == CUSTOM and left.base_url:
            server.rules = left.rules

    def keep_place(self, server: ServerDraft) -> None:
        """Notes how the preset is left. A named connection changes only when the user says so."""
        self.remembered.mask_new_keys()
        if not self.name_of(server):
            self.remembered.keep_left(Choices.of(server, server.model))

    def choices(self, server: ServerDraft) -> Choices:
        return Choices.of(server, self.model(server))

    def name_of(self, server: ServerDraft) -> str:
        """Of the remembered connection in use, or ""."""
        return self.remembered.name_of(self.choices(server))

    def move(self, server: ServerDraft, preset: str, base_url: str) -> None:
        """A model belongs to its server, so it stays behind. One that was typed before any address comes along."""
        left, is_same_preset = self.origin(server), preset == server.preset
        self._models[left] = (server.model, server.detected_model)
        self._last_model = self.model(server) or self._last_model
        server.preset, server.base_url = preset, base_url
        if left or not is_same_preset or not server.model:
            server.model, server.detected_model = self._models.get(self.origin(server), ("", ""))

    def is_due(self, server: ServerDraft) -> bool:
        origin = self.origin(server)
        return origin in self._asked or (origin == SANDBOX and origin not in self._listings)

    def fetch(self, server: ServerDraft) -> None:
        origin = self.origin(server)
        try:
            listing = fetch_models(self._access.connection(server), server.endpoint)
        except SchemaLabError as error:
            listing = Listing(error=str(error))
        if listed := self._access.listed(server):
            listing = replace(listing, models=tuple(model for model in listing.models if listed.offers(model.id)))
        self._listings[origin] = listing
        self._keep_prices(server, listing)
        self._asked.discard(origin)
        if listing.models and origin == self.origin(server):
            default = self._access.default_model(server)
            usual = (server.detected_model, self._last_model, default)
            found = next((model for model in usual if listing.find(model)), listing.first_choice().id)
            with self.following(server):
                server.detected_model = "" if found == default else found

    def choose_model(self, server: ServerDraft, model: str) -> None:
        with self.following(server):
            server.model = model

    @contextmanager
    def following(self, server: ServerDraft) -> Iterator[None]:
        """Around a change of preset or model. An endpoint that was the usual one becomes the new usual one."""
        before = self._usual_endpoint(server)
        yield
        is_left_alone = server.preset == CUSTOM and self._access.facts(server).name == GENERIC
        if server.endpoint == before and not is_left_alone:
            server.endpoint = self._usual_endpoint(server)

    def _usual_endpoint(self, server: ServerDraft) -> Endpoint:
        return self._access.facts(server).usual_endpoint(self.model(server))

    def model(self, server: ServerDraft) -> str:
        return server.model or server.detected_model or self._access.default_model(server)

    def model_ids(self, server: ServerDraft) -> list[str]:
        """From the server where it has answered, else from the documentation. A host may offer fewer."""
        if (listed := self._access.listed(server)) and not listed.offers(ANY_MODEL):
            return listed.named_models
        if listing := self.listing(server):
            return [model.id for model in listing.models]
        return [model for family in self._access.facts(server).families for model in family.models]

    def endpoints(self, server: ServerDraft) -> tuple[Endpoint, ...]:
        """Those to choose from. A custom URL may have any, whoever's rules it follows."""
        return ENDPOINTS if server.preset == CUSTOM else self._access.facts(server).endpoints

    def target(self, server: ServerDraft) -> Target:
        listing, model = self.listing(server), self.model(server)
        listed = listing.find(model) if listing else None
        reported = listed.reported if listed else Capabilities()
        allowance = self._access.allowance(server)
        ceiling = allowance.token_ceiling if allowance else None
        provider, opt_ins = self._access.facts(server).name, self._access.opt_ins(server)
        return Target(provider, model, server.endpoint, reported, ceiling, opt_ins)

    def measured(self, server: ServerDraft) -> tuple[Measurement, ...]:
        return evidence.measured(self._store, self.origin(server), self.model(server))

    def measured_for(self, server: ServerDraft, base_url: str, target: Target) -> tuple[Measurement, ...]:
        """For a pasted request, which the sidebar's measurements describe only if it goes to the same place."""
        is_here = base_url in ("", self.origin(server)) and target.provider == self._access.facts(server).name
        return self.measured(msgspec.structs.replace(server, model=target.model)) if is_here else ()

    def add_measured(self, server: ServerDraft, measurements: Iterable[Measurement]) -> None:
        evidence.add_measured(self._store, self.origin(server), self.model(server), measurements)

    def clear_measured(self, server: ServerDraft) -> None:
        evidence.clear_measured(self._store, self.origin(server), self.model(server))

    def origin(self, server: ServerDraft) -> str:
        try:
            return SANDBOX if server.preset == SANDBOX else origin_of(self._access.base_url(server))
        except SchemaLabError:
            return ""
