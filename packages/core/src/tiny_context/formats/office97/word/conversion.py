"""A Word 97-2003 file as the parts of a DOCX."""

from html import escape

from tiny_context.formats.office97.container import number, open_container
from tiny_context.formats.office97.converted import Converted, setting
from tiny_context.formats.office97.word.file import Story, Table, WordFile, counted_text, string_table
from tiny_context.formats.office97.word.lists import number_format, numbering
from tiny_context.formats.office97.word.properties import Properties, Property
from tiny_context.formats.office97.word.runs import attribution
from tiny_context.formats.office97.word.stories import Stories
from tiny_context.model.notes import Code, Note
from tiny_context.sources.source import Source

_MAIN = "document.xml"
_NOTES = {
    "footnote": (Table.FOOTNOTE_MARKS, Table.FOOTNOTES, Story.FOOTNOTES),
    "endnote": (Table.ENDNOTE_MARKS, Table.ENDNOTES, Story.ENDNOTES),
}
_HEADERS = ["header even", "header default", "footer even", "footer default", "header first", "footer first"]
"""Each section's, in the order stored."""
_ROOTS = {"header": "w:hdr", "footer": "w:ftr"}
_NOTE_SEPARATORS = 6
_NO_PROPERTIES = 0xFFFFFFFF


def convert(source: Source) -> Converted:
    with open_container(source) as container:
        file, package = WordFile(source, container), Converted(source, container.title)
        stories = Stories(file, package)
        _mark_notes(stories)
        _mark_comments(stories)
        stories.find_cuts()
        last_section = _add_sections(stories, package)
        body = stories.markup(0, file.story_starts[Story.FOOTNOTES])
        package.add("", "officeDocument", _MAIN, "w:document", f"<w:body>{body}{last_section}</w:body>")
        parts = {f"{kind}s": _notes(stories, kind) for kind in _NOTES}
        parts |= {"comments": _comments(stories), "styles": _styles(stories), "numbering": numbering(file)}
        for kind, content in (parts | {"settings": _settings(file)}).items():
            package.add(_MAIN, kind, f"{kind}.xml", f"w:{kind}", content)
        if stories.has_word_95_lists:
            source.note(Note(Code.NOT_READ, "Not read: the numbers and bullets of lists that were made in Word 95."))
        package.fingerprints = {
            "Pictures": stories.drawings.pictures,
            "Embedded files and macros": container.checksums("ObjectPool", "Macros"),
        }
        return package


def _mark_notes(stories: Stories) -> None:
    for kind, (marks, _, _) in _NOTES.items():
        for index, mark in enumerate(stories.file.entries(marks, 2)):
            reference = f'<w:{kind}Reference w:id="{index}"'
            if number(mark.data):
                stories.marks[mark.start] = f"{reference}/>"
            else:
                typed = escape(stories.file.text[mark.start])
                stories.marks[mark.start] = f'{reference} w:customMarkFollows="1"/><w:t>{typed}</w:t>'


def _notes(stories: Stories, kind: str) -> str:
    marks, texts, story = _NOTES[kind]
    notes = stories.file.entries(texts, story=story)[: len(stories.file.entries(marks, 2))]
    return "".join(
        f'<w:{kind} w:id="{index}">{stories.markup(each.start, each.end)}</w:{kind}>'
        for index, each in enumerate(notes)
    )


def _mark_comments(stories: Stories) -> None:
    file = stories.file
    tags = [extra[2:6] for _, extra in string_table(file.table(Table.COMMENT_RANGE_TAGS))]
    ranges = dict(zip(tags, file.entries(Table.COMMENT_RANGE_STARTS, 4), strict=False))
    ends = dict(enumerate(each.start for each in file.entries(Table.COMMENT_RANGE_ENDS)))
    for index, mark in enumerate(file.entries(Table.COMMENT_MARKS, 30)):
        stories.marks[mark.start] = f'<w:commentReference w:id="{index}"/>'
        if subject := ranges.get(mark.data[26:]):
            stories.edges[subject.start] += f'<w:commentRangeStart w:id="{index}"/>'
            stories.edges[ends.get(number(subject.data), mark.start)] += f'<w:commentRangeEnd w:id="{index}"/>'


def _comments(stories: Stories) -> str:
    file, comments = stories.file, []
    names, dates, at = file.table(Table.COMMENT_AUTHORS), file.table(Table.COMMENT_DATES), 0
    authors: dict[int, str] = {}
    while at < len(names):
        authors[len(authors)], at = counted_text(names, at)
    marks, texts = file.entries(Table.COMMENT_MARKS, 30), file.entries(Table.COMMENTS, story=Story.COMMENTS)
    for index, (mark, text) in enumerate(zip(marks, texts, strict=False)):
        credit = attribution(authors.get(number(mark.data, 20), ""), number(dates, 18 * index, 4))
        comments.append(f'<w:comment w:id="{index}" {credit}>{stories.markup(text.start, text.end)}</w:comment>')
    return "".join(comments)


def _add_sections(stories: Stories, package: Converted) -> str:
    """Adds their headers and footers. Returns the markup for the last section, which no paragraph holds."""
    file, markup = stories.file, ""
    headers = file.entries(Table.HEADERS, story=Story.HEADERS)[_NOTE_SEPARATORS:]
    sections = file.entries(Table.SECTIONS, 12)
    for index, section in enumerate(sections):
        at = number(section.data, 2, 4)
        properties = Properties.parse(
            b"" if at == _NO_PROPERTIES else file.main[at + 2 : at + 2 + number(file.main, at)]
        )
        settings = _section_settings(properties)
        own = headers[index * len(_HEADERS) : (index + 1) * len(_HEADERS)]
        for (kind, pages), (start, end, _) in zip(map(str.split, _HEADERS), own, strict=False):
            if start < end:
                part = package.add(_MAIN, kind, f"{kind}{start}.xml", _ROOTS[kind], stories.markup(start, end))
                settings += f'<w:{kind}Reference w:type="{pages}" r:id="{part}"/>'
        markup = f"<w:sectPr>{settings}</w:sectPr>"
        if index + 1 < len(sections):
            stories.section_ends[section.end - 1] = markup
    return markup


def _section_settings(section: Properties) -> str:
    settings = setting("titlePg", section.number(Property.HAS_TITLE_PAGE))
    for kind, start, style in (
        ("footnote", Property.FOOTNOTE_START, Property.FOOTNOTE_FORMAT),
        ("endnote", Property.ENDNOTE_START, Property.ENDNOTE_FORMAT),
    ):
        own = setting("numStart", section.number(start)) if start in section else ""
        own += number_format(section.number(style)) if style in section else ""
        settings += f"<w:{kind}Pr>{own}</w:{kind}Pr>"
    return settings


def _settings(file: WordFile) -> str:
    data = file.table(Table.SETTINGS)
    settings = setting("evenAndOddHeaders", number(data) & 1)
    for kind, start, style in (("footnote", 2, 492), ("endnote", 52, 494)) if len(data) >= 496 else ():
        own = setting("numStart", number(data, start) >> 2 or 1) + number_format(number(data, style))
        settings += f"<w:{kind}Pr>{own}</w:{kind}Pr>"
    return settings


def _styles(stories: Stories) -> str:
    """Only their names: what they set is already written on each paragraph and run."""
    styles = stories.formatting.styles.items()
    return "".join(f'<w:style w:styleId="{index}">{setting("name", each.name)}</w:style>' for index, each in styles)
