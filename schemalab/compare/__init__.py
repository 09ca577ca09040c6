"""One task over a grid of models, endpoints and modes, with pass rates."""
