"""`docweir search` and `docweir eval`."""

import re
import sys
import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from docweir.errors import ConfigError
from docweir_cli.options import DEFAULT_DATA, DataOption, JsonOption, resolve_data_directory
from docweir_cli.output import escape_controls, format_citation, print_json

if TYPE_CHECKING:
    from docweir.retrieval.evaluation.scores import Evaluation
    from docweir.retrieval.hits import Hit

CONFIGURED_VARIANT = "as configured"
MAX_PRINTED_MISSES = 3  # of each cause
MAX_PRINTED_SOURCES = 3
MAX_QUOTE_CHARS = 100
_ASSIGNMENT = re.compile(r"(^|,)\s*(\w+)\s*=")  # `max_chars=` and `,overlap=` in `max_chars=400,overlap=50`
_Values = list[str] | None


def search_chunks(
    query: Annotated[str, typer.Argument(help="Words or a question, in any language. It has no syntax.")],
    data: DataOption = DEFAULT_DATA,
    tenant: Annotated[str | None, typer.Option(metavar="T", help="Whose documents, if there are tenants.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many chunks.")] = 10,
    path: Annotated[_Values, typer.Option(metavar="PATTERN", help="Only files with this path. Repeatable.")] = None,
    label: Annotated[_Values, typer.Option(metavar="L", help="Only files with this label. Repeatable.")] = None,
    format: Annotated[_Values, typer.Option(metavar="F", help="Only files of this format. Repeatable.")] = None,
    metadata: Annotated[_Values, typer.Option(metavar="KEY=VALUE", help="Only files with this. Repeatable.")] = None,
    allow_label: Annotated[
        _Values, typer.Option(metavar="L", help="Include this restricted label. Repeatable.")
    ] = None,
    context: Annotated[str, typer.Option(metavar="N|section", help="Add N chunks on each side, or the section.")] = "0",
    as_json: JsonOption = False,
) -> None:
    """Search the current release. The index is built or updated first if necessary."""
    from docweir.operations.search import SearchRequest, search_release
    from docweir.retrieval.filters import parse_filters
    from docweir.settings.load import load_settings

    directory = resolve_data_directory(data)
    settings = load_settings(directory.require_last_inputs().config)
    on_sync = partial(print, "Updating the search index", file=sys.stderr)
    filters = parse_filters({"path": path, "label": label, "format": format, "metadata": _parse_pairs(metadata)})
    context_size: Any = int(context) if context.isdecimal() else context
    request = SearchRequest(query, limit, tenant, filters, allow_label or (), context_size)
    hits = search_release(directory, settings, request, on_sync)
    if as_json:
        print_json(hits)
    elif not hits:
        print("Nothing was found.")
    else:
        for rank, hit in enumerate(hits, 1):
            _print_hit(rank, hit)


