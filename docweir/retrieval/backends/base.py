"""The rows of an index, and the interface that a backend implements. Field names are the table's column names."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from docweir.document.published import parse_doc_id
from docweir.errors import DocweirError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vector: TypeAlias = "NDArray[np.float32]"


class SearchError(DocweirError):
    """An index backend or an embedding model failed."""


class PartitionChecksum(NamedTuple):
    """A summary of a set of rows. Equal summaries mean equal rows."""

    row_count: int = 0
    checksum: int = 0  # the XOR of the rows' checksums


class RowChecksums(NamedTuple):
    """The two checksums that decide whether a row is unchanged, needs new metadata, or must be rewritten."""

    checksum: int  # of the whole row
    content: int  # of everything that determines its terms and its vector


class RowMetadata(NamedTuple):
    """The columns that change when a file is renamed."""

    chunk_id: str
    checksum: int
    chunk: str  # the line of chunks.jsonl


class IndexRow(NamedTuple):
    """One row of the table."""

    chunk_id: str
    checksum: int
    chunk: str
    content: int
    tenant: str | None
    terms: str
    vector: "Vector | None"

    @property
    def doc_id(self) -> str:
        """The id of the row's document."""
        return parse_doc_id(self.chunk_id)


class SearchScope(NamedTuple):
    """The rows that a search may return. A field that is None does not restrict them."""

    tenants: tuple[str, ...] | None = None
    doc_ids: frozenset[str] | None = None  # never empty
    excluded_doc_ids: frozenset[str] = frozenset()

    def includes(self, doc_id: str, tenant: str | None) -> bool:
        """Return True if the chunks of the document `doc_id` are in the scope."""
        return (
            (self.tenants is None or tenant in self.tenants)
            and (self.doc_ids is None or doc_id in self.doc_ids)
            and doc_id not in self.excluded_doc_ids
        )


class ScoredChunk(NamedTuple):
    """A chunk's JSON with its score. A higher score is better."""

    chunk: str
    score: float


class IndexBackend(Protocol):
    """A table of rows keyed by `chunk_id`. Each write must be atomic; a sequence of writes need not be."""

    def compute_partition_checksums(self, prefix_length: int) -> dict[str, PartitionChecksum]:
        """Group the stored rows by the first `prefix_length` characters of their ids, and summarize each group."""

    def read_row_checksums(self, prefix: str) -> dict[str, RowChecksums]:
        """Map each id that starts with `prefix` to its row's checksums."""

    def get_dimensions(self) -> int | None:
        """Return the length of the vectors: 0 if the table has no vector column, and None if there is no table."""

    def create_table(self, dimensions: int) -> None:
        """Create an empty table, replacing any existing one."""

    def upsert_rows(self, rows: Sequence[IndexRow], *, all_new: bool) -> None:
        """Insert or replace rows. `all_new` guarantees that none of the ids exists, so the lookup can be skipped."""

    def update_metadata(self, rows: Sequence[RowMetadata]) -> None:
        """Update the metadata of existing rows, keeping their terms and vectors."""

    def delete_rows(self, chunk_ids: Sequence[str]) -> None:
        """Delete the rows with these ids."""

    def optimize_table(self) -> None:
        """Build or update the search indexes after writes."""

    def get_version(self) -> str | None:
        """Return the digest of the chunks that the table was last verified to contain."""

    def set_version(self, version: str | None) -> None:
        """Record the digest of the verified chunks, or clear it with None."""

    def search_terms(self, terms: str, scope: SearchScope, limit: int) -> list[ScoredChunk]:
        """Return the best rows in `scope` by BM25 with k1 = 1.2. A row's score must not depend on `scope.doc_ids`."""

    def search_vector(self, vector: Vector, scope: SearchScope, limit: int) -> list[ScoredChunk]:
        """Return the nearest rows in `scope`, with the negated cosine distance as the score."""
