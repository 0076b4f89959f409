"""Notes fixed ports and calls beyond loopback, and makes either fail on request."""

import errno
import ipaddress
import os
import socket
from typing import Any, Callable

from . import sites


def is_remote(host: Any) -> bool:
    name = os.fsdecode(host) if host else "localhost"
    try:
        address = ipaddress.ip_address(name.partition("%")[0])
    except ValueError:
        return not ("." + name.lower().rstrip(".")).endswith(".localhost") and name != socket.gethostname()
    address = getattr(address, "ipv4_mapped", None) or address
    return not (address.is_loopback or address.is_unspecified)


def _refuses(host: Any) -> bool:
    if not is_remote(host):
        return False
    sites.reach("dial", host=os.fsdecode(host))
    return bool(sites.request.get("offline"))


def _look_up(resolve: Callable[..., Any]) -> Callable[..., Any]:
    def call(host: Any, *args: Any, **keywords: Any) -> Any:
        if _refuses(host):
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        return resolve(host, *args, **keywords)

    return call


def _internet(sock: socket.socket) -> bool:
    return sock.family in (socket.AF_INET, socket.AF_INET6)


def _send(name: str) -> Callable[..., Any]:
    send = getattr(socket.socket, name)

    def call(sock: socket.socket, *args: Any) -> Any:
        if _internet(sock) and _refuses(args[-1][0]):
            if name == "connect_ex":
                return errno.ENETUNREACH
            raise OSError(errno.ENETUNREACH, os.strerror(errno.ENETUNREACH))
        return send(sock, *args)

    return call


def install() -> None:
    bind = socket.socket.bind

    def bind_unless_busy(sock: socket.socket, address: Any) -> None:
        if _internet(sock) and address[1]:
            sites.reach("listen", port=address[1])
            if address[1] == sites.request.get("busy_port"):
                raise OSError(errno.EADDRINUSE, os.strerror(errno.EADDRINUSE))
        bind(sock, address)

    socket.socket.bind = bind_unless_busy  # type: ignore[method-assign,assignment]
    for name in ("connect", "connect_ex", "sendto"):
        setattr(socket.socket, name, _send(name))
    for name in ("getaddrinfo", "gethostbyname"):
        setattr(socket, name, sites.Function(name, _look_up(getattr(socket, name))))
