"""Settings for scans, image files and the images inside documents."""

from functools import cache
from importlib.util import find_spec
from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from docweir.settings.base import Section, validate_endpoint_url

BUILT_IN_ENGINE = "rapidocr"
INSTALL_HINT = "install docweir with the extra `ocr`"

# What is done with a document's images: nothing; a note lists the embedded ones; the embedded ones that contain text
# are recognised; or every image is read, including linked ones.
ImageMode = Literal["ignore", "list", "embedded", "all"]


@cache
def _has_built_in_engine() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime", "cv2")))


class OcrSettings(Section):
    """OCR of scanned pages, pages with a garbled text layer, and image files. It runs locally."""

    enabled: bool | None = None
    """Whether to run OCR. If null, OCR runs if the engine is installed."""

    engine: str = Field(BUILT_IN_ENGINE, pattern=rf"^({BUILT_IN_ENGINE}|[\w.]+:[\w.]+)$")
    """The OCR engine: rapidocr, or your own as module:function."""

    dpi: int = Field(200, ge=72, le=600)
    """The resolution at which PDF pages are rendered for OCR."""

    min_confidence: float = Field(0.9, ge=0, le=1)
    """A page whose mean confidence is below this value is not published, and is added to the review list."""

    memory_mb: PositiveInt | None = None
    """The memory budget for all concurrent OCR tasks. If null, half of the machine's memory."""

    @property
    def is_installed(self) -> bool:
        """Return True if the engine is a plug-in, or the libraries of the built-in engine are installed."""
        return self.engine != BUILT_IN_ENGINE or _has_built_in_engine()

    @property
    def is_active(self) -> bool:
        """Return True if OCR runs under these settings."""
        return self.is_installed if self.enabled is None else self.enabled

    @property
    def activation_hint(self) -> str:
        """Return what the user must do for OCR to run, if it is not active."""
        is_needed = {INSTALL_HINT: not self.is_installed, "set `ocr.enabled: true`": self.enabled is False}
        return f"to turn it on, {' and '.join(filter(is_needed.get, is_needed))}"

    @model_validator(mode="after")
    def _validate_engine_installed(self) -> Self:
        if self.enabled and not self.is_installed:
            raise ValueError(f"ocr.enabled=true, but the OCR engine is not installed: {INSTALL_HINT}")
        return self


class ImageSettings(Section):
    """Images that are embedded in PDF and Office files, or linked from Markdown and HTML."""

    enabled: bool | None = None
    """Insert the text of images at their position. If null, embedded images that appear to contain text are recognised
    where OCR runs. If true, every image is, including linked ones, and `remote` and `caption_url` take effect."""

    min_pixels: PositiveInt = 32
    """An image whose width or height is below this value is treated as decoration and ignored."""

    max_mb: PositiveFloat = 20
    """The maximum size of one image file, whether embedded, linked or fetched."""

    remote: Literal["ignore", "fetch"] = "ignore"
    """Whether to fetch images from http and https URLs. Private and local addresses are never fetched."""

    connections: PositiveInt = 4
    """The number of images that are processed concurrently if `remote` is fetch or `caption_url` is set."""

    caption_url: str | None = None
    """The base URL of an OpenAI-compatible vision endpoint, such as http://localhost:11434/v1. Images are sent to
    it unmasked, except those of files labelled local_only."""

    caption_model: str | None = None
    """The name of the model at that endpoint."""

    caption_prompt: str = "Describe this picture in one or two sentences, in the language of any text in it."
    """The prompt that is sent with each image."""

    caption_key_env: str = "DOCWEIR_CAPTION_KEY"
    """The environment variable that contains the endpoint's API key, if it requires one."""

    @property
    def is_captioning(self) -> bool:
        """Return True if images are sent to `caption_url`, which needs an explicit `enabled: true`."""
        return bool(self.enabled and self.caption_url)

    @field_validator("caption_url")
    @classmethod
    def _validate_caption_url(cls, url: str | None) -> str | None:
        if url is not None:
            validate_endpoint_url(url, "caption_key_env")
        return url

    @model_validator(mode="after")
    def _validate_caption_model(self) -> Self:
        if self.caption_url and not self.caption_model:
            raise ValueError("caption_url requires caption_model")
        return self
