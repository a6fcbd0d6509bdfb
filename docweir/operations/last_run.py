"""Access to the results of the latest run, for the operations that inspect them."""

import os

import polars as pl

from docweir.document.published import parse_doc_id
from docweir.document.status import Asset
from docweir.errors import LakeError
from docweir.settings.load import load_settings
from docweir.sources.local import decode_path
from docweir.stages.context import RunContext
from docweir.storage.data_directory import DataDirectory
from docweir.storage.lake.catalog import load_catalog
from docweir.workers.local import LocalPool


def load_last_run(data: DataDirectory) -> RunContext:
    """Return a context with the input directory and the config file of the latest run. It starts no workers."""
    inputs = data.require_last_inputs()
    settings = load_settings(inputs.config)
    return RunContext(inputs, data, settings, LocalPool(settings.workers))


def load_last_files(data: DataDirectory) -> pl.DataFrame:
    """Return every file as of the latest quality report, published or held."""
    if (catalog := load_catalog(data.lake, Asset.QUALITY_REPORT)) is None:
        raise LakeError(f"the quality_report catalog in {data.lake} is missing or damaged: `docweir run` writes it")
    return catalog.files


def match_name(name: str) -> pl.Expr:
    """Select a file in a catalog by its path, masked or not, its hash, its doc_id or one of its chunk ids."""
    return match_published_name(name) | (pl.col("path") == os.fsencode(name))


def match_published_name(name: str) -> pl.Expr:
    """Select a file like `match_name` in a release, which has no unmasked paths."""
    name = decode_path(os.fsencode(name))
    return pl.any_horizontal(pl.col("source", "file_hash") == name) | (pl.col("doc_id") == parse_doc_id(name))
