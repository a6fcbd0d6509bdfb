"""The assets that scan the input directory and extract each file's text."""

import dagster as dg

from docweir.document.status import Asset
from docweir.stages.ocr_texts.stage import build_ocr_texts
from docweir.stages.page_texts.stage import build_page_texts
from docweir.stages.raw_files.stage import build_raw_files
from docweir_resources import RunResource
from pipeline_assets.assets.options import get_asset_options
from pipeline_assets.metadata import AssetEvents, to_asset_events


@dg.asset(output_required=False, **get_asset_options(Asset.RAW_FILES))
def raw_files(docweir_run: RunResource) -> AssetEvents:
    """Every input file, archive member and attachment, with its SHA-256 and its reader, or why it is not read."""
    yield from to_asset_events(
        build_raw_files(docweir_run.context),
        source="The path relative to the input directory, masked.",
        parent="The archive, mail or document that contains the file; null for an input file.",
        file_hash="The SHA-256 of the file.",
        doc_id="Derived from the file's bytes, tenant and labels.",
        size="The size in bytes.",
        format="Detected from the content, and then from the extension.",
        reader="The reader that parses the file.",
        tenant="From the `access` settings.",
        labels="From the `access` settings.",
        status="Null while the file is still being processed.",
        reason="Why the file has that status.",
    )


@dg.asset(deps=[raw_files], **get_asset_options(Asset.PAGE_TEXTS))
def page_texts(docweir_run: RunResource) -> AssetEvents:
    """Each page as its reader returns it: Markdown blocks with their boxes, neither cleaned nor masked."""
    yield from to_asset_events(
        build_page_texts(docweir_run.context),
        pages="The number of pages or slides; 0 in formats that have none.",
        text_layer="text, scanned, mixed or encrypted.",
        ocr_pages="The pages that are scanned, or whose text layer is garbled.",
        little_text_pages="The pages with less than a line or two of text.",
        encoding="The encoding of a text file, as detected or set.",
        encoding_issue="Why the encoding is uncertain, with the line number.",
        replacement_chars="The number of characters that could not be decoded.",
        has_images="Whether the file embeds an image that may contain text.",
    )


@dg.asset(deps=[page_texts], **get_asset_options(Asset.OCR_TEXTS))
def ocr_texts(docweir_run: RunResource) -> AssetEvents:
    """The lines that OCR found on each scanned page and image, with their boxes and confidences. Not masked."""
    yield from to_asset_events(
        build_ocr_texts(docweir_run.context),
        recognised_pages="The number of pages that went through OCR.",
        lowest_confidence="The lowest confidence among those pages.",
        pictures="The number of images in the document that were tested for text.",
    )
