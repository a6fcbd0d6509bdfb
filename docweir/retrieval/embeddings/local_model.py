"""Embeddings from a local ONNX model, through fastembed."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from docweir.retrieval.backends.base import SearchError, Vector
from docweir.settings.index import IndexSettings


def embed_locally(settings: IndexSettings, texts: Sequence[str]) -> list[Vector]:
    """Return a vector for each text. The model is loaded on first use, and downloaded if necessary."""
    try:
        model = _load_model(settings.model, settings.pooling)
    except Exception as error:  # the hub client, the tokenizer and onnxruntime each have their own exception types
        raise SearchError(
            f"cannot load index.model={settings.model} (it must be a Hugging Face model or, for offline use, "
            f"a ./directory): {error}"
        ) from error
    return [vector.astype("float32") for vector in model.embed(texts, batch_size=settings.batch_size)]


@cache
def _load_model(name: str, pooling: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # both are read at import
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from huggingface_hub.constants import HF_HUB_CACHE

    # fastembed's default is the temporary directory, where a download does not persist.
    cache_directory = os.environ.get("FASTEMBED_CACHE_PATH", HF_HUB_CACHE)
    if name.lower() in (model["model"].lower() for model in TextEmbedding.list_supported_models()):
        return TextEmbedding(name, cache_directory)

    directory = Path(name) if Path(name).is_absolute() else None
    if directory and not directory.is_dir():
        raise FileNotFoundError("no such directory")
    model_file = "model.onnx" if directory and (directory / "model.onnx").exists() else "onnx/model.onnx"
    alias = f"{name} ({pooling})"
    # `dim` is only descriptive in fastembed. docweir takes the dimensions from the vectors.
    TextEmbedding.add_custom_model(
        alias,
        PoolingType[pooling.upper()],
        normalization=True,
        sources=ModelSource(hf=name),
        dim=1,
        model_file=model_file,
    )
    return TextEmbedding(alias, cache_directory, specific_model_path=directory and str(directory))
