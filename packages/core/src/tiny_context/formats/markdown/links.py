"""The links and anchors of Markdown, with their positions."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache
from html import unescape
from typing import TYPE_CHECKING, Any

from tiny_context.formats.html.links import Mention, html_mentions, record_mention
from tiny_context.formats.markdown.reader import without_front_matter
from tiny_context.model.links import Markup
from tiny_context.model.values import LineIndex, Position
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_REFERENCE_USE = re.compile(r"(?<![\w\])])\[([^\[\]^][^\[\]]*)\]\[([^\[\]^][^\[\]]*)?\]")
_SLUG_CATEGORIES = {"Ll", "Lu", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "Pc"}
"""Letters, marks, digits and the underscore."""
_CUSTOM_ID = re.compile(r"\{:?\s*#([\w:.-]+)\s*\}\s*$")


def github_slug(title: str) -> str:
    kept = (each for each in title.lower() if each in " -" or unicodedata.category(each) in _SLUG_CATEGORIES)
    return "".join(kept).replace(" ", "-")


@cache
def _parser() -> "MarkdownIt":
    """Its inline rules say where they matched, which tokens alone do not."""
    from markdown_it import MarkdownIt, rules_inline

    parser = MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": 50})
    parser.enable(["table", "strikethrough"])
    for name in ("link", "image", "html_inline"):
        parser.inline.ruler.at(name, _noting(name, getattr(rules_inline, name)))
    return parser


def _noting(name: str, rule: Callable[["StateInline", bool], bool]) -> Callable[["StateInline", bool], bool]:
    def noting_rule(state: "StateInline", silent: bool) -> bool:
        start = state.pos
        matched = rule(state, silent)
        # An image's description is parsed again as a text of its own.
        if silent or state.src is not state.env["text"]:
            return matched
        mentions: list[Mention] = state.env["mentions"]
        if not matched:
            if name == "link" and (use := _REFERENCE_USE.match(state.src, start)):
                mentions.append(Mention("label", use[2] or use[1], start, use.end()))
        elif name == "html_inline":
            found = html_mentions(state.src[start : state.pos])
            mentions += [each._replace(start=start + each.start, end=start + each.end) for each in found]
        elif state.src[state.pos - 1] == ")":
            label_end = state.md.helpers.parseLinkLabel(state, start + (name == "image"))
            mentions += _destination(name, state.src, label_end + 2)
        return matched

    return noting_rule


def _destination(role: str, text: str, start: int) -> list[Mention]:
    while text[start : start + 1] in (" ", "\t", "\n"):
        start += 1
    found = _parser().helpers.parseLinkDestination(text, start, len(text))
    bracketed = text.startswith("<", start)
    return [Mention(role, found.str, start + bracketed, found.pos - bracketed)] if found.ok else []


def read_links(source: Source) -> Markup:
    text = without_front_matter(read_text(source))
    parser, lines, markup = _parser(), text.split("\n"), Markup()
    tokens: list[Token] = []
    env: dict[str, Any] = {}
    parser.block.parse(text, parser, env, tokens)
    headings: list[tuple[int, int, str]] = []
    cursor = Position(0, 0)
    for index, token in enumerate(tokens):
        if not token.map or token.type not in ("inline", "html_block", "definition"):
            continue
        first, content = token.map[0] + 1, token.content
        mentions: list[Mention] = []
        if token.type == "html_block":
            mentions = html_mentions(content)
            for tag in re.finditer(r"(?is)<h([1-6])\b[^>]*>(.{,2000}?)</h\1>", content):
                title = unescape(re.sub(r"<[^>]*>", "", tag[2])).strip()
                headings.append((first + content.count("\n", 0, tag.start()), int(tag[1]), title))
        elif token.type == "definition":
            content = "\n".join(lines[slice(*token.map)])
            is_footnote = token.meta["label"].startswith("^")
            mentions = [] if is_footnote else _destination("link", content, content.find("]:") + 2)
        elif (is_heading := tokens[index - 1].type == "heading_open") or re.search(r"\][(\[]|<", content):
            children = parser.inline.parse(content, parser, env | {"text": content, "mentions": mentions}, [])
            if is_heading:
                words = (each.content for each in children if each.type in ("text", "text_special", "code_inline"))
                headings.append((first, int(tokens[index - 1].tag[1]), "".join(words)))
        # The cells of a table share a line, so each is sought after the one before.
        column = cursor.column if cursor.line == first else 0
        if mentions:
            _place(markup, sorted(mentions, key=lambda each: each.start), content, lines, Position(first, column))
        cursor = Position(first, max(lines[first - 1].find(content, column) + len(content), column))
    _add_headings(markup, headings, len(lines) - (not lines[-1]))
    return markup


def _place(markup: Markup, mentions: list[Mention], content: str, lines: list[str], start: Position) -> None:
    """A block's content is its lines less their markers and indentation, so each line of it is sought in the source."""
    index, content_lines = LineIndex(content), content.split("\n")
    shifts: dict[int, int | None] = {}
    for mention in mentions:
        row, column = index.position(mention.start)
        line, part = lines[start.line + row - 2], content_lines[row - 1]
        begin = start.column if row == 1 else 0
        if row not in shifts:
            found = line.find(part.lstrip(), begin)
            shifts[row] = None if found < 0 else found - (len(part) - len(part.lstrip()))
        if (shift := shifts[row]) is None:
            # The parser changed the line, as it does a table cell's escaped pipes.
            column = max(line.find(content[mention.start : mention.end], begin + column - 1), 0) + 1
        else:
            column += shift
        record_mention(markup, mention, Position(start.line + row - 1, column))


def _add_headings(markup: Markup, headings: list[tuple[int, int, str]], last_line: int) -> None:
    """As on GitHub, a repeated slug gets -1, -2 and so on."""
    repeats: Counter[str] = Counter()
    slugs: set[str] = set()
    for index, (line, level, title) in enumerate(headings):
        later = (headings[each] for each in range(index + 1, len(headings)))
        end = next((start - 1 for start, its_level, _ in later if its_level <= level), last_line)
        slug = plain = github_slug(title)
        while slug in slugs:
            repeats[plain] += 1
            slug = f"{plain}-{repeats[plain]}"
        slugs.add(slug)
        markup.anchors[slug] = line, max(end, line)
        if custom := _CUSTOM_ID.search(title):
            markup.anchors[custom[1]] = markup.anchors[slug]
