"""Settings of the PDF reader."""

from typing import Literal

from docweir.settings.base import Section


class PdfSettings(Section):
    """How PDFs are read."""

    engine: Literal["pdfium", "pypdf"] = "pdfium"
    """The library that extracts text. With pdfium, pypdf is the fallback for pages whose text is missing or garbled."""

    force_ocr: bool = False
    """Discard the text layer, and recognise every page. Set it in `overrides` for files whose text layer is wrong."""

    password_env: str = "DOCWEIR_PDF_PASSWORDS"
    """The environment variable that contains the passwords to try on encrypted files, one per line."""
