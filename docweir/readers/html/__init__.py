"""Read HTML: the main content of a web page, or the whole of a document that was saved as HTML.

`tree` builds the tree, `style_sheets` applies the page's own rules, `hidden` removes invisible text, `content` extracts
the main content, and `convert` converts the result to a flow.
"""

from collections.abc import Callable

from msgspec.structs import replace

from docweir.document import Reading
from docweir.file_formats.source import Source
from docweir.file_formats.xml_trees import Element, create_nesting_error, is_too_deep
from docweir.readers.flow import Item, ReaderLog, build_single_page_reading
from docweir.readers.html.content import BOILERPLATE_RULE, extract_main_content
from docweir.readers.html.convert import convert_element
from docweir.readers.html.headings import detect_bold_headings
from docweir.readers.html.hidden import HiddenTextRemover
from docweir.readers.html.page_types import detect_page_type
from docweir.readers.html.parsing import decode_html, find_title, remove_non_text
from docweir.readers.html.resources import PageResources, extract_resources
from docweir.readers.html.sites import is_web_page, remove_menus
from docweir.readers.html.style_sheets import apply_style_sheets
from docweir.readers.html.tree import load_tree, parse_html
from docweir.settings.model import Settings

__all__ = ["convert_embedded_html", "convert_page", "decode_html", "read_html"]

MAX_FRAME_DEPTH = 4  # The text of a `srcdoc` frame is parsed once for each frame that contains it.


def read_html(source: Source, settings: Settings) -> Reading:
    """Read an HTML file."""
    text, encoding = decode_html(source, settings)
    return convert_page(text, settings, ReaderLog(settings.image_mode), encoding)


def convert_page(text: str, settings: Settings, log: ReaderLog, encoding: str | None) -> Reading:
    """Convert the HTML `text` to a `Reading`. `html.content` selects its main content or all its visible text."""
    document = parse_html(text, settings.limits)
    resources = extract_resources(document)
    mode = settings.html.content
    is_main_only = is_web_page(document, resources) if mode == "auto" else mode == "main"
    for menu_text in remove_menus(document) if is_main_only else ():
        log.record_removal(BOILERPLATE_RULE, menu_text)
    root = load_tree(document, settings.limits)
    del document  # It is as large as the copy.
    _remove_invisible_content(root, resources, settings, log, is_interactive=True)
    title, headline = find_title(root, resources.title)
    if is_main_only:
        content = extract_main_content(root, headline, detect_page_type(root, resources), log)
        items = convert_element(content, log, keep_links=False)
    else:
        items = convert_element(root, log, keep_links=True)
        detect_bold_headings(items)
    if resources.scripts and not items:
        log.add_note("the page has no text until its scripts run; save it from a browser once it has loaded")
    return replace(build_single_page_reading(items, log, title, encoding), metadata=resources.metadata)


def convert_embedded_html(
    text: str, settings: Settings, log: ReaderLog, resolve_image_url: Callable[[str], str] | None = None
) -> list[Item]:
    """Convert all visible content of HTML that is embedded in another file, such as a mail or an EPUB book.

    `resolve_image_url` maps an image's `src`, which may refer to a part of that file, to the image's address.
    """
    root, resources = _parse_page(text, settings)
    if resolve_image_url and log.needs_image_addresses:
        for image in root.iterfind(".//img[@src]"):
            image.set("src", resolve_image_url(image.get("src", "")))
    _remove_invisible_content(root, resources, settings, log, is_interactive=False)
    return convert_element(root, log, keep_links=True)


def _parse_page(text: str, settings: Settings) -> tuple[Element, PageResources]:
    document = parse_html(text, settings.limits)
    resources = extract_resources(document)
    return load_tree(document, settings.limits), resources


def _remove_invisible_content(
    root: Element,
    resources: PageResources,
    settings: Settings,
    log: ReaderLog,
    is_interactive: bool,
    frame_depth: int = 0,
) -> None:
    """Reduce `root` to what a browser displays, with the content of its `srcdoc` frames."""
    apply_style_sheets(root, resources, is_interactive)
    frames = [frame for frame in root.iter("iframe") if frame.get("srcdoc")]
    for frame in frames:
        frame.tag, frame.text = "div", None
        if frame_depth == MAX_FRAME_DEPTH:
            log.add_note(f"frames nested deeper than {MAX_FRAME_DEPTH} levels were not read")
            continue
        frame_root, frame_resources = _parse_page(frame.get("srcdoc", ""), settings)
        _remove_invisible_content(frame_root, frame_resources, settings, log, is_interactive, frame_depth + 1)
        frame.append(frame_root)
    if frames and is_too_deep(root, settings.limits):
        raise create_nesting_error(settings.limits)
    remove_non_text(root)
    if not settings.read.publish_hidden:
        HiddenTextRemover(root, resources, is_interactive).remove_hidden_text(log)
