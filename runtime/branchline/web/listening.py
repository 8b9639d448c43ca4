"""The address that a server listens on."""

import socket
from ipaddress import ip_address

from branchline.errors import Refused


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise Refused(f"cannot listen on {host}:{port}: {error.strerror}. Give another --port or --host") from None


def is_loopback(address: str) -> bool:
    try:
        parsed = ip_address(address)
    except ValueError:
        return address == "localhost"
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback
