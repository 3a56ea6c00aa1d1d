"""Walking the XML of an OpenDocument text into paragraphs and tables."""

import re
from collections.abc import Iterator

from tiny_context.formats.office.marks import Mark
from tiny_context.formats.office.numerals import numeral
from tiny_context.formats.office.package import Element, open_package
from tiny_context.formats.office.pictures import open_document_pictures
from tiny_context.formats.office.revisions import UNCHANGED, after_insertion, revision
from tiny_context.formats.office.simple_document import Gathered, add_cell
from tiny_context.formats.office.story import Item, StoryTable, live_text
from tiny_context.formats.office.table_cells import Table
from tiny_context.formats.office.tracked_runs import Position, TrackedRuns
from tiny_context.formats.office.wording import link_suffix
from tiny_context.model.document import picture_line
from tiny_context.model.redlines import REMOVALS, Edit, Segment
from tiny_context.sources.source import Source

_NUMBER_STYLES = {
    "1": "decimal",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "": "none",
}
_MOST_REPEATS = 1_000
_LEVELS = 10
_CHANGE_MARKS = ("change", "change-start", "change-end")
_NOT_CONTENT = re.compile(r"tracked-changes|forms|.*-decls|.*-source|number")


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute_of(element: Element | None, name: str, default: str = "") -> str:
    """An attribute by its local name."""
    ending = "}" + name
    for key, value in () if element is None else element.items():
        if str(key).endswith(ending):
            return str(value)
    return default


def _count(element: Element | None, name: str, default: int = 1) -> int:
    written = attribute_of(element, name)
    return int(written[:9]) if written.isdecimal() else default


def _collapsed(text: str) -> str:
    """Looking first is several times faster than the regex alone."""
    return re.sub(r"[ \t\r\n]+", " ", text) if "  " in text or not text.isprintable() else text


def words_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(map(str, element.itertext())).split())


class _Numbering:
    """The counters of one list, or of the headings."""

    def __init__(self, style: Element | None) -> None:
        self._levels = {_count(each, "level"): each for each in (() if style is None else style)}
        self._counts: dict[int, int] = {}

    def label(self, level: int, start: int | None = None) -> str:
        """Counts an item. Returns its number or bullet, with a space."""
        own = self._levels.get(level)
        if own is None or tag_of(own) not in ("list-level-style-number", "outline-level-style"):
            return ""
        self._counts = {depth: number for depth, number in self._counts.items() if depth <= level}
        # A level that was skipped counts as if it had had its first item.
        for depth in range(1, min(level, _LEVELS)):
            self._counts.setdefault(depth, _count(self._levels.get(depth), "start-value"))
        self._counts[level] = self._counts.get(level, _count(own, "start-value") - 1) + 1 if start is None else start
        shown = range(max(level - _count(own, "display-levels"), 0) + 1, level + 1)
        number = ".".join(filter(None, map(self._numeral, shown))) if attribute_of(own, "num-format") else ""
        label = f"{attribute_of(own, 'num-prefix')}{number}{attribute_of(own, 'num-suffix')}".strip()
        return f"{label} " if label else ""

    def is_bulleted(self, level: int) -> bool:
        return level not in self._levels or tag_of(self._levels[level]) != "list-level-style-number"

    def _numeral(self, level: int) -> str:
        style = self._levels.get(level)
        number = self._counts.get(level, _count(style, "start-value"))
        return numeral(number, _NUMBER_STYLES.get(attribute_of(style, "num-format"), "decimal"))


