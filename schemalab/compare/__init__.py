"""Cases over a grid of models, endpoints and modes, with pass rates. A suite is a saved comparison."""
