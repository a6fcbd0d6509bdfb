"""The HTTP client and its three callers, against mock endpoints and mock proxies on 127.0.0.1."""

import gc
import json
import os
import socket
import threading
import traceback
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from PIL import Image

from docweir.errors import ConfigError, DocweirError
from docweir.images.captions import generate_caption
from docweir.operations.webhook import notify_webhook
from docweir.retrieval.embeddings.endpoint import EmbeddingClient
from docweir.settings.index import IndexSettings
from docweir.settings.ocr import ImageSettings
from docweir.settings.operation import AutomationSettings
from docweir.utils import proxies
from docweir.utils.http_client import HttpClient, HttpError

RESPONSE = {"data": [{"index": 0, "embedding": [1.0]}], "choices": [{"message": {"content": "A weir."}}]}
PASSWORD = "tr0ub4dor"


class HttpHandler(BaseHTTPRequestHandler):
    """Record each request and answer it. As a proxy, it forwards nothing."""

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self)
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()
        self.wfile.write(json.dumps(RESPONSE).encode())

    def log_message(self, *_):
        pass


class SocksHandler(HttpHandler):
    def handle(self):
        self.rfile.read(3)  # version, method count, "no authentication"
        self.wfile.write(b"\x05\x00")
        self.target_port = int.from_bytes(self.rfile.read(10)[-2:])  # CONNECT to an IPv4 address
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        super().handle()


class MalformedSocksHandler(HttpHandler):
    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")


@pytest.fixture(autouse=True)
def _clear_proxy_variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def start_server():
    servers = []

    def start(handler=HttpHandler, statuses=(), retry_after="0"):
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.requests, server.statuses, server.retry_after = [], list(statuses), retry_after
        server.address = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.address}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def remote_endpoint(start_server, monkeypatch):
    """Return a mock endpoint that proxy selection treats as remote, so that no request names another host."""
    monkeypatch.setattr(proxies, "is_loopback", lambda host: False)
    return start_server()


def request_embedding(url, monkeypatch):
    settings = IndexSettings(embeddings="endpoint", endpoint=url, model="mock")
    assert [list(vector) for vector in EmbeddingClient(settings).embed_texts(["text"])] == [[1.0]]


def request_caption(url, monkeypatch):
    assert generate_caption(Image.new("RGB", (8, 8)), ImageSettings(caption_url=url, caption_model="mock")) == "A weir."


def call_webhook(url, monkeypatch):
    monkeypatch.setenv("DOCWEIR_WEBHOOK_URL", url)
    notify_webhook(AutomationSettings(), "failed", "run-1")


def post_once(url, timeout_seconds=20):
    with HttpClient(url, timeout_seconds=timeout_seconds, retries=0) as client:
        return client.post_json({})


for_each_caller = pytest.mark.parametrize("send_request", [request_embedding, request_caption, call_webhook])


