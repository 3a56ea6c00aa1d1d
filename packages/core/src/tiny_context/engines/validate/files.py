"""Choosing and running the checks for one file."""

from collections import deque
from typing import TYPE_CHECKING, NamedTuple

from tiny_context.engines.validate.encoding import check_encoding
from tiny_context.engines.validate.findings import Findings
from tiny_context.formats import Format, checked_as, is_damaged_text, names_of
from tiny_context.model.errors import DamagedFile, PastLimit, UnreadableFile, UnsupportedFile
from tiny_context.model.limits import DOCUMENT_SIZE, STREAM_SIZE
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import Position, Problem
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.views.values import read_values

if TYPE_CHECKING:
    from tiny_context.engines.validate.schema import Schema


class Checked(NamedTuple):
    summary: str
    """What the file is, such as `CSV, 120 rows`."""
    findings: Findings
    raw_tokens: int


def check_file(source: Source, schema: "Schema | None", *, in_batch: bool = False) -> Checked:
    """A fault in the file is a finding. One that can't be opened, or is past a limit, raises."""
    findings = Findings()
    if source.parent and (damage := _damage_to_member(source)):
        findings.add(Problem(damage))
        return Checked("member", findings, 0)
    found = _content_format(source, findings, in_batch)
    wanted = checked_as(source, found)
    if schema and source.path in schema.paths and in_batch:
        schema = None
    if schema and not wanted.takes_schema:
        takers = names_of(lambda each: each.takes_schema)
        raise UnsupportedFile(source.name, f"a schema applies to {takers}, and this is {wanted}. Leave out the schema.")
    if found and found.is_archive:
        raise UnsupportedFile(source.name, f"this is a {found} archive. Name it to check the files in it.")
    _compare_name_and_content(source, wanted, found, findings)

    if found and found.database:
        from tiny_context.engines.validate.databases import check_database

        return Checked(
            ", ".join(filter(None, [found.name, check_database(source, findings)])), findings, source.size // 4
        )
    if found and found.is_binary:
        from tiny_context.engines.validate.binary import check_opens

        size, raw_tokens = check_opens(source, findings)
        return Checked(", ".join(filter(None, [found.name, size])), findings, raw_tokens)
    if wanted.is_binary or (found is None and findings.counts["error"]):
        return Checked(wanted.name, findings, 0)
    check_encoding(source, findings)
    if source.ends_early:
        cut = f"the {source.compression} file is truncated"
        findings.add(Problem(f"{cut}; only its readable start was checked. Get a complete copy"))
    if found is None:
        findings.is_unparsed = True
        findings.notes.append(Note(Code.NOT_READ, "This looks like binary data, so nothing more was checked."))
        return Checked(wanted.name, findings, source.estimated_tokens())
    notes = source.notes
    summary = _check_text(source, wanted, schema, findings)
    # What a table's reader repairs, what the name claims and which bytes are invalid are all findings already.
    notes = notes if wanted.is_delimited else source.notes
    findings.notes += [note for note in notes if note.code not in (Code.MISNAMED, Code.INVALID_BYTES, Code.DAMAGED)]
    return Checked(summary, findings, source.estimated_tokens())


def _damage_to_member(source: Source) -> str:
    """An archive checks a member against its checksum only when the last byte is read."""
    try:
        deque(source.chunks(), maxlen=0)
    except DamagedFile as error:
        return error.reason
    return ""


def _compare_name_and_content(source: Source, wanted: Format, found: Format | None, findings: Findings) -> None:
    if found and found is not wanted and (wanted.is_binary or found.is_binary):
        findings.add(Problem(f"named as {wanted}, but the content is {found}; rename it, or save it as {wanted}"))
    elif wanted.name_of(source) != wanted.name:
        return  # A dialect, such as JSON with comments, need not look like its format.
    elif source.claimed_format and found and found is not wanted:
        text = f"Named as {wanted}, and checked as that, but the content looks like {found}."
        findings.notes.append(Note(Code.MISNAMED, text))
    elif not source.claimed_format and (wanted.takes_schema or wanted.elements or wanted.links):
        findings.notes.append(Note(Code.METHOD, f"Checked as {wanted}, which its name doesn't say."))


def _content_format(source: Source, findings: Findings, in_batch: bool) -> Format | None:
    """None for content that is not what its name says, and can't be read as anything else."""
    claimed = source.claimed_format
    is_document = (
        source.head
        and claimed
        and claimed.is_binary
        and claimed.document
        and not claimed.parts
        and not claimed.database
    )
    source.check_size(DOCUMENT_SIZE if is_document else STREAM_SIZE)
    try:
        return source.format
    except UnreadableFile as error:
        if is_damaged_text(source) and (claimed or not in_batch):
            return None
        if not claimed or isinstance(error, PastLimit):
            raise
        findings.add(Problem(error.reason.removesuffix(".")))
        return None


def _check_text(source: Source, wanted: Format, schema: "Schema | None", findings: Findings) -> str:
    """Returns what the file is, for the reply's first line."""
    if wanted.values:
        return _check_values(source, wanted, schema, findings)
    if wanted.is_delimited:
        from tiny_context.engines.validate.delimited import check_table

        return check_table(source, schema, findings)
    if wanted.links:
        from tiny_context.engines.validate.links import check_links

        return f"{wanted}, {check_links(source, findings)}"
    if wanted.elements:
        wanted.elements(source, findings.add, None)
        findings.checked.append("syntax")
    elif wanted.syntax:
        problem, is_checked = wanted.syntax(source)
        if problem:
            findings.add(problem)
        if is_checked and not wanted.is_plain:
            findings.checked.append("syntax")
        findings.is_unparsed = not is_checked
    return wanted.name_of(source)


def _check_values(source: Source, wanted: Format, schema: "Schema | None", findings: Findings) -> str:
    documents = syntax_errors = 0

    def report(problem: Problem) -> None:
        nonlocal syntax_errors
        syntax_errors += problem.severity == "error" and not problem.harmless
        # The check of the encoding has reported any NUL.
        if problem.character != "\x00":
            findings.add(problem)

    for document in read_values(source, wanted, report):
        documents += 1
        if schema:
            schema.check(document, findings)
    findings.checked += ["syntax", "duplicate keys"]
    if schema and documents:
        findings.checked.append("schema")
    if schema and syntax_errors and (wanted.value_per_line or not wanted.is_json_text or not documents):
        findings.notes.append(
            Note(Code.NOT_READ, "What doesn't parse was not checked against the schema; mend it and call again.")
        )
    elif schema and not documents and not wanted.value_per_line:
        findings.add(Problem("the file holds no value to check against the schema", Position(1, 1)))
    if wanted.value_per_line:
        return f"{wanted}, {count(documents, 'readable record' if syntax_errors else 'record')}"
    if documents > 1 and not syntax_errors:
        return f"{wanted}, {count(documents, 'document')}"
    return wanted.name_of(source)
