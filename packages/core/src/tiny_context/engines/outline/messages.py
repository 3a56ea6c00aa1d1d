"""The outline of mail: a message's headers, sections and attachments, or a line for each message of a mailbox."""

from itertools import islice

from tiny_context.engines.outline.documents import outline_document
from tiny_context.engines.outline.folders import outline_folder
from tiny_context.inputs.selection import members_in
from tiny_context.model.context import hint
from tiny_context.model.envelope import Envelope
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.outline import Entry, Outline
from tiny_context.reply.phrases import listing
from tiny_context.sources.source import Source


def outline_mail(source: Source) -> Outline:
    assert source.format.envelopes
    outline = outline_document(source)
    envelopes = list(islice(source.format.envelopes(source), MAX_DATA_ENTRIES))
    if source.format.unit is Unit.MESSAGES:
        outline.entries = [_entry(source, each) for each in envelopes]
        sql = 'SELECT message, date, "from", subject, attachments FROM t'
        listed = f"The first {MAX_DATA_ENTRIES:,} are listed. " if len(envelopes) == MAX_DATA_ENTRIES else ""
        call = hint("query_table", path=source.name, sql=sql)
        outline.notes.append(Note(Code.METHOD, f"{listed}To filter or count the messages: {call}"))
        return outline
    outline.preface = envelopes[0]._replace(attachments=()).header_lines
    attachments = members_in(source)
    outline.entries += outline_folder(attachments, None, 1).entries
    if attachments.left_out:
        outline.notes.append(attachments.left_out_note)
    return outline


def _entry(source: Source, envelope: Envelope) -> Entry:
    paths = [f"{source.name}/{path}" for path in envelope.attachments]
    return Entry(envelope.title, 1, Locator.of(Unit.MESSAGES, envelope.number or 1), listing(paths, 3))
