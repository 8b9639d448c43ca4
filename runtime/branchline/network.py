"""How every outgoing request travels: through which proxy, and trusting which certificates.

httpx2 would read the proxy variables itself, but it sends loopback requests to the proxy too, and one variable that it
cannot read stops every client from being built. These transports choose for each request instead.
"""

import ipaddress
import os
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeAlias, TypeVar
from urllib.request import getproxies, proxy_bypass

import httpx
import httpx2
from socksio import SOCKSError

_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
_LIMITS = httpx2.Limits(max_connections=1000, max_keepalive_connections=100)
_TRUSTS_NOBODY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_CONNECT_ERRORS = (
    SOCKSError,
    *(httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError),
    *(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError),
)

Pool = TypeVar("Pool", httpx2.HTTPTransport, httpx2.AsyncHTTPTransport)
# Names a variable that outranks the usual proxy variables for this address.
ProxyVariable: TypeAlias = Callable[[httpx2.URL], str | None]


class Unreachable(httpx2.ConnectError):
    """The request never left. The message is for the user, and holds neither its address nor a proxy's password."""


@dataclass(frozen=True)
class Route:
    certificates: ssl.SSLContext
    proxy: httpx2.URL | None
    # Where the user can change the proxy.
    setting: str


def route_to(url: httpx2.URL, variable: str | None = None) -> Route:
    """Raises Unreachable if a setting that this address needs is wrong."""
    setting, address = _proxy_setting(url, variable)
    proxy = _proxy_url(setting, address) if address else None
    encrypted = url.scheme == "https" or (proxy is not None and proxy.scheme == "https")
    certificates = _certificates(*map(os.environ.get, _CERTIFICATE_VARIABLES)) if encrypted else _TRUSTS_NOBODY
    return Route(certificates, proxy, setting)


def _proxy_setting(url: httpx2.URL, variable: str | None) -> tuple[str, str]:
    if _is_loopback(url.host):
        return "", ""
    if variable and os.environ.get(variable):
        return variable, os.environ[variable]
    proxies = getproxies()
    kind = url.scheme if proxies.get(url.scheme) else "all"
    if not proxies.get(kind) or _is_exempt(url, proxies.get("no", "")):
        return "", ""
    names = (name for name in (f"{kind}_proxy", f"{kind}_proxy".upper()) if os.environ.get(name))
    return next(names, "the system's proxy settings"), proxies[kind]


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".removesuffix(".").endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    # Servers print 0.0.0.0 as their address, and connecting to it reaches this computer.
    return address.is_loopback or address.is_unspecified


def _is_exempt(url: httpx2.URL, no_proxy: str) -> bool:
    """urllib knows names and the system's exceptions, but not the other forms that `no_proxy` has."""
    server = url.netloc.decode()
    for entry in map(str.strip, no_proxy.split(",")):
        if entry in ("*", f"{url.scheme}://{url.host}", f"{url.scheme}://{server}"):
            return True
        with suppress(ValueError):
            if ipaddress.ip_address(url.host) in ipaddress.ip_network(entry, strict=False):
                return True
    return bool(proxy_bypass(server))


def _proxy_url(setting: str, address: str) -> httpx2.URL:
    address = address.strip()
    with suppress(httpx2.InvalidURL):
        url = httpx2.URL(address if "://" in address else f"http://{address}")
        # GNOME writes socks://.
        url = url.copy_with(scheme="socks5") if url.scheme == "socks" else url
        if url.scheme in _PROXY_SCHEMES and url.host and "%" not in url.host and 0 <= (url.port or 0) < 2**16:
            return url
    raise Unreachable(
        f"the proxy in {setting} is not an address that can be used: "
        "write it like http://proxy.example:8080 or socks5://127.0.0.1:1080, or remove it"
    )


@lru_cache(maxsize=4)
def _certificates(file: str | None, folder: str | None) -> ssl.SSLContext:
    """The system's, unless a variable names others. httpx2 reads the variables: here they key the cache."""
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        source = f"SSL_CERT_FILE ({file})" if file else f"SSL_CERT_DIR ({folder})" if folder else "the system"
        raise Unreachable(
            f"the certificates of {source} cannot be read ({error.strerror}): set SSL_CERT_FILE to a PEM file"
        ) from None


@contextmanager
def _explaining(route: Route) -> Iterator[None]:
    try:
        yield
    except _CONNECT_ERRORS as error:
        cause = "it does not speak SOCKS5" if isinstance(error, SOCKSError) else str(error) or "timed out"
        if untrusted := _certificate_fault(error):
            cause = (
                f"its certificate is not trusted ({untrusted}). If your company signs it, "
                "add the company's CA to the system's certificates, or name its PEM file in SSL_CERT_FILE"
            )
        elif route.proxy:
            cause = f"the proxy {route.proxy.netloc.decode()}, from {route.setting}, failed: {cause}"
        raise Unreachable(cause) from None


def _certificate_fault(error: BaseException | None) -> str | None:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return str(getattr(error, "verify_message", error)).rstrip(".") if error else None


class _Pools(Generic[Pool]):
    """The open connections of each route."""

    def __init__(self, kind: type[Pool]) -> None:
        self._kind: type[Pool] = kind
        self._open: dict[Route, Pool] = {}
        self._lock = threading.Lock()

    def of(self, route: Route) -> Pool:
        with self._lock:
            if route not in self._open:
                proxy = None
                if route.proxy:
                    trusted = route.certificates if route.proxy.scheme == "https" else None
                    proxy = httpx2.Proxy(route.proxy, ssl_context=trusted)
                self._open[route] = self._kind(verify=route.certificates, proxy=proxy, limits=_LIMITS)
            return self._open[route]

    def take_all(self) -> list[Pool]:
        with self._lock:
            pools, self._open = list(self._open.values()), {}
        return pools


class Transport(httpx2.BaseTransport):
    def __init__(self, proxy_variable: ProxyVariable = lambda url: None) -> None:
        self._proxy_variable = proxy_variable
        self._pools = _Pools(httpx2.HTTPTransport)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        route = route_to(request.url, self._proxy_variable(request.url))
        with _explaining(route):
            return self._pools.of(route).handle_request(request)

    def close(self) -> None:
        for pool in self._pools.take_all():
            pool.close()


class AsyncTransport(httpx2.AsyncBaseTransport):
    def __init__(self, proxy_variable: ProxyVariable = lambda url: None) -> None:
        self._proxy_variable = proxy_variable
        self._pools = _Pools(httpx2.AsyncHTTPTransport)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        route = route_to(request.url, self._proxy_variable(request.url))
        with _explaining(route):
            return await self._pools.of(route).handle_async_request(request)

    async def aclose(self) -> None:
        for pool in self._pools.take_all():
            await pool.aclose()


class _HttpxTransport(httpx.AsyncHTTPTransport):
    def __init__(self, route: Route) -> None:
        trusted = route.certificates if route.proxy and route.proxy.scheme == "https" else None
        proxy = httpx.Proxy(str(route.proxy), ssl_context=trusted) if route.proxy else None
        super().__init__(verify=route.certificates, proxy=proxy)
        self._route = route

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        with _explaining(self._route):
            return await super().handle_async_request(request)


def httpx_client(url: str, headers: dict[str, str]) -> httpx.AsyncClient:
    """For the MCP SDK, which takes only the older httpx, and stays on this server. The caller limits the time."""
    return httpx.AsyncClient(transport=_HttpxTransport(route_to(httpx2.URL(url))), headers=headers, timeout=None)
