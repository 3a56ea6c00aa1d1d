"""The text outside the body: footnotes, endnotes, comments, headers and footers, each under a heading of its own."""

import re
from collections.abc import Iterator

from tiny_context.formats.docx.references import Anchor
from tiny_context.formats.docx.revisions import change_of, stands_for
from tiny_context.formats.docx.story import Definitions, StoryReader
from tiny_context.formats.docx.styles import is_on
from tiny_context.formats.office.blocks import BlockWriter
from tiny_context.formats.office.markup import R, W, is_true
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.parts import Part
from tiny_context.formats.office.revisions import comment_on
from tiny_context.formats.office.story import Item, former_text, introduced, is_removed, live_text, paragraphs_in
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.redlines import Edit, Redline, merged
from tiny_context.reply.phrases import one_line

_PAGE_NUMBER = r"(?i)\W*(?:page\s*)?(?:\d{1,3}|[ivx]{1,5})?(?:\s*(?:of|/)\s*\d+)?\W*"


def write_margins(main: Part, definitions: Definitions, writer: BlockWriter) -> None:
    # Headers can hold comments, so they are read before the comments and written after them.
    running = {kind: list(_running_text(main, definitions, kind)) for kind in ("header", "footer")}
    writer.write_margin("Footnotes", list(_notes(main, definitions, "footnote")))
    writer.write_margin("Endnotes", list(_notes(main, definitions, "endnote")))
    writer.write_margin("Comments", list(_comments(main, definitions, writer)))
    writer.write_margin("Page headers", running["header"])
    writer.write_margin("Page footers", running["footer"])


def filled_in(redlines: dict[int, Redline], main: Part, definitions: Definitions) -> dict[int, Redline]:
    """With the text of each comment and deleted note in the place of its stand-in."""
    wanted = {found[0] for redline in redlines.values() for each in redline if (found := stands_for(each))}
    notes = {kind: next(_stories(main, definitions, kind), None) for kind in sorted(wanted - {"comment"})}
    filled: dict[int, Redline] = {}
    for number, redline in redlines.items():
        segments: Redline = []
        for segment in redline:
            kind, story_id = stands_for(segment) or ("", "")
            if not kind:
                segments.append(segment)
            elif kind == "comment" and story_id in definitions.references.comments:
                segments.append(definitions.references.comments[story_id])
            elif (part := notes.get(kind)) and story_id in part[1]:
                text = former_text(part[0].read(part[1][story_id]))
                segments.append(segment._replace(text=f"[{kind}: {text}]", edit=Edit.DELETED))
        if any(each.edit for each in segments):
            filled[number] = merged(segments)
    return filled


def _stories(main: Part, definitions: Definitions, kind: str) -> Iterator[tuple[StoryReader, dict[str, Element]]]:
    """The reader of the part that holds notes or comments, and its stories by id."""
    for part in main.related(kind + "s")[:1]:
        definitions.numbering.start_story()
        yield StoryReader(part, definitions), {each.get(W + "id", ""): each for each in part.root.iter(W + kind)}


def _notes(main: Part, definitions: Definitions, kind: str) -> Iterator[Item]:
    """Only those that the text refers to: the rest are separators, or belong to deleted text."""
    marks = definitions.references.notes[kind].marks
    missing = set(marks)
    for reader, notes in _stories(main, definitions, kind) if marks else ():
        for note_id, mark in list(marks.items()):
            if note_id in notes:
                missing.discard(note_id)
                content = reader.read(notes[note_id])
                has_own_mark = notes[note_id].find(f".//{W}{kind}Ref") is not None
                yield from introduced(mark, content, repeated="" if has_own_mark else mark[2:-1])
    if missing:
        main.omissions.things[f"missing {kind}"] += len(missing)


def _comments(main: Part, definitions: Definitions, writer: BlockWriter) -> Iterator[Item]:
    anchors = definitions.references.anchors
    threads = {_attributes(each).get("paraId"): _attributes(each) for each in main.related_root("commentsExtended")}
    for reader, comments in _stories(main, definitions, "comment"):
        for comment_id in dict.fromkeys([*anchors, *comments]):
            if (comment := comments.get(comment_id)) is None:
                continue
            paragraph_ids = [_attributes(each).get("paraId", "") for each in comment.iter(W + "p")]
            thread = next((threads[each] for each in paragraph_ids if each in threads), {})
            opening = "Reply" if "paraIdParent" in thread else "Comment"
            if author := comment.get(W + "author"):
                opening += f" by {one_line(author)}"
            if "paraIdParent" not in thread and comment_id in anchors:
                opening += _subject(anchors[comment_id], writer)
            content, state = reader.read(comment), "resolved" if is_true(thread.get("done")) else ""
            is_reply = "paraIdParent" in thread
            subject = "" if is_reply else comment_on(anchors.get(comment_id, Anchor()).words)
            definitions.references.comments[comment_id] = change_of(comment)._replace(
                text=live_text(content),
                edit=Edit.REPLY if is_reply else Edit.COMMENT,
                detail=", ".join(filter(None, [subject, state])),
            )
            yield from introduced(f"{opening}, {state}:" if state else f"{opening}:", content)


def _attributes(element: Element) -> dict[str, str]:
    """By local name, since the namespaces of Word's extensions change with its versions."""
    return {str(name).rpartition("}")[2]: str(value) for name, value in element.items()}


def _subject(anchor: Anchor, writer: BlockWriter) -> str:
    words = one_line(anchor.words, 80)
    subject = f' on "{words}"' if words else ""
    if anchor.paragraph and anchor.paragraph.start >= 0:
        subject += f" ({Locator.of(Unit.PARAS, writer.number_at(anchor.paragraph.start))})"
    return subject


def _running_text(main: Part, definitions: Definitions, kind: str) -> Iterator[Item]:
    """Each distinct header or footer once, without those that are only a page number."""
    in_use = _in_use(main, kind)
    ids = [each.get(R + "id") for each in main.root.iter(f"{W}{kind}Reference")]
    parts = {part.name: part for part in map(main.follow, sorted(ids, key=lambda each: each not in in_use)) if part}
    shown = {part.name for part in map(main.follow, in_use) if part}
    seen = set()
    for part in parts.values():
        definitions.numbering.start_story()
        has_fields = next(part.root.iter(W + "fldChar", W + "fldSimple", W + "pgNum"), None) is not None
        for item in StoryReader(part, definitions).read(part.root):
            paragraphs = list(paragraphs_in([item]))
            text = " ".join(each.text for each in paragraphs)
            if is_removed(item):
                yield item
            elif text not in seen and not (has_fields and re.fullmatch(_PAGE_NUMBER, text)):
                seen.add(text)
                for paragraph in paragraphs:
                    paragraph.level = 0
                yield from [item] if part.name in shown else introduced("[switched off]", [item])


def _in_use(main: Part, kind: str) -> list[str | None]:
    """The ids of the headers or footers that some page shows. Word keeps the others, though they are switched off."""
    has_even = is_on(main.related_root("settings").find(W + "evenAndOddHeaders"))
    inherited: dict[str | None, str | None] = {}
    used = []
    for section in main.root.iter(W + "sectPr"):
        for reference in section.iterfind(f"{W}{kind}Reference"):
            if (pages := reference.get(W + "type")) in ("first", "even"):
                inherited[pages] = reference.get(R + "id")
            else:
                used.append(reference.get(R + "id"))
        used += ([inherited.get("first")] if is_on(section.find(W + "titlePg")) else []) + (
            [inherited.get("even")] if has_even else []
        )
    return list(filter(None, used))
