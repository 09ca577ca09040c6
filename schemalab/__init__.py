"""Schema Lab."""
