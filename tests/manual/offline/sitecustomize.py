"""Every Python that the manual starts loads this, so that the addresses on a page lead to the test's own servers."""

import json
import os
import socket
import sys

PORTS = json.loads(os.environ["MANUAL_PORTS"])
FIRST_FREE_PORT = 32768  # from here on, the system hands them out: such a server was started by the example itself
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def _stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        host = os.fsdecode(arguments[0] or "localhost")
        if host not in LOOPBACK:
            raise OSError(f"the manual's examples may not reach {host}")
    elif event == "socket.bind" and isinstance(arguments[1], tuple) and arguments[1][1]:
        raise OSError("the manual's examples may not listen on a fixed port")


def _rerouted(connect):
    def reroute(self, address):
        if isinstance(address, tuple):
            host, port, *rest = address
            if host not in LOOPBACK or (port < FIRST_FREE_PORT and self.family != socket.AF_INET):
                raise ConnectionRefusedError(f"the manual's examples may not reach {host}")
            address = (host, port if port >= FIRST_FREE_PORT else PORTS.get(str(port), PORTS["other"]), *rest)
        return connect(self, address)

    return reroute


sys.addaudithook(_stay_on_loopback)
socket.socket.connect = _rerouted(socket.socket.connect)
socket.socket.connect_ex = _rerouted(socket.socket.connect_ex)
