"""`docweir releases`, `changes`, `rollback`, `verify` and `prune`."""

from collections.abc import Iterable
from typing import Annotated

import typer

from docweir.errors import HeldError
from docweir_cli.options import DEFAULT_DATA, AcceptChecksOption, AcceptOption, DataOption, resolve_data_directory
from docweir_cli.output import print_json


def list_releases(data: DataOption = DEFAULT_DATA) -> None:
    """List the releases that are kept, oldest first."""
    from docweir.storage.releases.store import ReleaseStore

    release_store = ReleaseStore(resolve_data_directory(data).out)
    current = release_store.get_release()
    for release in release_store.list_releases():
        size = f"{release.report['docs_published']:,} documents, {release.report['chunks_total']:,} chunks"
        print(f"{release.id}  {release.manifest.created_at}  {size}{'  (current)' if release == current else ''}")


def list_changes(
    since: Annotated[
        str | None, typer.Option(metavar="RELEASE", help="The release that your store has; omit it if it is empty.")
    ] = None,
    data: DataOption = DEFAULT_DATA,
    with_chunks: Annotated[bool, typer.Option("--with-chunks", help="Add the chunk to each upsert.")] = False,
    with_vectors: Annotated[bool, typer.Option("--with-vectors", help="Add the chunk and its vector.")] = False,
) -> None:
    """Print the upserts and deletes that lead from a release to the current one, as JSON Lines."""
    from docweir.storage.releases.store import ReleaseStore
    from docweir.storage.releases.tombstones import list_changes_since

    directory = resolve_data_directory(data)
    if with_chunks or with_vectors:
        from docweir.operations.changes import iter_feed
        from docweir.settings.load import load_settings

        settings = load_settings(directory.require_last_inputs().config)
        changes: Iterable[object] = iter_feed(directory, settings, since, with_vectors=with_vectors)
    else:
        changes = list_changes_since(ReleaseStore(directory.out), since)
    for change in changes:
        print_json(change)


def roll_back_release(
    release: Annotated[str | None, typer.Argument(help="The one before the current one by default.")] = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Return to an earlier release and pin it. Later runs are held until one is accepted."""
    from docweir.operations.rollback import roll_back
    from docweir.retrieval.mirror import sync_existing_index
    from docweir.settings.load import load_settings

    directory = resolve_data_directory(data)
    print(f"Release {roll_back(directory, release).id} is current. Runs are held until one is accepted.")
    # The config is loaded after the switch, so that an invalid one cannot prevent a rollback.
    sync_existing_index(directory, load_settings(directory.require_last_inputs().config))


def verify_checksums(
    release: Annotated[str | None, typer.Argument(help="The current one by default.")] = None,
    data: DataOption = DEFAULT_DATA,
) -> None:
    """Check a release against the checksums in its manifest."""
    from docweir.operations.rollback import verify_release

    verified = verify_release(resolve_data_directory(data), release)
    print(f"Release {verified.id} is intact: {len(verified.manifest.checksums)} files.")


def prune_data(
    data: DataOption = DEFAULT_DATA, accept: AcceptOption = False, accept_checks: AcceptChecksOption = None
) -> None:
    """Run the pipeline, then erase deleted and excluded files, and newly masked values.

    Older releases and Dagster runs that may contain any of them are removed entirely.
    """
    from docweir.operations.run import RunOptions
    from docweir.storage.releases.store import ReleaseStore
    from docweir_cli.run_output import print_summary, show_progress
    from pipeline_assets.runtime.erasure import erase_deleted_data
    from pipeline_assets.runtime.execution import execute_pipeline_job

    directory, options = resolve_data_directory(data), RunOptions(accept=accept, accept_checks=accept_checks or ())
    with show_progress() as result:
        execute_pipeline_job(directory.require_last_inputs(), directory, options, result)
    if result.status == "held":
        print_summary(result, ReleaseStore(directory.out).get_current(), data, accept=accept)
        names = ", ".join(check.name for check in result.failed_checks if check.is_blocking)
        raise HeldError(f"nothing was erased, because the run is held by {names}. To continue, use --accept.")
    release_count, run_count = erase_deleted_data(directory)
    print(f"No deleted file is left. Older releases erased: {release_count}. Dagster runs: {run_count}.")
