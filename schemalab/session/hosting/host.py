"""What one process keeps for its visitors."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from functools import partial

from schemalab.history.store import Store
from schemalab.session.hosting.budget import Budget
from schemalab.session.hosting.config import HostConfig
from schemalab.session.visitor import Visitor

_MOST_VISITORS = 300


class Host:
    """Visitors' work is in memory only. The counts of their requests are all that reaches the disk."""

    def __init__(self, config: HostConfig, clock: Callable[[], float] = time.time) -> None:
        self.config = config
        self.budget = Budget(config, clock)
        if config.connections or config.mcp_servers:
            self.budget.check_file()
        self._lock = threading.Lock()
        self._visitors: OrderedDict[str, Visitor] = OrderedDict()

    def visitor(self, name: str) -> Visitor:
        with self._lock:
            if name not in self._visitors:
                self._visitors[name] = Visitor(Store.in_memory())
                self._visitors[name].mcp.spend = partial(self.budget.spend, name)
            self._visitors.move_to_end(name)
            if len(self._visitors) > _MOST_VISITORS:
                idle = (each for each, visitor in self._visitors.items() if each != name and not visitor.is_busy)
                del self._visitors[next(idle, next(iter(self._visitors)))]
            return self._visitors[name]