class TextReader:
    def __init__(self, roots: list[Element], found: Gathered) -> None:
        """Styles are looked up in `roots`, the last first."""
        self._found = found
        self._styles = {
            attribute_of(each, "name"): each for root in roots for each in root.iter("{*}style", "{*}list-style")
        }
        self._headings = _Numbering(next((each for root in roots for each in root.iter("{*}outline-style")), None))
        self.lists: dict[str, _Numbering] = {}
        """By a list's ID, and by its style's name for the last list that had that style."""
        self._looks: dict[str, dict[str, str]] = {}
        self._regions = {attribute_of(each, "id"): each for root in roots for each in root.iter("{*}changed-region")}
        self._open_changes: dict[str, Segment] = {}
        """By ID, those that cover the text now being read."""
        self._ended = {attribute_of(each, "change-id") for root in roots for each in root.iter("{*}change-end")}
        self._ranged = {attribute_of(each, "name") for root in roots for each in root.iter("{*}annotation-end")}
        self._comments: dict[str, tuple[Segment, Position]] = {}
        """By name, those whose range has not ended."""

    @property
    def _change(self) -> Segment:
        """A deletion outweighs an insertion."""
        if not self._open_changes:
            return UNCHANGED
        return max(reversed(self._open_changes.values()), key=lambda each: each.edit in REMOVALS)

    def blocks(self, parent: Element, *, in_contents: bool = False) -> list[Item]:
        items: list[Item] = []
        for child in parent:
            name = tag_of(child)
            if name in ("p", "h"):
                items += self._paragraph(child, "", in_contents=in_contents)
            elif name == "list":
                items += self._list(child, self._numbering_of(child), 1)
            elif name == "table":
                items.append(self._table(child))
            elif name == "section" and attribute_of(child, "display") == "none":
                self._found.hidden.append(words_of(child) + " ")
            elif name == "frame" or name in _CHANGE_MARKS:
                runs, boxes = TrackedRuns(), list[Item]()
                (self._drawing if name == "frame" else self._change_mark)(child, runs, boxes)
                items += [*runs.paragraphs(), *boxes]
            elif name and not _NOT_CONTENT.fullmatch(name):
                items += self.blocks(child, in_contents=in_contents or name == "table-of-content")
        return items

    def _numbering_of(self, listed: Element) -> _Numbering:
        style = attribute_of(listed, "style-name")
        continued = attribute_of(listed, "continue-list") or (
            style if attribute_of(listed, "continue-numbering") == "true" else ""
        )
        numbering = (continued and self.lists.get(continued)) or _Numbering(self._styles.get(style))
        self.lists[style] = self.lists[attribute_of(listed, "id")] = numbering
        return numbering

    def _list(self, listed: Element, numbering: _Numbering, level: int) -> list[Item]:
        items: list[Item] = []
        for item in listed:
            for at, child in enumerate(item):
                if tag_of(child) == "list":
                    items += self._list(child, numbering, min(level + 1, _LEVELS))
                elif tag_of(child) in ("p", "h"):
                    label = ""
                    if tag_of(item) == "list-item" and not any(tag_of(each) in ("p", "h") for each in list(item)[:at]):
                        start = _count(item, "start-value") if attribute_of(item, "start-value") else None
                        is_bulleted = numbering.is_bulleted(level) and tag_of(child) == "p"
                        label = "•◦▪"[(level - 1) % 3] + " " if is_bulleted else numbering.label(level, start)
                    items += self._paragraph(child, label)
        return items

    def _paragraph(self, element: Element, label: str, *, in_contents: bool = False) -> list[Item]:
        level = _count(element, "outline-level") if tag_of(element) == "h" else 0
        if level and not label and attribute_of(element, "is-list-header") != "true":
            label = self._headings.label(level)
        runs, boxes = TrackedRuns(label), list[Item]()
        self._inline(element, runs, boxes, {})
        if self._change.edit:
            runs.add_break(self._change)
        return [*runs.paragraphs(level, in_contents=in_contents), *boxes]

    def _look(self, style_name: str) -> dict[str, str]:
        """A style's text properties, with those that it inherits."""
        if style_name not in self._looks:
            self._looks[style_name] = {}
            if (style := self._styles.get(style_name)) is not None:
                own = style.find("{*}text-properties")
                names = ("text-line-through-style", "text-position", "display")
                inherited = self._look(attribute_of(style, "parent-style-name"))
                self._looks[style_name] = inherited | {
                    name: attribute_of(own, name) for name in names if attribute_of(own, name)
                }
        return self._looks[style_name]

    def _inline(self, element: Element, runs: TrackedRuns, boxes: list[Item], outer: dict[str, str]) -> None:
        look = outer | self._look(attribute_of(element, "style-name"))
        mark = _mark(look) if look else Mark.NONE

        def add(text: str) -> None:
            if look.get("display") != "none":
                runs.add(text, mark, self._change)
            elif self._change.edit not in REMOVALS:
                self._found.hidden.append(text)

        if element.text:
            add(_collapsed(element.text))
        for child in element:
            name = tag_of(child)
            if name in ("s", "tab", "line-break"):
                add({"tab": "\t", "line-break": "\n"}.get(name, " " * min(_count(child, "c"), 80)))
            elif name == "note":
                content = [item for body in child.iterfind("{*}note-body") for item in self.blocks(body)]
                runs.add_note(
                    self._found, content, self._change, is_endnote=attribute_of(child, "note-class") == "endnote"
                )
            elif name == "hidden-text" and attribute_of(child, "is-hidden") == "true":
                self._found.hidden.append(attribute_of(child, "string-value") + " ")
            elif name == "annotation":
                self._comment(child, runs)
            elif name == "annotation-end" and attribute_of(child, "name") in self._comments:
                runs.add_comment(*self._comments.pop(attribute_of(child, "name")))
            elif name in _CHANGE_MARKS:
                self._change_mark(child, runs, boxes)
            elif name and "drawing" in child.tag:
                self._drawing(child, runs, boxes)
            elif name and name not in ("number", "ruby-text"):
                start = runs.position
                self._inline(child, runs, boxes, look)
                if name == "a" and self._change.edit not in REMOVALS:
                    runs.add_aside(link_suffix(runs.words_since(start), attribute_of(child, "href")), self._change)
            if child.tail:
                add(_collapsed(child.tail))

    def _comment(self, annotation: Element, runs: TrackedRuns) -> None:
        outer, self._open_changes = self._open_changes, {}
        content, self._open_changes = self.blocks(annotation), outer
        comment = _signed(Edit.REPLY if attribute_of(annotation, "parent-name") else Edit.COMMENT, annotation)
        comment = comment._replace(
            text=live_text(content), detail="resolved" if attribute_of(annotation, "resolved") == "true" else ""
        )
        if self._change.edit not in REMOVALS:
            self._found.add_comment(comment.author, content)
        if (name := attribute_of(annotation, "name")) in self._ranged:
            self._comments[name] = comment, Position(runs, runs.position)
        else:
            runs.add_comment(comment, None)

    def _change_mark(self, mark: Element, runs: TrackedRuns, boxes: list[Item]) -> None:
        """Inserted text lies between two marks. Deleted text is mostly kept apart, with one mark in its place."""
        name, change_id = tag_of(mark), attribute_of(mark, "change-id")
        if name == "change-end":
            self._open_changes.pop(change_id, None)
        elif (region := self._regions.get(change_id)) is None:
            return
        elif name == "change-start":
            if (change := _change_in(region)).edit and change_id in self._ended:
                self._open_changes[change_id] = change
        elif (deletion := region.find("{*}deletion")) is not None:
            del self._regions[change_id]  # It may hold a mark that refers to itself.
            self._open_changes[change_id] = _change_in(region)
            for at, paragraph in enumerate(_paragraphs_of(deletion)):
                if at:
                    runs.add_break(self._change)
                self._inline(paragraph, runs, boxes, {})
            self._open_changes.pop(change_id, None)

    def _drawing(self, drawing: Element, runs: TrackedRuns, boxes: list[Item]) -> None:
        """A picture is marked where it stands. The text of a box or a shape follows its paragraph."""
        if tag_of(drawing) in ("a", "g"):
            for child in drawing:
                self._drawing(child, runs, boxes)
        elif drawing.find("{*}object") is not None or drawing.find("{*}object-ole") is not None:
            if self._change.edit not in REMOVALS:
                self._found.unread["embedded object or formula"] += 1
            runs.add_aside("[object]", self._change)
        elif drawing.find("{*}image") is not None:
            runs.add_aside(
                picture_line(words_of(drawing.find("{*}desc")) or words_of(drawing.find("{*}title"))), self._change
            )
            runs.pictures += [] if self._change.edit in REMOVALS else open_document_pictures(drawing)
        else:
            boxes += self.blocks(drawing)

    def _table(self, element: Element) -> StoryTable:
        table = StoryTable(Table())
        for number, (row, is_header) in enumerate(_rows(element)):
            table.table.repeated_rows += is_header
            column = 0
            for cell in row:
                repeats = min(_count(cell, "number-columns-repeated"), _MOST_REPEATS)
                if tag_of(cell) == "table-cell" and (content := self.blocks(cell)):
                    spans = (min(_count(cell, f"number-{way}-spanned"), _MOST_REPEATS) for way in ("columns", "rows"))
                    width, height = (max(span, 1) for span in spans)
                    for at in range(column, column + repeats):
                        add_cell(table, number, at, content, width, height)
                column += repeats
        return table