@for_each_caller
@pytest.mark.parametrize("scheme", ["http", "socks5", "unsupported"])
def test_loopback_request_bypasses_the_proxy(send_request, scheme, start_server, monkeypatch):
    endpoint, proxy = start_server(), start_server()
    for variable in ("HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(variable, f"{scheme}://{proxy.address}")
    send_request(endpoint.url, monkeypatch)
    assert (len(endpoint.requests), len(proxy.requests)) == (1, 0)


@for_each_caller
def test_remote_request_uses_the_http_proxy_unless_excluded(send_request, remote_endpoint, start_server, monkeypatch):
    proxy = start_server()
    monkeypatch.setenv("HTTP_PROXY", f"http://clerk:{PASSWORD}@{proxy.address}")
    send_request(remote_endpoint.url, monkeypatch)
    (request,) = proxy.requests
    assert request.path.startswith(remote_endpoint.url)
    assert request.headers["Proxy-Authorization"] == f"Basic {b64encode(f'clerk:{PASSWORD}'.encode()).decode()}"
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    send_request(remote_endpoint.url, monkeypatch)
    assert (len(remote_endpoint.requests), len(proxy.requests)) == (1, 1)


@for_each_caller
def test_remote_request_uses_the_socks_proxy(send_request, remote_endpoint, start_server, monkeypatch):
    proxy = start_server(SocksHandler)
    monkeypatch.setenv("all_proxy", f"socks5://{proxy.address}")
    send_request(remote_endpoint.url, monkeypatch)
    assert [request.target_port for request in proxy.requests] == [remote_endpoint.server_port]
    assert remote_endpoint.requests == []


@for_each_caller
def test_transient_statuses_are_retried(send_request, start_server, monkeypatch):
    endpoint = start_server(statuses=[429, 503])
    send_request(endpoint.url, monkeypatch)
    assert len(endpoint.requests) == 3


def test_retries_of_a_rate_limit_outlast_a_minute(start_server, monkeypatch):
    delays = []
    monkeypatch.setattr("time.sleep", delays.append)
    endpoint = start_server(statuses=[429] * 5, retry_after="")
    with HttpClient(endpoint.url, timeout_seconds=20, retries=IndexSettings().retries) as client:
        client.post_json({})
    assert sum(delays[:4]) > 60


@pytest.mark.parametrize("content", ["<think>It is\nwet.</think>\nA weir.", "It is wet.</think>A weir.", "A weir."])
def test_caption_omits_reasoning_and_temperature(start_server, monkeypatch, content):
    monkeypatch.setitem(RESPONSE, "choices", [{"message": {"content": content}}])
    endpoint = start_server()
    settings = ImageSettings(caption_url=f"{endpoint.url}?api-version=2024-10-21", caption_model="vision-model")
    assert generate_caption(Image.new("RGB", (40, 40)), settings) == "A weir."
    (request,) = endpoint.requests
    assert request.path.endswith("/chat/completions?api-version=2024-10-21")
    assert "temperature" not in json.loads(request.body)


def test_no_retry_starts_after_the_retry_window(start_server):
    endpoint = start_server(statuses=[429], retry_after="50")
    client = HttpClient(endpoint.url, timeout_seconds=20, retry_window_seconds=40)
    with client, pytest.raises(HttpError, match="status 429"):
        client.post_json({})
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize("handler", [MalformedSocksHandler, HttpHandler], ids=["malformed reply", "no reply"])
def test_port_that_is_not_socks_raises_an_error(handler, remote_endpoint, start_server, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks5://{start_server(handler).address}")
    with pytest.raises(HttpError, match="cannot be reached through the proxy in all_proxy"):
        post_once(remote_endpoint.url, timeout_seconds=1)
    gc.collect()  # An unclosed socket raises ResourceWarning, which fails the test.


@pytest.mark.parametrize(
    ("proxy_url", "message"),
    [
        ("socks4://clerk:{password}@{proxy}", "HTTP_PROXY is not a valid proxy URL"),
        ("http://clerk:{password}@127.0.0.1:port", "HTTP_PROXY is not a valid proxy URL"),
        ("http://clerk:{password}@127.0.0.1:99999", "HTTP_PROXY is not a valid proxy URL"),
        ("http://clerk:{password}@", "HTTP_PROXY is not a valid proxy URL"),
        ("http://{proxy}/{password}@{proxy}", "HTTP_PROXY is not a valid proxy URL"),
        ("http://clerk:{password}@{proxy}", "in HTTP_PROXY: proxy authentication failed"),
        ("http://clerk:{password}@{closed}", "in HTTP_PROXY: ConnectError"),
    ],
)
def test_proxy_error_names_the_variable_without_credentials(
    proxy_url, message, remote_endpoint, start_server, monkeypatch
):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        addresses = {"proxy": start_server(statuses=[407]).address, "closed": f"127.0.0.1:{closed.getsockname()[1]}"}
        monkeypatch.setenv("HTTP_PROXY", proxy_url.format(password=PASSWORD, **addresses))
        with pytest.raises(DocweirError, match=message) as raised:
            post_once(remote_endpoint.url)
    output = "".join(traceback.format_exception(raised.value))
    assert PASSWORD not in output
    assert "clerk" not in output
    assert remote_endpoint.requests == []


def test_webhook_logs_an_invalid_proxy_or_url_without_its_value(remote_endpoint, monkeypatch, caplog):
    monkeypatch.setenv("all_proxy", f"socks4://clerk:{PASSWORD}@{remote_endpoint.address}")
    call_webhook(f"{remote_endpoint.url}/{PASSWORD}", monkeypatch)
    call_webhook(f"http://127.0.0.1:{PASSWORD}/", monkeypatch)
    assert "DOCWEIR_WEBHOOK_URL failed: all_proxy is not a valid proxy URL" in caplog.messages[0]
    assert "not a valid http:// or https:// URL" in caplog.messages[1]
    assert PASSWORD not in caplog.text


def test_api_key_with_a_line_break_is_rejected(start_server, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", f"{PASSWORD}\nsecond line")
    with pytest.raises(ConfigError, match="MOCK_KEY contains a line break"):
        HttpClient(start_server().url, timeout_seconds=20, api_key_env="MOCK_KEY")


# The tests below pass strings to `select_proxy`, which opens no socket and resolves no name.


@pytest.mark.parametrize(
    ("host", "is_direct"),
    [
        *((host, True) for host in ("LOCALHOST", "localhost.", "models.localhost", "127.8.9.10", "127.1", "0.0.0.0")),
        *((host, True) for host in ("[::1]", "[::]", "[::ffff:127.0.0.1]")),
        *((host, False) for host in ("localhost.invalid", "127.0.0.1.invalid", "192.0.2.1", "[2001:db8::1]")),
    ],
)
def test_only_loopback_hosts_are_direct_by_default(host, is_direct, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "127.0.0.1:3128")
    assert (proxies.select_proxy(httpx.URL(f"http://{host}:8000")) is None) == is_direct


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_direct"),
    [
        ("other.invalid, *", "api.corp.invalid", True),
        ("other.invalid, CORP.invalid", "api.corp.invalid", True),
        (".corp.invalid", "corp.invalid", True),
        ("*.corp.invalid", "api.corp.invalid", True),
        ("corp.invalid", "megacorp.invalid", False),
        ("corp.invalid:443", "corp.invalid", True),
        ("corp.invalid:443", "corp.invalid:8443", False),
        ("192.0.2.0/28", "192.0.2.7", True),
        ("192.0.2.0/28", "192.0.2.70", False),
        ("192.0.2.7:8443", "192.0.2.7:8443", True),
        ("[::1],2001:db8::/32", "[2001:db8::1]", True),
        ("[2001:db8::1]:443", "[2001:db8::1]", True),
        (",.,", "corp.invalid", False),
    ],
)
def test_no_proxy_entries(no_proxy, host, is_direct, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert (proxies.select_proxy(httpx.URL(f"https://{host}")) is None) == is_direct


def test_scheme_variable_takes_precedence_over_all_proxy(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://127.0.0.1:1080")
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:3128")
    assert proxies.select_proxy(httpx.URL("https://corp.invalid")) == ("HTTPS_PROXY", "http://127.0.0.1:3128")
