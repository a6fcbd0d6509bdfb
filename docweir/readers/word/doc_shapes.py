"""The floating shapes, text boxes and inline images of a doc file."""

import re
import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, repeat

from docweir.document.image_markers import NO_CROP, Crop
from docweir.readers.flow import ReaderLog, inline
from docweir.readers.office.compound import GROUP, SHAPE, Record, read_description, read_property_values, read_record
from docweir.readers.office.image_crops import FIXED_POINT_ONE
from docweir.readers.word.doc_properties import DATA_OFFSET, Properties, read_uint
from docweir.readers.word.doc_records import WordFile
from docweir.readers.word.doc_structures import Structure

_NO_ANCHOR = -1
_SHAPE_ID_RECORD = 0xF00A
_CROP_PROPERTIES = (0x102, 0x100, 0x103, 0x101)  # cropFromLeft, cropFromTop, cropFromRight and cropFromBottom
_IMAGE_SIGNATURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff")  # PNG or JPEG


def read_floating_shapes(file: WordFile) -> dict[int, Record]:
    """Return the floating shapes, by id."""
    groups = (group for drawing in _iter_drawings(file) for group in drawing.iter_children(GROUP))
    shapes = (shape for group in groups for shape in group.iter_children(SHAPE))
    return {record.read_uint32(0): shape for shape in shapes for record in shape.iter_children(_SHAPE_ID_RECORD)}


def iter_background_shapes(file: WordFile) -> Iterator[Record]:
    """Yield the shapes outside any group. Their fill is the colour of the page."""
    return (shape for drawing in _iter_drawings(file) for shape in drawing.iter_children(SHAPE))


def read_anchored_shapes(file: WordFile) -> dict[int, Record]:
    """Return the floating shapes of the body, by the offset of their anchor."""
    shapes = read_floating_shapes(file)
    return {anchor: shapes[shape_id] for shape_id, anchor in _read_anchors(file) if shape_id in shapes}


def locate_text_boxes(file: WordFile) -> dict[int, list[tuple[int, int]]]:
    """Return the text ranges of the text boxes, by the offset of their shape's anchor (-1 if there is none).

    A text box in a group has no anchor of its own. Its shape id is slightly above that of the group. Word 95 has no
    ids, and stores the number of text boxes with each anchor.
    """
    shapes = sorted(_read_anchors(file))
    anchors_95 = chain.from_iterable(
        repeat(anchor, read_uint(entry, 4)) for anchor, _, entry in file.read_plc(Structure.DRAWING_ANCHORS_95)
    )
    ranges = defaultdict(list)
    for start, end, entry in file.read_story_ranges(Structure.TEXT_BOXES, file.stories.text_boxes)[:-1]:
        index = bisect_right(shapes, read_uint(entry, 14, 4), key=lambda shape: shape[0])
        anchor = shapes[index - 1][1] if index else next(anchors_95, _NO_ANCHOR)
        if anchor >= file.stories.text_boxes:  # Only a damaged file anchors one text box in another.
            anchor = _NO_ANCHOR
        ranges[anchor].append((start, end))
    return ranges


def format_inline_image(file: WordFile, properties: Properties, log: ReaderLog) -> str:
    """Return the alt text and the marker of an image. The data stream has a header, its shape and then its file."""
    data = file.data_stream
    offset = read_uint(properties[DATA_OFFSET], 0, 4) if DATA_OFFSET in properties else len(data)
    end = offset + read_uint(data, offset, 4)
    try:
        shape = read_record(memoryview(data), offset + read_uint(data, offset + 4))
        description, crop = read_description(shape), _read_crop(shape)
    except struct.error:
        description, crop = "", NO_CROP
    signature = log.needs_image_addresses and _IMAGE_SIGNATURE.search(data, offset, end)
    return inline.format_image(description, log, data[signature.start() : end] if signature else b"", crop)


def _read_crop(shape: Record) -> Crop:
    """Return the crop of an image. Each value is signed, and a negative one adds a margin."""
    values = read_property_values(shape)
    sides = (values.get(property_id, 0) for property_id in _CROP_PROPERTIES)
    left, top, right, bottom = (0 if side >> 31 else side / FIXED_POINT_ONE for side in sides)
    return left, top, right, bottom


def _read_anchors(file: WordFile) -> list[tuple[int, int]]:
    """Return the id and the anchor offset of each floating shape of the body."""
    return [(read_uint(entry, 0, 4), offset) for offset, _, entry in file.read_plc(Structure.SHAPE_ANCHORS)]


def _iter_drawings(file: WordFile) -> Iterator[Record]:
    """Yield each drawing. A record about all drawings comes first, and one byte precedes each drawing."""
    data = memoryview(file.read_structure(Structure.DRAWINGS))
    offset = 8 + read_uint(data, 4, 4)
    while offset + 9 <= len(data):
        yield (drawing := read_record(data, offset + 1))
        offset += 9 + len(drawing.body)
