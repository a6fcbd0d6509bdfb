"""A mock OpenAI-compatible embeddings endpoint on loopback, with a bag-of-words model and a few synonyms."""

import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SYNONYMS = {"automobile": "car", "physician": "doctor"}


def compute_mock_vector(text, dimensions):
    """Return a hashed bag-of-words vector, in which synonyms are the same word."""
    vector = [0.001] * dimensions
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(SYNONYMS.get(word, word).encode()) % dimensions] += 1
    return vector


class MockEndpoint(ThreadingHTTPServer):
    """A server that records its requests. Tests set its attributes to inject failures."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.batches = []
        self.authorization_headers = set()
        self.statuses = []  # for the next responses, in order
        self.path = "/v1/embeddings"
        self.api_key_headers = set()
        self.dimensions = 256
        self.transform_items = lambda items: items
        self.before_reply = lambda: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def settings(self):
        """Return the `index` settings that select this server."""
        return {"embeddings": "endpoint", "endpoint": f"http://127.0.0.1:{self.server_port}/v1", "model": "mock"}

    def take_texts(self):
        """Return the texts received since the last call."""
        batches, self.batches = self.batches, []
        return [text for batch in batches for text in batch]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        server.batches.append(texts)
        server.authorization_headers.add(self.headers["Authorization"])
        server.api_key_headers.add(self.headers["api-key"])
        server.before_reply()
        status = server.statuses.pop(0) if server.statuses else 200 if self.path == server.path else 404
        items = [
            {"index": index, "embedding": compute_mock_vector(text, server.dimensions)}
            for index, text in enumerate(texts)
        ]
        reply = (
            {"data": server.transform_items(items[::-1])} if status == 200 else {"error": [texts, dict(self.headers)]}
        )
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass
