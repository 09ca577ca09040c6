"""Talking to a server: the connection, one request, a batch of them, and the model list."""
