"""What one process keeps for its visitors."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable

from schemalab.history.store import Store
from schemalab.session.hosting.budget import Budget
from schemalab.session.hosting.config import HostConfig

_MOST_VISITORS = 300


class Host:
    """Visitors' work is in memory only. The counts of their requests are all that reaches the disk."""

    def __init__(self, config: HostConfig, clock: Callable[[], float] = time.time) -> None:
        self.config = config
        self.budget = Budget(config, clock)
        if config.connections:
            self.budget.check_file()
        self._lock = threading.Lock()
        self._stores: OrderedDict[str, Store] = OrderedDict()

    def store(self, visitor: str) -> Store:
        with self._lock:
            if visitor not in self._stores:
                self._stores[visitor] = Store.in_memory()
            self._stores.move_to_end(visitor)
            if len(self._stores) > _MOST_VISITORS:
                self._stores.popitem(last=False)
            return self._stores[visitor]
