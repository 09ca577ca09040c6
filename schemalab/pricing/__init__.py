"""What an answer cost, and what a batch may. Nothing here uses the network, and no price is ever made up."""

from schemalab.pricing.cost import Cost, exchange_cost, total_cost
from schemalab.pricing.estimate import Estimate, Planned, estimate
from schemalab.pricing.listed import listed_prices
from schemalab.pricing.money import describe_dollars

__all__ = [
    "Cost",
    "Estimate",
    "Planned",
    "describe_dollars",
    "estimate",
    "exchange_cost",
    "listed_prices",
    "total_cost",
]
