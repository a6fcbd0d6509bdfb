"""The HTTP client for endpoints that the user configures: embeddings, captions and the webhook.

Error messages contain no URL, header or response body. A URL can be a secret, and some servers echo the request.
"""

import math
import os
import socket
import ssl
import struct
from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from typing import Any, Self

import httpx
import socksio
import tenacity

from docweir.errors import ConfigError, DocweirError
from docweir.utils.proxies import select_proxy

# Enough for a restart or a brief rate limit, and an endpoint that is down costs under two seconds.
DEFAULT_RETRIES = 2
INITIAL_BACKOFF_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 60
_TRANSIENT_STATUS_CODES = {408, 409, 429, 500, 502, 503, 504}
_backoff_with_jitter = tenacity.wait_random_exponential(INITIAL_BACKOFF_SECONDS, MAX_BACKOFF_SECONDS)
# Quotas are usually per minute. From this delay, which doubles, four retries outlast a minute.
INITIAL_RATE_LIMIT_BACKOFF_SECONDS = 5
_rate_limit_backoff = tenacity.wait_exponential_jitter(
    multiplier=INITIAL_RATE_LIMIT_BACKOFF_SECONDS, max=MAX_BACKOFF_SECONDS
)


class HttpError(DocweirError):
    """A request failed. The message continues a sentence whose subject is the endpoint."""

    def __init__(self, message: str, response: httpx.Response | None = None) -> None:
        super().__init__(message)
        self.status_code = response.status_code if response else None
        self.retry_after = response.headers.get("Retry-After", "") if response else ""


class HttpClient:
    """Post JSON to one URL, from any number of threads. Redirects are not followed."""

    def __init__(
        self,
        url: str,
        *,
        timeout_seconds: float,
        retries: int = DEFAULT_RETRIES,
        retry_window_seconds: float = math.inf,
        api_key_env: str | None = None,
    ) -> None:
        """Raise ConfigError for an invalid URL, proxy or key. No retry starts after `retry_window_seconds`."""
        self._url = _parse_url(url)
        self._timeout_seconds = timeout_seconds
        proxy = select_proxy(self._url)
        self._route = f" through the proxy in {proxy.variable}" if proxy else ""
        self._retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_transient),
            stop=tenacity.stop_after_attempt(retries + 1) | tenacity.stop_before_delay(retry_window_seconds),
            wait=_compute_backoff_seconds,
            reraise=True,
        )
        self._client = httpx.Client(
            headers=_build_headers(api_key_env, is_azure="api-version" in self._url.params),
            timeout=timeout_seconds,
            verify=_load_tls_context(),
            proxy=proxy.url if proxy else None,
            trust_env=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def post_json(self, body: object) -> bytes:
        """Return the body of a 2xx response. Retry transient failures, and raise HttpError for the last failure."""
        return self._retrying.copy()(self._send_request, body)

    def _send_request(self, body: object) -> bytes:
        try:
            response = self._client.post(self._url, json=body, extensions={"trace": self._create_socks_guard()})
        except (httpx.HTTPError, socksio.SOCKSError) as error:  # httpx does not wrap a malformed SOCKS reply
            raise HttpError(f"cannot be reached{self._route}: {type(error).__name__}") from None
        if response.status_code == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            raise HttpError(f"cannot be reached{self._route}: proxy authentication failed with status 407", response)
        if not response.is_success:
            raise HttpError(f"answered with status {response.status_code}{self._route}", response)
        return response.content

    def _create_socks_guard(self) -> Callable[[str, dict[str, Any]], None]:
        """Return a trace callback that gives a SOCKS handshake a timeout, and closes its socket if it fails.

        httpcore does neither, so it would wait forever on a port that is not SOCKS.
        """
        sockets: list[socket.socket] = []

        def guard_handshake(event: str, arguments: dict[str, Any]) -> None:
            if event == "socks.setup_socks5_connection.started":
                sockets.append(arguments["stream"].get_extra_info("socket"))
                timeval = struct.pack("ll", math.ceil(self._timeout_seconds), 0)
                sockets[-1].setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timeval)
            elif event == "socks.setup_socks5_connection.failed":
                sockets.pop().close()

        return guard_handshake


def append_url_path(base_url: str, path: str) -> str:
    """Append `path` to the path of `base_url`, before any query."""
    base, separator, query = base_url.partition("?")
    return f"{base.rstrip('/')}/{path}{separator}{query}"


def _parse_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return parsed
    except (httpx.InvalidURL, ValueError):
        pass
    raise ConfigError("the endpoint's URL is not a valid http:// or https:// URL")


def _build_headers(api_key_env: str | None, is_azure: bool) -> dict[bytes, bytes]:
    api_key = os.environ.get(api_key_env, "").strip() if api_key_env else ""
    if not api_key.isprintable():
        raise ConfigError(f"the API key in {api_key_env} contains a line break or another control character")
    if not api_key:
        return {}
    # Azure's deployments take a key in `api-key`, and only an Entra ID token in `Authorization`.
    is_token = api_key.startswith("eyJ")  # the start of a JSON Web Token
    return (
        {b"api-key": api_key.encode()}
        if is_azure and not is_token
        else {b"Authorization": f"Bearer {api_key}".encode()}
    )


@cache
def _load_tls_context() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise ConfigError(f"cannot load the CA certificates in SSL_CERT_FILE: {error.strerror}") from error


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, HttpError) and (error.status_code is None or error.status_code in _TRANSIENT_STATUS_CODES)


def _compute_backoff_seconds(state: tenacity.RetryCallState) -> float:
    """Return the delay that Retry-After requests, or an exponential one with jitter."""
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, HttpError) and error.retry_after.isdecimal():
        return min(float(error.retry_after), MAX_BACKOFF_SECONDS)
    is_rate_limit = isinstance(error, HttpError) and error.status_code == HTTPStatus.TOO_MANY_REQUESTS
    return _rate_limit_backoff(state) if is_rate_limit else _backoff_with_jitter(state)
