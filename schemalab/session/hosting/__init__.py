"""Shared mode: when it holds, which connections visitors may use, and what they may spend."""

from schemalab.session.hosting.bounds import Allowance
from schemalab.session.hosting.config import HostConfig, Listed, load_config
from schemalab.session.hosting.host import Host
from schemalab.session.hosting.mode import is_shared

__all__ = ["Allowance", "Host", "HostConfig", "Listed", "is_shared", "load_config"]
