"""Opening a server's port."""

import errno
import socket

from nncore.errors import NightcastError


def listen(port: int, option: str, host: str = "127.0.0.1") -> socket.socket:
    """`option` is how the user chooses another port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise NightcastError(f"Port {port} is in use. Choose another with {option}.") from None
        raise NightcastError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this; without it each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
