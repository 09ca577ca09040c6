"""Measures what a server enforces, with small requests whose prompt pulls against the constraint."""

from schemalab.probe.cases import FEATURES, label
from schemalab.probe.comparison import Row, grid
from schemalab.probe.estimating import probe_estimate
from schemalab.probe.running import Plan, Probed, failures, plan, run_probe

__all__ = ["FEATURES", "Plan", "Probed", "Row", "failures", "grid", "label", "plan", "probe_estimate", "run_probe"]
