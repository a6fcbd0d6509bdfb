"""The layout passes that need every page of a document, in their order."""

from msgspec.structs import replace

from docweir.document import Reading, Style
from docweir.layout.body_style import detect_body_style
from docweir.layout.continuation import join_continued_blocks
from docweir.layout.headers_footers import remove_headers_and_footers
from docweir.layout.headings import detect_headings
from docweir.layout.links import insert_links
from docweir.layout.sections import build_hierarchy
from docweir.layout.slides import is_deck, split_slide_titles
from docweir.layout.struck_text import join_wrapped_strikethrough
from docweir.layout.titles import extract_title
from docweir.settings.model import Settings


def apply_document_layout(reading: Reading, settings: Settings) -> Reading:
    """Remove headers and footers, detect headings and the title, and join blocks across page and column breaks."""
    if not any(page.size for page in reading.pages):
        return reading
    body_style = detect_body_style(reading.pages)
    apply_layout = _apply_deck_layout if is_deck(reading.pages) else _apply_continuous_layout
    reading = apply_layout(reading, body_style, settings)
    return replace(reading, pages=[insert_links(join_wrapped_strikethrough(page)) for page in reading.pages])


def _apply_continuous_layout(reading: Reading, body_style: Style, settings: Settings) -> Reading:
    pages, margin_removals = remove_headers_and_footers(reading.pages, body_style, settings.clean)
    pages = detect_headings(pages, body_style)
    title = extract_title(pages, reading.title, body_style)
    pages, table_removals = join_continued_blocks(build_hierarchy(pages, title), body_style)
    return replace(reading, pages=pages, title=title, removals=[*reading.removals, *margin_removals, *table_removals])


def _apply_deck_layout(reading: Reading, body_style: Style, settings: Settings) -> Reading:
    """Start each slide with its title, which is its only heading. Nothing is joined across slides."""
    titles, bodies = split_slide_titles(reading.pages)
    bodies, margin_removals = remove_headers_and_footers(bodies, body_style, settings.clean)
    pages, removals = [], [*reading.removals, *margin_removals]
    for title, body in zip(titles, bodies, strict=True):
        (page,), table_removals = join_continued_blocks([body], body_style)
        pages.append(replace(page, blocks=[title, *page.blocks]) if title else page)
        removals += table_removals
    first_title = (
        titles[0].text.removeprefix("# ") if titles[0] else extract_title(pages[:1], reading.title, body_style)
    )
    return replace(reading, pages=pages, title=first_title, removals=removals, has_slides=True)
