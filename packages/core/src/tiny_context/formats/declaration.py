"""What a format declares about itself. Engines read these properties and views, and never ask which format it is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from enum import StrEnum
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from tiny_context.model.locator import Unit

if TYPE_CHECKING:
    from PIL.Image import Image as Pixels

    from tiny_context.model.document import Document
    from tiny_context.model.envelope import Envelope
    from tiny_context.model.grid import Grid
    from tiny_context.model.links import Markup
    from tiny_context.model.outline import Sketch, Survey
    from tiny_context.model.pictures import Region
    from tiny_context.model.stored_tables import StoredRows, StoredTable
    from tiny_context.model.values import ElementListener, Problem, Report, Syntax, Values
    from tiny_context.sources.members import Member
    from tiny_context.sources.source import Source
    from tiny_context.tables.cells.content import Workbook
    from tiny_context.tables.cells.formulas import DefinedName

ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
PLAIN_STREAM_BYTES = 2 << 20
MARKUP_STREAM_BYTES = 32 << 20
"""Higher, since a streamed file loses its outline."""


class Layout(StrEnum):
    CODE = "code"
    RECORDS = "records"
    """Logs, rows and data: a line stands alone."""
    WRAPPED = "wrapped"
    """Prose whose sentences may run over line ends."""
    PARAGRAPHS = "paragraphs"
    """Prose with a paragraph on each line."""

    @property
    def is_prose(self) -> bool:
        return self in (Layout.WRAPPED, Layout.PARAGRAPHS)


class NamedTables(NamedTuple):
    """Tables that have names of their own, such as a workbook's sheets."""

    names: "Callable[[Source], dict[str, bool]]"
    """Each table's name, and whether it is hidden."""
    grid: "Callable[[Source, str], Grid]"
    cells: "Callable[[Source], Workbook] | None" = None
    """Every table with what is attached to its cells: formulas, comments and links."""
    defined_names: "Callable[[Source], list[DefinedName]] | None" = None


class Database(NamedTuple):
    """Tables whose columns and rows are stated, so that no header or totals row is looked for."""

    tables: "Callable[[Source], list[StoredTable]]"
    rows: "Callable[[Source, StoredTable], Iterator[StoredRows]]"
    row_count: "Callable[[Source, list[StoredTable]], list[int]]"
    problems: "Callable[[Source], list[Problem]]"


class Pages(NamedTuple):
    """Pages that can be drawn."""

    measure: "Callable[[Source], tuple[int, int]]"
    """How many there are, and a quick estimate of the tokens of their text."""
    draw: "Callable[[Source, Region], Pixels]"
    pictures: "Callable[[Source, int], list[Region]] | None" = None
    """Those on one page, from the top down."""
    figure: "Callable[[Source, int, str], Region] | None" = None
    """The one on a page that has this caption."""


