"""Convert mails to blocks."""

import re
from base64 import b64encode
from collections.abc import Iterator

from docweir.document import Block, Page, Reading
from docweir.errors import FileError, LimitError
from docweir.file_formats.source import Source
from docweir.readers import html
from docweir.readers.flow import BULLET, Item, Paragraph, ReaderLog, build_blocks, build_reading, detect_headings
from docweir.readers.messages.encoded_data import remove_encoded_data, remove_encoded_items
from docweir.readers.messages.headers import decode_bytes
from docweir.readers.messages.model import Alternatives, Body, Mail
from docweir.readers.word.rtf import read_rtf_items
from docweir.settings.model import Settings

# A line break after a space, except after the signature separator and before a quoted or empty line.
_SOFT_BREAK = re.compile(r" \n(?<!^-- \n)(?![>\n])", re.MULTILINE)


def convert_mails(mails: list[Mail], title: str | None, settings: Settings) -> Reading:
    """Return a `Reading` with `mails` on one page."""
    log = ReaderLog(settings.image_mode)
    page = Page([block for mail in mails for block in _MailConverter(mail, 1, settings, log).convert()])
    return build_reading([page], log, title)


class _MailConverter:
    """Converts one mail to blocks. `level` is the heading level of its subject."""

    def __init__(self, mail: Mail, level: int, settings: Settings, log: ReaderLog) -> None:
        self.mail, self.level, self.settings, self.log = mail, level, settings, log

    def convert(self) -> Iterator[Block]:
        """Yield the subject as a heading, a list of the fields and attachment names, the body and attached mails."""
        for note in self.mail.notes:
            self.log.add_note(note)
        attachment_names = ", ".join(attachment.file_name for attachment in self.mail.attachments)
        fields = self.mail.fields | {"Attachments": attachment_names}
        field_items = [Paragraph(f"{name}: {value}", marker=BULLET) for name, value in fields.items() if value]
        yield from build_blocks([Paragraph(self.mail.subject, self.level), *field_items])
        yield from self._convert_contents(self.mail.bodies)
        for attached_mail in self.mail.attached_mails:
            yield from _MailConverter(attached_mail, self.level + 1, self.settings, self.log).convert()

    def _convert_contents(self, contents: list[Body | Alternatives]) -> list[Block]:
        blocks: list[Block] = []
        for content in contents:
            if isinstance(content, Body):
                blocks += self._convert_body(content)
            else:
                blocks += next(filter(None, map(self._convert_contents, reversed(content.versions))), [])
        return blocks

    def _convert_body(self, body: Body) -> list[Block]:
        if body.media_type == "text/plain":
            text = decode_bytes(body.data, body.charset, self.settings).text
            if body.soft_break is not None:
                text = _SOFT_BREAK.sub(body.soft_break, text)
            text = text.strip("\n").rstrip()
            return [Block("plain", remove_encoded_data(text, self.log))] if text else []
        items = self._read_html(body) if body.media_type == "text/html" else self._read_rtf(body)
        remove_encoded_items(items, self.log)
        detect_headings(items)
        for item in items:
            if isinstance(item, Paragraph) and item.level:
                item.level += self.level
        return build_blocks(items)

    def _read_html(self, body: Body) -> list[Item]:
        text = html.decode_html(Source(body.data, "text"), self.settings, body.charset).text
        return html.convert_embedded_html(text, self.settings, self.log, self._resolve_image_url)

    def _read_rtf(self, body: Body) -> list[Item]:
        """Return the items of an RTF body, or none if it is damaged: Outlook also stores it as plain text."""
        try:
            return read_rtf_items(Source(body.data, "rtf"), self.settings, self.log)
        except LimitError:
            raise
        except FileError as error:
            self.log.add_note(f"the RTF version of the body was not read: {error}")
            return []

    def _resolve_image_url(self, url: str) -> str:
        """Return a `data:` URL for an inline image, none for an attachment, and any other URL unchanged."""
        if url not in self.mail.inline_images:
            return url
        image = self.mail.inline_images[url]
        return f"data:;base64,{b64encode(image.load()).decode()}" if image else ""
