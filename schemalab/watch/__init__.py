"""A recording proxy for a running application. docs/watch.md describes it.

`relay` passes bytes on, in a process of its own, so that no diagnosis or page can stall a stream. It hands a `Capture`
of each request to the `Watcher`, which makes an Exchange of it, masks it, judges it and records it.
"""
