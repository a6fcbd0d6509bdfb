"""The images, WordArt and equations of an RTF file."""

from collections.abc import Callable

from lxml import etree

from docweir.document.image_markers import Crop
from docweir.file_formats.xml_trees import Element
from docweir.readers.flow import ReaderLog, inline
from docweir.readers.office.image_crops import FIXED_POINT_ONE
from docweir.readers.office.package import M
from docweir.readers.word.rtf_groups import Group

_DESCRIPTION, _IMAGE, _WORD_ART = "wzDescription", "pib", "gtextUNICODE"  # properties of a shape

TextReader = Callable[[Group], str]  # returns the decoded text of a group


def read_word_art(shape: Group, read_text: TextReader) -> str:
    """Return the WordArt text of a `shpinst` group, or ""."""
    return read_text(_find_property(shape, _WORD_ART)).strip()


def format_shape_image(shape: Group, read_text: TextReader, log: ReaderLog) -> str:
    """Return the alt text and the marker of the image in a `shpinst` group, or "" if it has none."""
    image = _find_property(shape, _IMAGE).find_descendant("pict")
    return "" if image is None else format_image(image, read_text, log, shape)


def format_image(image: Group, read_text: TextReader, log: ReaderLog, shape: Group | None = None) -> str:
    """Return the alt text and the marker of a `pict` group. A floating image has the properties of its `shape`."""
    properties = next(image.iter_groups("picprop"), Group()) if shape is None else shape
    description = read_text(_find_property(properties, _DESCRIPTION))
    data = _decode_image(image) if log.needs_image_addresses else b""
    return inline.format_image(description, log, data, _read_crop(image, properties))


def convert_to_omml(group: Group, read_text: TextReader) -> Element:
    """Return an equation as OMML. Each of its groups has the name of an OMML element, with the prefix m."""
    name = group.name[1:] if group.name.startswith("m") and len(group.name) > 1 else "box"
    element = etree.Element(M + name)
    if name != "r" and (children := list(group.iter_groups())):
        element.extend(convert_to_omml(child, read_text) for child in children)
    else:
        text = "".join(filter(str.isprintable, read_text(group).strip()))
        element.set(f"{M}val", text)
        etree.SubElement(element, f"{M}t").text = text
    return element


def _find_property(shape: Group, name: str) -> Group:
    """Return the `sv` group that has the value of the property `name`, or an empty group."""
    for entry in shape.iter_groups("sp"):
        if any(group.decode_text("latin-1").strip() == name for group in entry.iter_groups("sn")):
            return next(entry.iter_groups("sv"), Group())
    return Group()


def _read_crop(image: Group, properties: Group) -> Crop:
    """Return the crop of a `pict` group. A shape has it as a fixed-point ratio, and the group itself in twips."""
    ratios = []
    for side, axis in zip(("Left", "Top", "Right", "Bottom"), "whwh", strict=True):
        value = _find_property(properties, f"cropFrom{side}").decode_text("latin-1").strip()
        twips, extent = image.get_parameter(f"piccrop{side[0].lower()}"), image.get_parameter(f"pic{axis}goal")
        ratios.append(
            float(value) / FIXED_POINT_ONE if value.isdecimal() else twips / extent if twips and extent else 0
        )
    left, top, right, bottom = ratios
    return left, top, right, bottom


def _decode_image(image: Group) -> bytes:
    """Return the PNG or JPEG file that `image` stores in hexadecimal. It is empty for other formats or invalid data."""
    if image.get_parameter("pngblip") is None and image.get_parameter("jpegblip") is None:
        return b""
    try:
        return bytes.fromhex(image.decode_text("latin-1"))
    except ValueError:
        return b""
