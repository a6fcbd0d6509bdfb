"""Embeddings from an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from docweir.retrieval.backends.base import SearchError, Vector
from docweir.settings.index import IndexSettings
from docweir.utils.http_client import HttpClient, HttpError, append_url_path

_HINTS_BY_STATUS: dict[int | None, str] = {
    **dict.fromkeys((400, 413, 422), "check index.model, and reduce index.batch_size or chunk.max_chars"),
    **dict.fromkeys((401, 403), "set the environment variable {api_key_env} to a valid key"),
    404: "check index.endpoint, which usually ends in /v1, and index.model",
    429: "reduce index.concurrency",
}


class _Embedding(Struct):
    embedding: list[Annotated[float, Meta(gt=-1e38, lt=1e38)]]  # within the range of float32
    index: int = 0  # Gemini omits it if it is 0.


class _EmbeddingsResponse(Struct):
    data: list[_Embedding]


class EmbeddingClient:
    """A client of the embeddings API at `index.endpoint`."""

    def __init__(self, settings: IndexSettings) -> None:
        self.settings = settings
        self._url = append_url_path(settings.endpoint or "", "embeddings")

    def embed_texts(self, texts: Sequence[str]) -> list[Vector]:
        """Return a vector for each text, sending up to `index.concurrency` batches at a time."""
        batch_size = self.settings.batch_size
        batches = [texts[start : start + batch_size] for start in range(0, len(texts), batch_size)]
        client = HttpClient(
            self._url,
            timeout_seconds=self.settings.timeout_seconds,
            retries=self.settings.retries,
            api_key_env=self.settings.api_key_env,
        )
        with client, ThreadPoolExecutor(self.settings.concurrency) as pool:
            return [vector for batch in pool.map(partial(self._embed_batch, client), batches) for vector in batch]

    def _embed_batch(self, client: HttpClient, texts: Sequence[str]) -> list[Vector]:
        try:
            body = client.post_json({"model": self.settings.model, "input": texts})
            items = msgspec.json.decode(body, type=_EmbeddingsResponse).data
        except HttpError as error:
            hint = _HINTS_BY_STATUS.get(error.status_code, "").format(api_key_env=self.settings.api_key_env)
            raise SearchError(f"{self._url} {error}: {hint}" if hint else f"{self._url} {error}") from None
        except msgspec.DecodeError:
            raise SearchError(f"the response from {self._url} does not match the OpenAI embeddings API") from None
        by_index = {item.index: np.array(item.embedding, np.float32) for item in items}
        vectors = [by_index[index] for index in range(len(texts)) if index in by_index and by_index[index].any()]
        if not len(vectors) == len(items) == len(texts):
            raise SearchError(f"{self._url} returned {len(vectors)} valid vectors for {len(texts)} texts")
        return vectors