def _signed(edit: Edit, holder: Element | None) -> Segment:
    author, time = (None if holder is None else holder.findtext("{*}" + name) for name in ("creator", "date"))
    return revision(edit, author, time)


def _change_in(region: Element) -> Segment:
    """No change, for a region that is only formatted anew."""
    deleted, inserted = (region.find(f"{{*}}{name}/{{*}}change-info") for name in ("deletion", "insertion"))
    is_move = region.find("*/{*}change-info/{*}move-id") is not None
    insertion = _signed(Edit.MOVED_HERE if is_move else Edit.INSERTED, inserted)
    if region.find("{*}deletion") is None:
        return UNCHANGED if region.find("{*}insertion") is None else insertion
    deletion = _signed(Edit.MOVED_AWAY if is_move else Edit.DELETED, deleted)
    return deletion if inserted is None else after_insertion(deletion, insertion)


def _paragraphs_of(parent: Element) -> Iterator[Element]:
    """Through lists and tables."""
    for child in parent:
        if tag_of(child) in ("p", "h"):
            yield child
        elif tag_of(child) != "change-info":
            yield from _paragraphs_of(child)


def _mark(look: dict[str, str]) -> Mark:
    mark = Mark.NONE if look.get("text-line-through-style", "none") == "none" else Mark.STRUCK
    position = look.get("text-position", "0").split()[0]
    if position.startswith(("sub", "-")):
        return mark | Mark.LOWERED
    return mark if position.startswith("0") else mark | Mark.RAISED


def _rows(group: Element) -> Iterator[tuple[Element, bool]]:
    """Each row, and whether it is a header."""
    for child in group:
        if tag_of(child) == "table-row":
            repeats = min(_count(child, "number-rows-repeated"), _MOST_REPEATS)
            yield from [(child, tag_of(group) == "table-header-rows")] * repeats
        elif tag_of(child) in ("table-header-rows", "table-rows", "table-row-group"):
            yield from _rows(child)


def gather(source: Source) -> Gathered:
    found = Gathered()
    with source.reading(), open_package(source) as package:
        content = package.xml("content.xml")
        shared = [package.xml("styles.xml")] if "styles.xml" in package else []
        if "meta.xml" in package:
            found.title = words_of(package.xml("meta.xml").find(".//{*}title"))
        if (body := content.find("{*}body/{*}text")) is None:
            raise ValueError("it holds no text")
        found.body = TextReader([*shared, content], found).blocks(body)
        for part in (each for root in shared for each in root.iterfind(".//{*}master-page/*")):
            if tag_of(part).startswith(("header", "footer")) and attribute_of(part, "display") != "false":
                found.add_running_text(
                    TextReader(shared, found).blocks(part), is_header=tag_of(part).startswith("header")
                )
    return found
