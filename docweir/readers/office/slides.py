"""The output that all slide formats share: one page per slide, with its title as a heading and its notes last."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from docweir.document import Page, Reading
from docweir.document.hidden import HIDDEN_SLIDES, HIDDEN_TEXT
from docweir.document.image_markers import IMAGE_MARKER
from docweir.readers.flow import Item, Paragraph, ReaderLog, build_blocks, build_reading, flatten_items
from docweir.readers.office.reading_order import Bounds

NOTES_LABEL = "Notes:"


class Slide(NamedTuple):
    """The content of one slide. A slide that was removed keeps its position, so that later slides keep their number."""

    title: str
    body: list[Item]
    speaker_notes: list[Item]
    is_removed: bool = False


def is_off_slide(bounds: Bounds, slide_bounds: Bounds, is_rotated: bool) -> bool:
    """Return True if a shape with `bounds` lies wholly outside the slide, where neither a show nor a print has it."""
    if slide_bounds.right <= 0 or slide_bounds.bottom <= 0:  # the size of the slide is unknown
        return False
    # A rotation about the centre or a corner moves no point further than the sum of the sides.
    margin = bounds.right - bounds.left + bounds.bottom - bounds.top if is_rotated else 0
    reach = Bounds(bounds.left - margin, bounds.top - margin, bounds.right + margin, bounds.bottom + margin)
    return not reach.has_overlap(slide_bounds)


def remove_items(items: list[Item], log: ReaderLog) -> None:
    """Record the text of `items`, which the slide does not display, as a removal."""
    log.record_removal(HIDDEN_TEXT, IMAGE_MARKER.sub("", flatten_items(items)))


def skip_missing_slide(log: ReaderLog) -> Slide:
    """Add a note about a slide that the file lists but does not contain, and return an empty substitute."""
    log.add_note("the slide is missing from the file")
    return Slide("", [], [], is_removed=True)


def remove_hidden_slide(read_slide: Callable[[], Slide], log: ReaderLog) -> Slide:
    """Record the text of a hidden slide and its speaker notes as one removal. `read_slide` must report to `log`."""
    removal_count, note_count, image_count = len(log.removals), len(log.notes), log.image_count
    image_mode, log.image_mode = log.image_mode, "ignore"
    slide = read_slide()
    log.image_mode, log.image_count = image_mode, image_count
    # Discard the slide's other removals and notes: a release quotes those, which would disclose hidden content.
    removed_paragraphs = [Paragraph(removal.text) for removal in log.removals[removal_count:]]
    del log.removals[removal_count:], log.notes[note_count:]
    content = [Paragraph(slide.title), *slide.body, *slide.speaker_notes, *removed_paragraphs]
    log.record_removal(HIDDEN_SLIDES, flatten_items(content))
    log.add_note("the slide is hidden and was removed")
    return Slide("", [], [], is_removed=True)


def assemble_presentation(slides: list[Slide], log: ReaderLog, metadata_title: str | None = None) -> Reading:
    """Return one page per visible slide. The title is that of the first visible slide, or else `metadata_title`."""
    pages = []
    visible_slides = {number: slide for number, slide in enumerate(slides, 1) if not slide.is_removed}
    for number, slide in visible_slides.items():
        page_blocks = build_blocks([Paragraph(slide.title, level=1), *slide.body, *_format_notes(slide.speaker_notes)])
        pages.append(Page(page_blocks, number, status="text" if page_blocks else "blank"))
    first_title = next((" ".join(slide.title.split()) for slide in visible_slides.values()), "")
    if slides and slides[0].is_removed:  # PowerPoint copies the first slide's title to the metadata
        metadata_title = None
    return replace(build_reading(pages, log, first_title or metadata_title or None), has_slides=True)


def _format_notes(speaker_notes: list[Item]) -> list[Item]:
    """Return `NOTES_LABEL` and the notes, in which the paragraphs between two tables become one."""
    if not flatten_items(speaker_notes):
        return []
    items: list[Item] = []
    for is_text, group in groupby(speaker_notes, lambda item: isinstance(item, Paragraph)):
        group_items = list(group)
        items += [Paragraph(flatten_items(group_items))] if is_text else group_items
    if isinstance(first := items[0], Paragraph):
        return [Paragraph(f"{NOTES_LABEL} {first.text}".strip()), *items[1:]]
    return [Paragraph(NOTES_LABEL), *items]
