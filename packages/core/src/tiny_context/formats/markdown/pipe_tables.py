"""The pipe tables in a Markdown file, as grids."""

from tiny_context.formats.office.marks import Mark, marked_text
from tiny_context.model.grid import Grid
from tiny_context.model.locator import Locator, Unit
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text


def read_grids(source: Source) -> list[Grid]:
    """A cell is its text as shown: `**12**` is 12."""
    from markdown_it import MarkdownIt

    grids: list[Grid] = []
    in_cell = False
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(read_text(source)):
        if token.type == "table_open" and token.map:
            lines = Locator.of(Unit.LINES, token.map[0] + 1, token.map[1])
            grids.append(Grid(name=str(len(grids) + 1), rows=[], locator=lines))
        elif token.type == "tr_open":
            grids[-1].rows.append([])
        elif token.type == "inline" and in_cell:
            runs, mark = [], Mark.NONE
            for child in token.children or []:
                mark = {"s_open": Mark.STRUCK, "s_close": Mark.NONE}.get(child.type, mark)
                runs.append((child.content, mark))
            grids[-1].rows[-1].append(marked_text(runs, keep_struck=False).strip() or marked_text(runs))
        in_cell = token.type in ("th_open", "td_open")
    return grids
