"""Choosing and running the checks for one file."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from tiny_context.checks.encoding import check_encoding
from tiny_context.checks.findings import Findings
from tiny_context.files import sniffing
from tiny_context.files.source import Source
from tiny_context.formats.values import DATA_KINDS, read_values
from tiny_context.formats.values.json import allows_comments
from tiny_context.model.errors import UnreadableFile, UnsupportedFile
from tiny_context.model.kinds import BINARY_KINDS, Kind, extension_of
from tiny_context.model.limits import DOCUMENT_SIZE, STREAM_SIZE
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import Position, Problem
from tiny_context.reply.phrases import count

if TYPE_CHECKING:
    from tiny_context.checks.schema import Schema

SCHEMA_KINDS = DATA_KINDS | {Kind.CSV}


class Checked(NamedTuple):
    summary: str
    """What the file is, such as `CSV, 120 rows`."""
    findings: Findings
    raw_tokens: int


def check_file(source: Source, schema: "Schema | None", *, in_batch: bool = False) -> Checked:
    """A fault in the file is a finding. One that can't be opened, or is past a limit, raises."""
    findings = Findings()
    claimed = source.claimed_kind or (Kind.JSON if allows_comments(source) else None)
    found = _content_kind(source, claimed, findings, in_batch)
    kind = claimed or found or Kind.TEXT
    if not claimed and kind is Kind.TEXT and re.match(rb'[\s\[]*\{\s*"', source.head[source.encoding.bom :]):
        kind = Kind.JSON
    if schema and source.path in schema.paths and in_batch:
        schema = None
    if schema and kind not in SCHEMA_KINDS:
        raise UnsupportedFile(
            source.name,
            f"a schema applies to JSON, JSONL, YAML, TOML or CSV, and this is {kind}. Leave out the schema.",
        )
    if found and found is not kind and (kind in BINARY_KINDS or found in BINARY_KINDS):
        findings.add(Problem(f"named as {kind}, but the content is {found}; rename it, or save it as {kind}"))
    elif claimed and found and found is not kind and not allows_comments(source):
        findings.notes.append(
            Note(Code.MISNAMED, f"Named as {kind}, and checked as that, but the content looks like {found}.")
        )
    elif not source.claimed_kind and kind in SCHEMA_KINDS | {Kind.XML, Kind.HTML}:
        findings.notes.append(Note(Code.METHOD, f"Checked as {kind}, which its name doesn't say."))

    if found in BINARY_KINDS:
        from tiny_context.checks.binary import check_opens

        size, raw_tokens = check_opens(source, findings)
        return Checked(", ".join(filter(None, [found, size])), findings, raw_tokens)
    if kind in BINARY_KINDS or (found is None and findings.counts["error"]):
        return Checked(kind, findings, 0)
    check_encoding(source, findings)
    if source.ends_early:
        findings.add(Problem("the gzip file is truncated; only its readable start was checked. Get a complete copy"))
    if found is None:
        findings.is_unparsed = True
        findings.notes.append(Note(Code.NOT_READ, "This looks like binary data, so nothing more was checked."))
        return Checked(kind, findings, source.estimated_tokens())
    notes = source.notes
    summary = _check_text(source, kind, schema, findings)
    # What a table's reader repairs, what the name claims and which bytes are invalid are all findings already.
    notes = notes if kind is Kind.CSV else source.notes
    findings.notes += [note for note in notes if note.code not in (Code.MISNAMED, Code.INVALID_BYTES, Code.DAMAGED)]
    return Checked(summary, findings, source.estimated_tokens())


def _content_kind(source: Source, claimed: Kind | None, findings: Findings, in_batch: bool) -> Kind | None:
    """None for content that is not what its name says, and can't be read as anything else."""
    is_document = source.head and claimed in BINARY_KINDS - {Kind.PARQUET}
    source.check_size(DOCUMENT_SIZE if is_document else STREAM_SIZE)
    try:
        return source.kind
    except UnreadableFile as error:
        is_spoilt_text = claimed not in BINARY_KINDS and b"\x00" in source.head and not _has_signature(source)
        if is_spoilt_text and (claimed or not in_batch):
            return None
        if not claimed or DOCUMENT_SIZE.setting in error.reason:
            raise
        findings.add(Problem(error.reason.removesuffix(".")))
        return None


def _has_signature(source: Source) -> bool:
    try:
        with source.open() as file:
            return sniffing.binary_kind(source.head, file, None) is not None
    except sniffing.NotReadable:
        return True


def _check_text(source: Source, kind: Kind, schema: "Schema | None", findings: Findings) -> str:
    if kind in DATA_KINDS:
        return _check_values(source, kind, schema, findings)
    if kind is Kind.CSV:
        from tiny_context.checks.tables import check_table

        return check_table(source, schema, findings)
    if kind is Kind.XML:
        from tiny_context.formats.values.xml import scan_xml

        scan_xml(source, findings.add)
        findings.checked.append("syntax")
    elif kind in (Kind.MARKDOWN, Kind.HTML):
        from tiny_context.checks.links import check_links

        return f"{kind}, {check_links(source, findings)}"
    elif kind is Kind.CODE:
        from tiny_context.checks.code import check_syntax

        findings.is_unparsed = not check_syntax(source, findings)
        return source.language or kind
    elif kind is Kind.TEXT:
        findings.is_unparsed = extension_of(os.path.basename(source.name)) not in ("txt", "text")
    return kind


def _check_values(source: Source, kind: Kind, schema: "Schema | None", findings: Findings) -> str:
    documents = syntax_errors = 0

    def report(problem: Problem) -> None:
        nonlocal syntax_errors
        syntax_errors += problem.severity == "error" and not problem.harmless
        # The check of the encoding has reported any NUL.
        if "U+0000" not in problem.message:
            findings.add(problem)

    for document in read_values(source, kind, report):
        documents += 1
        if schema:
            schema.check(document, findings)
    findings.checked += ["syntax", "duplicate keys"]
    if schema and documents:
        findings.checked.append("schema")
    if schema and syntax_errors and (kind in (Kind.JSONL, Kind.YAML) or not documents):
        findings.notes.append(
            Note(Code.NOT_READ, "What doesn't parse was not checked against the schema; mend it and call again.")
        )
    elif schema and not documents and kind is Kind.YAML:
        findings.add(Problem("the file holds no value to check against the schema", Position(1, 1)))
    if kind is Kind.JSONL:
        return f"{kind}, {count(documents, 'readable record' if syntax_errors else 'record')}"
    if kind is Kind.JSON and allows_comments(source):
        return "JSON with comments"
    return f"{kind}, {count(documents, 'document')}" if documents > 1 and not syntax_errors else kind