class Format(NamedTuple):
    name: str
    """As replies print it."""
    extensions: str
    """Lower case, separated by spaces."""
    file_names: str = ""
    """Whole names, likewise."""
    editor_languages: str = ""
    """Likewise, the language IDs of VS Code and the file types of Neovim for which the language server starts."""

    signature: bytes = b""
    """What the file starts with. Content overrules a name."""
    signature_test: Callable[[bytes, bool], bool] | None = None
    """Replaces the test for `signature`. It gets the file's start, and whether its name claims this format."""
    content_type: bytes = b""
    """For a format stored in a ZIP or OLE container: a regex for the container's own description of its content."""

    companions: str = ""
    """What is added to a file's name for the files beside it that hold part of its content."""

    layout: Layout = Layout.RECORDS
    unit: Unit = Unit.LINES
    """What its locations count."""
    is_binary: bool = False
    """Its bytes are not its text, so it is read only through its views."""
    is_rendered: bool = False
    """Its text is extracted from markup, whose own lines can be read too."""
    is_printed: bool = False
    """Its text is recovered from positions on a page, so spaces and line breaks prove nothing."""
    is_picture: bool = False
    """A file is nothing but an image, which editors and agents show by themselves."""
    has_markup: bool = False
    """Its text keeps typed markup, such as `**` and code fences."""
    is_plain: bool = False
    """It has no syntax of its own, so a file may yet prove to be a table, a log or records."""
    furniture_name: str = "Headers or footers"
    """What a diff calls the text that repeats around the content. Empty if that is compared like other text."""
    streams_above: int | None = None
    """A file of more bytes than this is read as plain lines, a part at a time. None if it is always read whole."""
    may_be_compressed: bool = False
    """It has a signature, yet opens through gzip and the like, as text does."""
    holds_settings: bool = False
    """A walk passes over such a file if it is mostly credentials. In other formats they are masked."""
    profile_names: str = ""
    """What an extraction profile's `formats` calls it. Empty if profiles don't apply."""

    document: "Callable[[Source], Document] | None" = None
    """None if its text is simply its lines."""
    parts: "Callable[[Source, int], Iterator[Document]] | None" = None
    """In place of `document`: its rows in parts, starting with the part that holds a given row."""
    parts_in_time: "Callable[[Source], Iterator[Document]] | None" = None
    """As many of its `parts` as there is time for. If any are left for a later call, the source gets a note."""
    is_prose: "Callable[[Source], bool] | None" = None
    """For a format that only sometimes holds prose. Otherwise `layout` decides."""

    tracks_changes: bool = False
    """It offers the changes view: its document has redlines, from which the changes are shown in place."""

    grids: "Callable[[Source], list[Grid]] | None" = None
    """The tables inside a document, in reading order."""
    named_tables: NamedTables | None = None
    database: Database | None = None
    scan: "Callable[[Sequence[Source]], str] | None" = None
    """For a table with typed columns: the DuckDB table function that reads some files of it."""
    is_delimited: bool = False
    is_log: bool = False

    values: "Callable[[Source, Report], Iterator[Values]] | None" = None
    """Yields each document or record that can be read, and reports every fault."""
    value_per_line: bool = False
    is_json_text: bool = False
    """Its values are written in JSON's syntax."""
    elements: "Callable[[Source, Report, ElementListener | None], None] | None" = None
    """For a tree of elements, whose text and attributes fit no such values."""

    members: "Callable[[Source], AbstractContextManager[list[Member]]] | None" = None
    """The files inside it, which can be opened until the block ends."""
    envelopes: "Callable[[Source], Iterator[Envelope]] | None" = None
    """For mail: the headers of each message."""

    pages: Pages | None = None
    picture: "Callable[[Source, str], bytes] | None" = None
    """Where it has no `pages`: one of its document's pictures as it is stored, by its address."""

    survey: "Callable[[Source], Survey] | None" = None
    """For source code: what a map of its repository needs."""
    sketch: "Callable[[Source], Sketch] | None" = None
    """For source code: what a search index needs, for far less than its document costs."""
    links: "Callable[[Source], Markup] | None" = None
    syntax: "Callable[[Source], Syntax] | None" = None
    """For a format whose other views don't prove that it parses."""
    dialect: "Callable[[Source], str | None] | None" = None
    """A more exact name for one file, such as its programming language."""
    glance: "Callable[[Source], str] | None" = None
    """One cheap line for a folder's map: a title or columns, and a length."""
    fingerprints: "Callable[[Source], dict[str, list[str]]] | None" = None
    """Checksums of what its text leaves out, such as pictures, by what they are."""

    def __str__(self) -> str:
        return self.name

    @property
    def is_extracted(self) -> bool:
        """Whether its document's text differs from the file's own lines."""
        return self.is_binary or self.is_rendered

    @property
    def is_archive(self) -> bool:
        """Whether a file is nothing but its members."""
        return self.members is not None and self.document is None

    @property
    def is_table(self) -> bool:
        """Whether a file is nothing but tables."""
        return bool(self.named_tables or self.database or self.scan or self.is_delimited)

    @property
    def takes_schema(self) -> bool:
        return self.values is not None or self.is_delimited

    def name_of(self, source: "Source") -> str:
        return (self.dialect and self.dialect(source)) or self.name


def late(package: str, function: str) -> Callable[..., Any]:
    """A function of one of a package's modules, such as `reader.read_document`, imported when it is first called."""
    module, _, name = function.rpartition(".")
    return lambda *arguments: getattr(import_module(f"{package}.{module}"), name)(*arguments)