def evaluate_retrieval(
    questions: Annotated[Path, typer.Argument(help="JSON Lines of `question` and `evidence`: passages or pages.")],
    data: DataOption = DEFAULT_DATA,
    chunk: Annotated[
        list[str] | None,
        typer.Option(metavar="SETTINGS", help="Also try these, such as max_chars=400,overlap=50. Repeatable."),
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Chunks to retrieve; eval.top.")] = None,
    budget: Annotated[int | None, typer.Option(min=1, metavar="CHARS", help="Characters, instead of --top.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure recall and MRR, and explain each miss. It searches the latest run, published or held."""
    from msgspec.structs import asdict

    from docweir.operations.evaluate import compare_settings
    from docweir.retrieval.evaluation.questions import load_questions
    from docweir.stages.pipeline import load_validated_settings

    if top and budget:
        raise ConfigError("give --top or --budget, not both")
    directory, question_list = resolve_data_directory(data), load_questions(questions)
    config_file = directory.require_last_inputs().config
    common = {"eval": {"budget_chars": budget} | ({"top": top} if top else {})} if top or budget else {}
    overrides = {CONFIGURED_VARIANT: common} | {
        text: common | {"chunk": _parse_chunk_option(text)} for text in chunk or ()
    }
    variants = {name: load_validated_settings(config_file, values) for name, values in overrides.items()}
    results = compare_settings(
        directory, variants, question_list, partial(print, "Waiting for a run to finish", file=sys.stderr)
    )
    if as_json:
        print_json([{"settings": name, **asdict(result)} for name, result in results.items()])
        return
    settings = variants[CONFIGURED_VARIANT].eval
    amount = f"{settings.budget_chars:,} characters" if settings.budget_chars else f"{settings.top} chunks"
    print(f"{len(question_list):,} questions, {amount} each\n")
    _print_table(results)
    _print_misses(results[CONFIGURED_VARIANT])


def _parse_pairs(pairs: _Values) -> dict[str, list[str]]:
    values_by_key: dict[str, list[str]] = {}
    for pair in pairs or ():
        key, separator, value = pair.partition("=")
        if not (key and separator):
            raise ConfigError(f"--metadata {pair!r} must look like author=Ada")
        values_by_key.setdefault(key, []).append(value)
    return values_by_key


def _parse_chunk_option(text: str) -> dict[str, Any]:
    import yaml

    try:
        values = yaml.safe_load("{" + _ASSIGNMENT.sub(r"\1 \2: ", text.strip("{} ")) + "}")
    except yaml.YAMLError as error:
        raise ConfigError(f"--chunk {text!r} must look like max_chars=400,overlap=50") from error
    return {str(name).removeprefix("chunk."): value for name, value in values.items()}


def _print_hit(rank: int, hit: "Hit") -> None:
    typer.secho(_to_one_line(f"{rank}. {format_citation(hit)}"), bold=True)
    print(textwrap.indent(escape_controls((hit.context or hit).text), "   "))
    copies = f"; also in {', '.join(hit.also_in[:MAX_PRINTED_SOURCES])}" if hit.also_in else ""
    if omitted_sources := hit.also_in[MAX_PRINTED_SOURCES:]:
        copies += f" and {len(omitted_sources)} more"
    typer.secho(f"   [{_to_one_line(hit.chunk_id + copies)}]\n", dim=True)


def _print_table(results: dict[str, "Evaluation"]) -> None:
    """Print a row for each variant, and a warning for each variant under which files could not be chunked."""
    rows: list[Sequence[str]] = [
        ["settings", "recall", "MRR", "chunks", "chars read", *results[CONFIGURED_VARIANT].causes]
    ]
    for name, result in results.items():
        counts = (f"{count:,}" for count in (result.chunks, round(result.chars_read), *result.causes.values()))
        rows.append([_to_one_line(name), f"{result.recall:.3f}", f"{result.mrr:.3f}", *counts])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    for name, result in results.items():
        if example := next(iter(result.unchunked.items()), None):
            warning = f"{name}: {len(result.unchunked):,} files could not be chunked, such as {': '.join(example)}"
            typer.secho(_to_one_line(warning), fg="yellow")


def _print_misses(result: "Evaluation") -> None:
    for cause, count in result.causes.items():
        if count:
            typer.secho(f"\n{cause}: {count:,}{' (--json lists all)' if count > MAX_PRINTED_MISSES else ''}", bold=True)
        for miss in [miss for miss in result.misses if miss.cause == cause][:MAX_PRINTED_MISSES]:
            details = "".join(f" [{detail}]" for detail in (miss.source, miss.rule) if detail)
            print(f"  {_truncate_quote(miss.question)}\n    {_truncate_quote(miss.passage)}{_to_one_line(details)}")


def _truncate_quote(text: str) -> str:
    return _to_one_line(text[:MAX_QUOTE_CHARS]) + ("…" if len(text) > MAX_QUOTE_CHARS else "")


def _to_one_line(text: str) -> str:
    return escape_controls(text).replace("\n", " ")
