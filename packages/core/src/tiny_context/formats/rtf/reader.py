"""Interpreting RTF's groups and control words.

The libraries for RTF give one flat text, with tracked deletions and hidden words in it, and no headings or cells.
"""

import codecs
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass

from tiny_context.formats.office.marks import Mark
from tiny_context.formats.office.revisions import UNCHANGED, revision
from tiny_context.formats.office.simple_document import Gathered
from tiny_context.formats.office.story import Item, Paragraph, live_text, paragraphs_in, surviving
from tiny_context.formats.office.symbols import SYMBOL_FONTS, from_symbol_font
from tiny_context.formats.office.tracked_runs import Position
from tiny_context.formats.office.wording import link_suffix
from tiny_context.formats.rtf.revisions import REVISION_WORDS, change_of, date_of
from tiny_context.formats.rtf.story import Story
from tiny_context.model.document import PICTURE_MARK
from tiny_context.model.limits import MAX_NESTING
from tiny_context.model.notes import Code, Note
from tiny_context.model.redlines import REMOVALS, Edit, Segment
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\'(?P<byte>[0-9a-fA-F]{2})|\\(?P<symbol>.)"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}]+)",
    re.DOTALL,
)
_SPACE = re.compile(rb"\s*")
_CHARACTERS = {"tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "~": "\xa0", "_": "-"}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " "}
_CODE_PAGES = {77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253", 162: "cp1254"}
_CODE_PAGES |= {163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"}
"""By a font's character set."""
_CHARACTER_SETS = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
_MARKS = {"strike": Mark.STRUCK, "striked": Mark.STRUCK, "super": Mark.RAISED, "sub": Mark.LOWERED}
_FLAGS = {"b": "is_bold", "v": "is_hidden"}
_SKIPPED = {"colortbl", "listtable", "nonshppict", "shprslt", "nonesttables", "xe", "tc", "pntxta", "pntxtb"}
_ENTERED = {"shppict", "shpinst", "ud", "moMath", "mmath"}
"""Optional groups that are read as if they were not there."""
_STORIES = {"footnote", "annotation", "shptxt", "dptxbxtext"}
_STORIES |= {kind + pages for kind in ("header", "footer") for pages in ("", "l", "r", "f")}
_LONGEST_HEADING = 100
_COMMENT_PROPERTIES = ("atnauthor", "atndate", "atnref", "atnparent")
_DEEPEST_TABLE = 16
_OTHER_WORDS = """
    u bin fonttbl stylesheet info upr sp ud title revtbl atrfstart fldinst pict objdata fldrslt listtext pntext
    nosupersub plain f deff fcharset ansicpg uc outlinelevel s par sect page pard intbl itap cell nestcell row nestrow
    nesttableprops trowd trleft cellx clmrg clvmrg ftnalt
"""
_WORDS = {
    word.encode()
    for words in (_CHARACTERS, _CHARACTER_SETS, _MARKS, _FLAGS, _SKIPPED, _STORIES, _COMMENT_PROPERTIES, REVISION_WORDS)
    for word in words
} | set(_OTHER_WORDS.encode().split())
"""All that the reader acts on. Most of a file's words are others, which only set type."""


@dataclass
class _State:
    """What a group inherits from the one around it."""

    story: Story
    collected: list[str] | None = None
    """Where the text goes, if it is no part of a story: a font's name, a field's code, or text to discard."""
    purpose: str = ""
    """The word that began the collecting."""
    on_close: Callable[[], object] | None = None
    mark: Mark = Mark.NONE
    is_bold: bool = False
    is_hidden: bool = False
    revision_words: tuple[tuple[str, int], ...] = ()
    change: Segment = UNCHANGED
    """What those words amount to."""
    font: int = 0
    fallback_length: int = 1
    """How many characters follow each Unicode one, for readers that don't know Unicode."""
    depth: int = 0
    """How many tables the paragraph is inside."""
    defines_nested_row: bool = False
    in_contents: bool = False
    level: int = 0
    style: int = 0


class _Reader:
    def __init__(self, source: Source) -> None:
        self.found, self.pictures = Gathered(), list[str]()
        self._source, self._body = source, Story()
        self._stack = [_State(self._body)]
        self._codec, self._default_font = "cp1252", 0
        self._font_codecs: dict[int, str] = {}
        self._font_names: dict[int, str] = {}
        self._styles: dict[int, tuple[str, int]] = {}
        self._bytes = bytearray()
        """Text not yet decoded, since a character may take several escapes."""
        self._high_surrogate = self._field_code = ""
        self._revisers: list[str] = []
        self._comment: dict[str, str] = {}
        """By one of `_COMMENT_PROPERTIES`, for the comment now being read."""
        self._comment_starts: dict[str, Position] = {}
        self._to_skip = 0

    def read(self) -> "_Reader":
        data, at, is_optional = self._source.read_bytes(), 0, False
        group_start = 0
        while match := _TOKEN.match(data, at):
            at, kind = match.end(), match.lastgroup
            if kind in ("word", "number") and not is_optional and match["word"] not in _WORDS:
                self._to_skip = 0
                continue
            if kind in ("text", "byte") or match["symbol"] in (b"\\", b"{", b"}"):
                text = bytes.fromhex(match["byte"].decode()) if kind == "byte" else match[0].translate(None, b"\r\n")
                text = match["symbol"] or text
                self._bytes += text[self._to_skip :]
                self._to_skip = max(self._to_skip - len(text), 0)
                continue
            self._flush()
            self._to_skip = 0
            if match["brace"] == b"{":
                self._open_group()
                group_start = at
            elif match["brace"] and self._close_group():
                return self._finish()
            elif match["word"] == b"bin":
                self._emit(data[at : (at := at + max(int(match["number"] or 0), 0))].hex(), is_data=True)
            elif kind != "brace" and match["symbol"] != b"*":
                word = (match["word"] or match["symbol"]).decode("latin-1")
                self._control(word, int(match["number"] or 1), is_optional)
            # Some programs write `\*` in the middle of a group's formatting, where it starts nothing.
            is_optional = match["symbol"] == b"*" and _SPACE.fullmatch(data, group_start, match.start()) is not None
        self._flush()
        self.found.notes.append(Note(Code.DAMAGED, "The file is truncated: this covers its readable start."))
        return self._finish()

    def _open_group(self) -> None:
        if len(self._stack) > MAX_NESTING:
            raise self._source.too_deep()
        self._stack.append(state := copy(self._stack[-1]))
        state.on_close = None
        if state.purpose == "stylesheet":
            name = self._collect("style")
            state.on_close = lambda: self._styles.setdefault(state.style, ("".join(name).lower(), state.level))

    def _close_group(self) -> bool:
        """Returns whether that was the document's own."""
        if len(self._stack) <= 2:
            return True
        if (state := self._stack.pop()).on_close:
            state.on_close()
        return False

    def _finish(self) -> "_Reader":
        self.found.body = self._ended(self._stack[min(len(self._stack) - 1, 1)])
        if not any(each.level for each in paragraphs_in(self.found.body)):
            bold = [each for each in paragraphs_in(self._body.bold) if _reads_as_heading(each)]
            if 0 < len(bold) <= len(surviving(self.found.body)) / 2:
                for each in bold:
                    each.level = 1
                self.found.outline_notes = [Note(Code.INFERRED, f"{count(len(bold), 'heading')} inferred from bold.")]
        return self

    def _ended(self, state: _State) -> list[Item]:
        story = state.story
        story.close_below(0)
        story.end_paragraph(0, state.level, in_contents=state.in_contents)
        return story.level(0).items

    def _collect(self, purpose: str) -> list[str]:
        state = self._stack[-1]
        state.collected, state.purpose = [], purpose
        return state.collected

    def _flush(self) -> None:
        if self._bytes:
            state = self._stack[-1]
            font = self._font_names.get(state.font, "").partition(";")[0].strip() if state.collected is None else ""
            text = self._bytes.decode("latin-1")
            if (shown := from_symbol_font(text, font) if font in SYMBOL_FONTS else text) == text:
                shown = self._bytes.decode(self._font_codecs.get(state.font, self._codec), "replace")
            self._bytes.clear()
            self._emit(shown)

    def _emit(self, text: str, *, is_data: bool = False) -> None:
        state = self._stack[-1]
        if state.purpose == "fonttbl":
            self._font_names[state.font] = self._font_names.get(state.font, "") + text
        elif state.collected is not None:
            state.collected.append(text)
        elif state.is_hidden:
            self.found.hidden.append("" if state.change.edit in REMOVALS else text)
        elif not is_data:
            state.story.runs.add(text, state.mark, state.change)
            state.story.is_all_bold &= state.is_bold or not text.strip() or state.change.edit in REMOVALS

    def _control(self, word: str, number: int, is_optional: bool) -> None:
        state = self._stack[-1]
        if state.purpose == "skipped" and word != "ud":
            return
        if word == "u":
            self._unicode(number)
        elif word in _CHARACTERS:
            self._emit(_CHARACTERS[word])
        elif not (self._begin_destination(word) or self._format(word, number)):
            if word in _SKIPPED or (is_optional and word not in _ENTERED):
                self._collect("skipped")
            elif state.collected is None:
                self._structure(word, number)

    def _unicode(self, number: int) -> None:
        unit, self._to_skip = chr(number & 0xFFFF), self._stack[-1].fallback_length
        if "\ud800" <= unit < "\udc00":
            self._high_surrogate = unit
            return
        text = (self._high_surrogate + unit).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        self._high_surrogate = ""
        font = self._font_names.get(self._stack[-1].font, "").partition(";")[0].strip()
        self._emit(from_symbol_font(text, font) if "\uf000" <= text <= "\uf0ff" else text)

    def _begin_destination(self, word: str) -> bool:
        """For a word that says what its group holds. Returns whether it is one."""
        state, story = self._stack[-1], self._stack[-1].story
        is_shown = (state.collected is None or state.purpose == "sp") and not state.is_hidden
        change = state.change
        if word in ("fonttbl", "stylesheet", "info", "upr", "sp"):
            self._collect(word)
        elif word == "ud":
            state.collected, state.purpose = self._stack[-3].collected, self._stack[-3].purpose
        elif word in ("title", "revtbl", "atrfstart", "fldinst", *_COMMENT_PROPERTIES):
            texts = self._collect(word)
            state.on_close = lambda: self._use_collected(word, "".join(texts).strip(), story)
        elif word in ("pict", "objdata"):
            texts = self._collect(word)
            if is_shown:
                state.on_close = lambda: self._use_picture(word, "".join(texts).strip(), story, change)
        elif word == "nesttableprops":
            state.defines_nested_row = True
        elif word == "fldrslt" and is_shown and change.edit not in REMOVALS:
            runs, start = story.runs, story.runs.position
            if link := re.match(r'HYPERLINK\s+"?([^"\s\\][^"]*)', self._field_code):
                state.on_close = lambda: runs.add_aside(link_suffix(runs.words_since(start), link[1]), change)
            self._field_code = ""
        elif word in ("listtext", "pntext") and is_shown:
            state.story = Story()
            state.on_close = lambda: setattr(story.runs, "label", _list_label(state.story.runs.words_since(0)))
        elif word in _STORIES and is_shown:
            state.story, state.mark, state.depth, state.level = Story(), Mark.NONE, 0, 0
            if word == "annotation":
                state.revision_words, state.change = (), UNCHANGED
            state.on_close = lambda: self._use_story(word, state, story, change)
        else:
            return False
        return True

    def _use_collected(self, word: str, text: str, story: Story) -> None:
        if word == "title":
            self.found.title = text
        elif word == "revtbl":
            self._revisers = text.split(";")
        elif word == "atrfstart":
            self._comment_starts[text] = Position(story.runs, story.runs.position)
        elif word == "fldinst":
            self._field_code = text
        else:
            self._comment[word] = text

    def _use_picture(self, word: str, data: str, story: Story, change: Segment) -> None:
        self.pictures.append(f"{zlib.crc32(data.encode('utf-8', 'replace'))}\tnumber {len(self.pictures) + 1}")
        if word == "pict":
            story.runs.add_aside(PICTURE_MARK, change)
        elif change.edit not in REMOVALS:
            self.found.unread["embedded object"] += 1

    def _use_comment(self, content: list[Item], outer: Story) -> None:
        said, self._comment = self._comment, {}
        time = re.fullmatch(r"-?\d{1,10}", said.get("atndate", ""))
        edit = Edit.REPLY if "atnparent" in said else Edit.COMMENT
        comment = revision(edit, said.get("atnauthor"), date_of(int(time[0]) if time else 0))
        outer.runs.add_comment(comment.saying(live_text(content)), self._comment_starts.get(said.get("atnref", "")))
        self.found.add_comment(comment.author, content)

    def _use_story(self, word: str, state: _State, outer: Story, change: Segment) -> None:
        content = self._ended(state)
        if word == "footnote":
            outer.runs.add_note(self.found, content, change, is_endnote=state.story.is_endnote)
        elif word == "annotation":
            self._use_comment(content, outer)
        elif word.startswith(("header", "footer")):
            self.found.add_running_text(content, is_header=word.startswith("header"))
        else:
            outer.boxes += content

    def _format(self, word: str, number: int) -> bool:
        """For a word that sets how text is decoded or looks. Returns whether it is one."""
        state = self._stack[-1]
        if word in _MARKS:
            state.mark = state.mark | _MARKS[word] if number else state.mark & ~_MARKS[word]
        elif word in _FLAGS:
            setattr(state, _FLAGS[word], bool(number))
        elif word in REVISION_WORDS:
            words = dict(state.revision_words) | {word: number}
            state.revision_words, state.change = tuple(words.items()), change_of(words, self._revisers)
        elif word == "nosupersub":
            state.mark &= Mark.STRUCK
        elif word == "plain":
            state.mark, state.font = Mark.NONE, self._default_font
            state.is_bold = state.is_hidden = False
            state.revision_words, state.change = (), UNCHANGED
        elif word in ("f", "deff"):
            state.font, self._default_font = number, number if word == "deff" else self._default_font
        elif word == "fcharset" and number in _CODE_PAGES:
            self._font_codecs[state.font] = _CODE_PAGES[number]
        elif word in ("ansicpg", *_CHARACTER_SETS):
            with suppress(LookupError):
                self._codec = codecs.lookup(_CHARACTER_SETS.get(word, f"cp{number}")).name
        elif word == "uc":
            state.fallback_length = number
        elif word == "outlinelevel":
            state.level = number + 1 if 0 <= number < 9 else 0
        elif word == "s":
            name, level = self._styles.get(number, ("", 0))
            named = re.match(r"\s*heading (\d)", name)
            state.style, state.level = number, level or (int(named[1]) if named else 0)
            state.in_contents = re.match(r"\s*(?:toc|contents) \d", name) is not None
        else:
            return False
        return True

    def _structure(self, word: str, number: int) -> None:
        state, story = self._stack[-1], self._stack[-1].story
        nested = max(state.depth, 2)
        if word in ("par", "\n", "\r", "sect", "page"):
            if state.change.edit:
                story.runs.add_break(state.change)
            if state.change.edit not in REMOVALS:
                story.end_paragraph(state.depth, state.level, in_contents=state.in_contents)
            elif not story.runs.words_since(0).strip():
                story.runs.label = ""
        elif word == "pard":
            state.depth, state.in_contents, state.level = 0, False, 0
        elif word == "intbl":
            state.depth = max(state.depth, 1)
        elif word == "itap" and number > 0:
            state.depth = min(number, _DEEPEST_TABLE)
        elif word in ("cell", "nestcell"):
            story.end_paragraph(depth := 1 if word == "cell" else nested, state.level, in_contents=state.in_contents)
            story.end_cell(depth)
        elif word in ("row", "nestrow"):
            story.end_row(1 if word == "row" else nested)
        elif word in ("trowd", "trleft", "cellx", "clmrg", "clvmrg"):
            story.level(nested if state.defines_nested_row else 1).define_row(word, number)
        elif word == "ftnalt":
            story.is_endnote = True


def _list_label(typed: str) -> str:
    label = typed.strip()
    if not label:
        return ""
    return f"{label} " if any(map(str.isalnum, label)) and label != "o" else "• "


def _reads_as_heading(paragraph: Paragraph) -> bool:
    return 0 < len(paragraph.bare) <= _LONGEST_HEADING and not paragraph.bare.endswith((".", ",", ";"))


def gather(source: Source) -> Gathered:
    return _Reader(source).read().found


def fingerprints(source: Source) -> dict[str, list[str]]:
    return {"Pictures and embedded files": _Reader(source).read().pictures}
