"""`docweir trace`, `show` and `sql`."""

import json
import re
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from docweir.errors import ConfigError
from docweir_cli.options import DEFAULT_DATA, DataOption, JsonOption, resolve_data_directory, resolve_input_name
from docweir_cli.output import escape_controls, format_citation

if TYPE_CHECKING:
    from docweir.stages.context import RunContext
    from docweir.stages.per_file import FileRow

MAX_PRINTED_ROWS = 100
MAX_TRACED_FILES = 20
_CHUNK_ID = re.compile(r"\w+#c\d+")  # 01a8e73529e16062#c0001


def trace_file(
    name: Annotated[str | None, typer.Argument(metavar="PATH|DOC_ID|CHUNK_ID", help="Optional with --find.")] = None,
    data: DataOption = DEFAULT_DATA,
    find: Annotated[str | None, typer.Option(metavar="TEXT", help="Report where this phrase was lost.")] = None,
) -> None:
    """Show what each stage did with a file, and the file's earlier versions."""
    from docweir.operations.last_run import load_last_run
    from docweir.operations.lineage import describe_lineage
    from docweir.operations.trace import find_file, list_versions

    if name is None and find is None:
        raise ConfigError("give a file, or a phrase with --find, or both")
    context = load_last_run(resolve_data_directory(data))
    if name is None:
        _trace_phrase_in_all_files(find or "", context)
        return
    source, row = find_file(context, resolve_input_name(name, context.data))
    typer.secho(escape_controls(f"{source}: {row['status'] if row else 'no longer in the input'}"), bold=True)
    for stage, summary in describe_lineage(row).items() if row else ():
        print(escape_controls(f"  {stage:<17}{summary}"))
    for version in list_versions(context, source):
        doc_id = f" as {version.doc_id}" if version.doc_id else ""
        replaces = f", replaces {version.replaces}" if version.replaces else ""
        print(f"  from release {version.release}: {version.status}{doc_id}{replaces}")
    if find is not None and row:
        _print_phrase_trace(find, row, context)


def _trace_phrase_in_all_files(phrase: str, context: "RunContext") -> None:
    from docweir.operations.phrase_trace import find_files_with_phrase

    rows = list(islice(find_files_with_phrase(phrase, context), MAX_TRACED_FILES + 1))
    for row in sorted(rows[:MAX_TRACED_FILES], key=itemgetter("source")):
        typer.secho(escape_controls(f"{row['source']}: {row['status']}"), bold=True)
        _print_phrase_trace(phrase, row, context)
    if not rows:
        print("No text that was read has the phrase. Name the file that should have it, to see why.")
    elif rows[MAX_TRACED_FILES:]:
        print("More files have the phrase. Name one, or give a longer phrase.")


def _print_phrase_trace(phrase: str, row: "FileRow", context: "RunContext") -> None:
    from docweir.operations.phrase_trace import trace_phrase

    stage, is_lost, explanation = trace_phrase(phrase, row, context)
    outcome = f"Lost at {stage}" if is_lost else "Not lost"
    typer.secho(escape_controls(f"{outcome}: {explanation}"), fg="red" if is_lost else "green")


def show_chunk(
    name: Annotated[str, typer.Argument(metavar="CHUNK_ID|PATH")],
    data: DataOption = DEFAULT_DATA,
    page: Annotated[int | None, typer.Option(min=1, metavar="N", help="Render this page of the file.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the images; DATA/pictures by default.")] = None,
) -> None:
    """Show a chunk in the text around it, and render its pages with the passage highlighted."""
    from docweir.document import Box
    from docweir.operations.last_run import load_last_run
    from docweir.operations.show import load_passage, save_page_images

    context = load_last_run(resolve_data_directory(data))
    boxes_by_page: dict[int, list[Box]]
    if page:
        boxes_by_page = {page: []}
    elif _CHUNK_ID.fullmatch(name):
        passage = load_passage(context.release_store.get_release(), name)
        typer.secho(escape_controls(f"{format_citation(passage.chunk)}\n"), bold=True)
        typer.secho(escape_controls(passage.before), dim=True, nl=False)
        typer.secho(escape_controls(f"⟦{passage.chunk.text}⟧"), fg="yellow", nl=False)
        typer.secho(escape_controls(passage.after), dim=True)
        boxes_by_page = passage.boxes_by_page
    else:
        raise ConfigError("give a chunk_id, such as 01a8e73529e16062#c0001, or a file with --page N")
    name = resolve_input_name(name, context.data)
    for file in save_page_images(context, name, boxes_by_page, out or context.data.page_images):
        print(f"Page image, not masked: {file}")


def run_query(
    query: Annotated[str | None, typer.Argument(help="If it is omitted, the views are listed.")] = None,
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Query the release and the lake with DuckDB. Views: chunks, documents, files, tables.*, lake.*, ledgers.*."""
    from docweir.operations.sql import execute_query, list_views

    directory = resolve_data_directory(data)
    if query is None:
        print(escape_controls("\n".join(sorted(view.identifier for view in list_views(directory)))))
        return
    with execute_query(directory, query) as result:
        if result is not None and as_json:
            rows = [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]
            print(json.dumps(rows, ensure_ascii=False, default=str))
        elif result is not None:
            result.show(max_rows=MAX_PRINTED_ROWS)
