"""The columns of a release's Parquet datasets, except the last, `metadata`, which is JSON text."""

import polars as pl

_STRING, _INTEGER, _STRING_LIST = pl.String(), pl.Int64(), pl.List(pl.String)

CHUNKS = pl.Schema(
    {
        **dict.fromkeys(("chunk_id", "doc_id", "title", "section", "source", "kind", "text"), _STRING),
        **dict.fromkeys(("char_start", "char_end", "page_start", "page_end"), _INTEGER),
        "text_hash": _STRING,
        "tenant": _STRING,
        "labels": _STRING_LIST,
        "ocr_confidence": pl.Float64(),
        "language": _STRING,
        "table": pl.Struct({"name": _STRING, "columns": _STRING_LIST, "first_row": _INTEGER, "last_row": _INTEGER}),
        "boxes": pl.List(pl.Struct({"page": _INTEGER, "box": pl.List(pl.Float64)})),
    }
)

DOCUMENTS = pl.Schema(
    {
        **dict.fromkeys(("doc_id", "title", "source", "text", "file_hash", "format", "tenant"), _STRING),
        "labels": _STRING_LIST,
        "pages": _INTEGER,
        "removals": pl.List(
            pl.Struct({"rule": _STRING, "text": _STRING, **dict.fromkeys(("page", "offset", "length"), _INTEGER)})
        ),
    }
)
