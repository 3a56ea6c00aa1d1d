"""Whether a binary file opens."""

from tiny_context.engines.validate.findings import Findings
from tiny_context.model.errors import PastLimit, UnreadableFile, UnsupportedFile
from tiny_context.model.notes import Code
from tiny_context.model.values import Problem
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.views.documents import first_part, raw_tokens, require_whole


def check_opens(source: Source, findings: Findings) -> tuple[str, int]:
    """Returns its length in words such as `12 pages`, and its tokens."""
    findings.checked.append("that it opens")
    try:
        document = first_part(source)
    except UnreadableFile as error:
        if isinstance(error, PastLimit | UnsupportedFile):
            raise
        findings.add(Problem(error.reason.removesuffix(".")))
        return "", 0
    if any(note.code is Code.NOT_YET_READ for note in document.notes):
        require_whole(source)
    for note in document.notes:
        if note.code is Code.DAMAGED:
            findings.add(Problem(note.text.removesuffix(".")))
        elif note.code is not Code.MISNAMED:
            findings.notes.append(note)
    length = (
        count(len(document.sheets), "sheet") if document.sheets else count(document.block_count, document.unit.noun)
    )
    return length, raw_tokens(source, document)
