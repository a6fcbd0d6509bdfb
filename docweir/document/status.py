"""The names of the assets, and the statuses and reasons that they give to files. Releases store these values."""

from enum import StrEnum


class Asset(StrEnum):
    """The Dagster asset keys, in pipeline order. The column `stage` names the asset that gave a file its status."""

    RAW_FILES = "raw_files"
    PAGE_TEXTS = "page_texts"
    OCR_TEXTS = "ocr_texts"
    NORMALIZED_DOCS = "normalized_docs"
    DEDUPED_DOCS = "deduped_docs"
    CHUNKS = "chunks"
    TYPED_TABLES = "typed_tables"
    QUALITY_REPORT = "quality_report"
    RELEASE = "release"
    SEARCH_INDEX = "search_index"


class FileStatus(StrEnum):
    """The outcome for one input file. The column `status` is null while the file is still being processed."""

    PUBLISHED = "published"
    DUPLICATE = "duplicate"
    EMPTY = "empty"
    REVIEW = "review"
    FAILED = "failed"
    SKIPPED = "skipped"
    EXPANDED = "expanded"  # an archive, whose members are files of their own


class SkipReason(StrEnum):
    """Why the scan skips a directory entry. Checks compare these with earlier releases, so the values are fixed."""

    EXCLUDED = "matched by input.exclude"
    NOT_INCLUDED = "not matched by input.include"
    CREDENTIAL_FILE = "a credential file, by its name"
    LOCK_FILE = "a lock file of an office program"
    MACOS_SIDECAR = "a macOS sidecar file"
    HIDDEN_FILE = "a hidden file"
    WINDOWS_SYSTEM_FILE = "a Windows system file"
    IN_HIDDEN_DIRECTORY = "in a hidden or system folder"
    DATA_DIRECTORY = "docweir's own data folder"
    BROKEN_LINK = "a link that leads nowhere"
    EXTERNAL_LINK = "a link that leaves the input folder"
    DIRECTORY_LINK = "a link to a folder, which is read in its own place"
    CROSS_SCOPE_LINK = "a link to a file with another tenant or other labels"
    NOT_REGULAR_FILE = "not a regular file"
    HIDDEN_OBJECT = "hidden in its document, and read.publish_hidden is false"
    DELETED_OBJECT = "in a tracked deletion"
    IN_REJECTED_FILE = "in a file that was rejected in review"
    METADATA_SIDECAR = "a metadata sidecar"
    UNUSED_SIDECAR = "a metadata sidecar that applies to no document"
    UNSUPPORTED_FORMAT = "not a type of document that docweir reads"
