"""Settings for the search index and for retrieval evaluation."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationInfo, field_validator, model_validator

from docweir.settings.base import Section, resolve_config_path, validate_endpoint_url

# Trained for Chinese and English, alone or mixed. It accepts 8,192 tokens, whereas most small multilingual models
# truncate a Chinese chunk, and its licence (Apache 2.0) allows any use.
DEFAULT_MODEL = "jinaai/jina-embeddings-v2-base-zh"


class IndexSettings(Section):
    """The search index, which mirrors the current release. It requires the extra `index`."""

    store: Literal["lancedb", "postgres"] | None = None
    """The database that every run synchronizes. If null, `docweir search` builds a LanceDB index on demand."""

    url_env: str = "DOCWEIR_POSTGRES_URL"
    """The environment variable that contains the PostgreSQL connection string."""

    table: str = Field(default="docweir_chunks", pattern=r"^[a-z_][a-z0-9_]{0,49}$")
    """The PostgreSQL table. docweir creates it, and each data directory needs its own."""

    embeddings: Literal["local", "endpoint"] | None = None
    """Add vector search, with a local ONNX model or an OpenAI-compatible endpoint. Off if null."""

    model: str = DEFAULT_MODEL
    """The model's name at the endpoint, its name on Hugging Face (it is downloaded once), or a ./directory."""

    pooling: Literal["mean", "cls", "last_token"] = "mean"
    """How token vectors are pooled, for a local model that fastembed does not list. See the model card."""

    query_prefix: str = ""
    """The prefix of each query, for a model that requires one, such as "query: " for E5."""

    passage_prefix: str = ""
    """The prefix of each chunk, for a model that requires one, such as "passage: " for E5."""

    endpoint: str | None = None
    """The base URL of the endpoint, such as http://localhost:11434/v1."""

    api_key_env: str = "DOCWEIR_EMBEDDING_KEY"
    """The environment variable that contains the endpoint's API key, if it requires one."""

    batch_size: PositiveInt = 10
    """The number of chunks per request to the endpoint, or per call of the local model. DashScope allows 10."""

    concurrency: PositiveInt = 4
    """The number of concurrent requests to the endpoint."""

    retries: NonNegativeInt = 5
    """The number of retries after a timeout, a rate limit or a server error."""

    timeout_seconds: PositiveFloat = 60
    """The timeout for a request to the endpoint, and for connecting to PostgreSQL."""

    @field_validator("model")
    @classmethod
    def _resolve_model_directory(cls, name: str, info: ValidationInfo) -> str:
        is_directory = info.data.get("embeddings") == "local" and name.startswith((".", "/", "~"))
        return str(resolve_config_path(name, info)) if is_directory else name

    @field_validator("endpoint")
    @classmethod
    def _validate_endpoint(cls, url: str | None) -> str | None:
        if url is None:
            return None
        validate_endpoint_url(url, "api_key_env")
        base, separator, query = url.partition("?")
        return base.rstrip("/").removesuffix("/embeddings") + separator + query

    @model_validator(mode="after")
    def _validate_embeddings(self) -> Self:
        if (self.embeddings == "endpoint") != (self.endpoint is not None):
            raise ValueError("`embeddings: endpoint` and `endpoint` must be set together")
        if self.embeddings is None and self.model != DEFAULT_MODEL:
            raise ValueError(f"model={self.model} requires `embeddings` to be local or endpoint")
        return self


class EvalSettings(Section):
    """Retrieval evaluation with questions whose evidence is known. It requires the extra `index`."""

    questions: str | None = None
    """A JSON Lines file of `question` and `evidence`. If set, the check `recall` runs before publishing."""

    top: PositiveInt = 5
    """The number of chunks that are retrieved per question."""

    budget_chars: PositiveInt | None = None
    """Retrieve this many characters instead of `top` chunks, for a fair comparison of chunk sizes."""

    @field_validator("questions")
    @classmethod
    def _append_content_digest(cls, name: str | None, info: ValidationInfo) -> str | None:
        """Return `path#sha256=...`. Settings are published and evidence may be private, so only its digest is kept."""
        if name is None:
            return None
        from hashlib import sha256

        path = resolve_config_path(name.partition("#sha256=")[0], info)
        try:
            return f"{path}#sha256={sha256(path.read_bytes()).hexdigest()}"
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from error

    @property
    def questions_file(self) -> str | None:
        """Return the path of the questions file, without the digest."""
        return self.questions and self.questions.partition("#sha256=")[0]
