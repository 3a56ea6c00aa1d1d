"""The wording of query_file's reply."""

from collections import defaultdict
from itertools import islice

from tiny_context.formats import Layout, ocr_advice
from tiny_context.inputs.selection import unreached_note
from tiny_context.model.context import hint
from tiny_context.model.document import CELL_SEPARATOR, NO_TEXT_LAYER
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.locator import Unit
from tiny_context.model.notes import LEFT_FOR_LATER, Code, Note, by_file
from tiny_context.reply.masking import masked
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import clip, count, listing, one_line
from tiny_context.reply.tokens import budget_cost
from tiny_context.search.excerpts import FORMULA, Hit
from tiny_context.search.lookup import MissingWord
from tiny_context.search.results import Results
from tiny_context.sources.source import Source
from tiny_context.tools.image_offers import offer_for_hits, offer_for_notes
from tiny_context.tools.query_file.data import MOST_RESULTS, HitData, QueryData
from tiny_context.tools.query_file.result import Request, Result

_FILE_NOTES_SHOWN = 3
_MOST_FILES_LISTED = 200
_TALLY_TOKENS = 8
_BEAR_ON_A_HIT = (
    *(Code.TRACKED_CHANGES, Code.ENCODING, Code.INVALID_BYTES, Code.UNSAVED_FORMULA),
    *(Code.LIMIT, Code.RECOGNISED),
)
_UNSEARCHED = {
    Code.NO_TEXT_LAYER: f"pages with {NO_TEXT_LAYER} were not searched.",
    Code.NOT_YET_RECOGNISED: "pages that OCR has yet to read were not searched. Repeat the call to go on.",
    Code.NOT_YET_READ: "time ran out, so some pages or messages were not searched. Repeat the call to go on.",
    Code.DAMAGED: "damaged parts were not searched.",
}
_WORTH_REFERRING = 200
"""Characters from which a repeated excerpt is referred to, not shown again."""


def reply(result: Result) -> Draft[QueryData]:
    request, selection, results = result
    where = listing(request.paths, 3) + (f" ({count(results.files, 'file')})" if selection.is_batch else "")
    page = Page(f"{where} · {_found(request, results)}")
    if results.unreached:
        page.note(unreached_note(results.unreached, "searched"))
    page.note(*_weak_notes(request, results), *_missing_notes(results.missing))
    if results.headings:
        page.aside("Its headings: " + " · ".join(one_line(masked(title), 50) for title in results.headings))
    if results.method:
        page.note(results.method)
    if results.cut_short:
        page.note(Note(Code.LIMIT, "The query is long, so only its start was searched for."))
    page.note(*_file_notes(results, is_batch=selection.is_batch))
    selection.report(page)
    mentioned = {hit.path for hit in results.hits} | results.notes.keys()
    sources = {source.name: source for source in selection.sources if source.name in mentioned}
    _offer_images(page, sources, results, is_batch=selection.is_batch)

    shown: list[Hit] = []
    walked = {name: source for name, source in sources.items() if not source.is_named}
    for hit in results.hits:
        if hit.path in walked:
            hit = _masked(hit, in_code=walked[hit.path].format.layout is Layout.CODE)
        if not shown:
            hit = _fitted(hit, page.room - _TALLY_TOKENS * request.by_file, named=selection.is_batch)
        tally = results.by_file.get(hit.path)
        if not hit.text or not page.add(_shown(_unless_repeated(hit, shown), named=selection.is_batch, tally=tally)):
            break
        shown.append(hit)
    listed = _list_other_files(page, results, request.offset + len(shown))
    following = _next_offset(request, results, shown, listed)
    if results.other_uses and len(shown) == len(results.hits):
        page.add("Also in: " + _places(results.other_uses, Unit.LINES))
    if results.deleted_in:
        page.add("Also in deleted text, which `changes` reads: " + _places(results.deleted_in, Unit.PARAS))
    if closing := _closing(request, results, len(shown) + listed, following):
        page.close(closing)
    data: QueryData = {
        "hits": list(map(_hit_data, shown)),
        "total": results.total,
        "weak": results.is_weak and bool(shown),
        "next": following,
        "skipped": selection.skipped,
    }
    if request.by_file:
        data["files"] = [{"path": path, "count": n} for path, n in islice(results.by_file.items(), MAX_DATA_ENTRIES)]
    return page.finish(data, results.raw_tokens)


def _found(request: Request, results: Results) -> str:
    if not results.hits and not results.passed and not results.by_file:
        return "no matches"
    unit = "line" if request.regex else "passage"
    found = (
        f"weak match: {count(results.total, unit)} with some of the words"
        if results.is_weak
        else count(results.total, f"matching {unit}")
    )
    return found + (f" in {count(len(results.by_file), 'file')}" if request.by_file else "")


def _weak_notes(request: Request, results: Results) -> list[Note]:
    if not results.is_weak or not results.hits or request.offset:
        return []
    if request.by_file:
        return [Note(Code.WEAK_MATCH, "No passage has all the words, so these files have only some of them.")]
    advice = "other wordings" if request.wordings else "wordings in the terms that the file would use"
    return [Note(Code.WEAK_MATCH, f"The hits hold little of the query. If they don't answer it, try {advice}.")]


def _list_other_files(page: Page, results: Results, start: int) -> int:
    """Those past the quoted ones, by name and count. Returns how many fit."""
    others = [f"{path} ({n:,})" for path, n in islice(results.by_file.items(), start, start + _MOST_FILES_LISTED)]
    return page.add_while_fitting(others) if others and page.add("Other files:") else 0


def _next_offset(request: Request, results: Results, shown: list[Hit], listed: int) -> int | None:
    if request.by_file:
        reached = request.offset + len(shown) + listed
        return reached if reached < len(results.by_file) else None
    if not (results.has_more or results.has_more_formulas or len(shown) < len(results.hits)):
        return None
    # Formulas follow all the text in the whole list, so they count only once that has been shown.
    text_is_left = results.has_more or any(hit.mark != FORMULA for hit in results.hits[len(shown) :])
    return request.offset + sum(hit.mark != FORMULA or not text_is_left for hit in shown)


def _offer_images(page: Page, sources: dict[str, Source], results: Results, *, is_batch: bool) -> None:
    """For what the hits mark, and for the first file with pages that could not be searched."""
    for name in dict.fromkeys(hit.path for hit in results.hits if hit.path in sources):
        offer_for_hits(page, sources[name], [hit for hit in results.hits if hit.path == name], named=is_batch)
    unread = [name for name, notes in results.notes.items() if any(note.code is Code.NO_TEXT_LAYER for note in notes)]
    for name in unread[:1] if is_batch else results.notes:
        offer_for_notes(page, sources[name], results.notes[name])


def _masked(hit: Hit, *, in_code: bool) -> Hit:
    def under_header(text: str) -> str:
        """A table's header tells which of a row's cells is a password."""
        return masked(f"{hit.header}\n{text}", in_code=in_code)[len(f"{hit.header}\n") :]

    text = under_header(hit.text)
    # The marks of a change inside a credential would hide its shape.
    if hit.versions and any(under_header(each) != each for each in hit.versions):
        text = f"Before its tracked changes: {under_header(hit.versions[0])}"
    others = {name: masked(getattr(hit, name), in_code=in_code) for name in ("heading", "table", "lead_in", "run_on")}
    return hit._replace(text=text, footnotes=tuple(map(masked, hit.footnotes)), **others)  # type: ignore[arg-type]


def _shown(hit: Hit, *, named: bool, tally: int | None = None) -> str:
    place = (f"{hit.path} " if named else "") + str(hit.locator) + (f" ({hit.mark})" if hit.mark else "")
    place += f" · {count(tally, 'match', 'matches')}" if tally else ""
    heading = "" if hit.heading == hit.locator.sheet else _short_heading(hit.heading)
    lines = [f"[{place}] {heading}".rstrip()]
    is_grid = hit.locator.unit is Unit.ROWS
    if hit.table and not heading.endswith(hit.table):
        lines.append(f"table: {one_line(hit.table, 140)}")
    if hit.header:
        header = CELL_SEPARATOR.join(hit.header.split("\t")) if is_grid else hit.header
        lines.append("header: " + clip(header.replace("\n", "\nheader: "), 600))
    if hit.columns:
        lines.append(CELL_SEPARATOR.join(["row", *hit.columns]))
    text = "…" * hit.cut_before + hit.text + "…" * hit.cut_after
    if hit.numbers is None:
        title, _, body = text.partition("\n")
        text = body if body.strip() and title == heading.rpartition(" > ")[2] else text
        lines += [line for line in [hit.lead_in, *text.split("\n"), hit.run_on] if line.strip()]
    else:
        for number, line in zip(hit.numbers, text.split("\n"), strict=False):
            if line.strip():
                lines.append(CELL_SEPARATOR.join([str(number), *line.split("\t")]) if is_grid else f"{number}\t{line}")
    return "\n".join([*lines, *(one_line(note, 300) for note in hit.footnotes)])


def _unless_repeated(hit: Hit, shown: list[Hit]) -> Hit:
    earlier = next((each for each in shown if each.text == hit.text), None)
    if not earlier or len(hit.text) < _WORTH_REFERRING:
        return hit
    place = (f"{earlier.path} " if earlier.path != hit.path else "") + str(earlier.locator)
    return hit._replace(text=f"(the same text as {place})", numbers=None)


def _short_heading(path: str) -> str:
    """The nearest headings tell the most, so a long path loses its start."""
    titles = [one_line(title, 80 if " " in title else 200) for title in path.split(" > ")]
    while len(titles) > 1 and sum(map(len, titles)) > 120:
        del titles[0]
    return " > ".join(titles)


def _fitted(hit: Hit, room: float, *, named: bool) -> Hit:
    """The best hit is cut down rather than left out."""
    while hit.text and budget_cost(_shown(hit, named=named) + "\n") > room:
        hit = hit.narrowed()
    return hit


def _places(uses: list[tuple[str, int]], unit: Unit) -> str:
    lines_by_file = defaultdict(list)
    for name, line in uses:
        lines_by_file[name].append(str(line))
    places = [f"{name} {unit} {listing(lines, 8)}" for name, lines in lines_by_file.items()]
    return listing(places, 20, "; ")


def _closing(request: Request, results: Results, shown: int, following: int | None) -> str:
    if not results.hits:
        if last := results.passed or len(results.by_file):
            return f"The list ends after {count(last, 'file' if request.by_file else 'hit')}, so lower the offset."
        notes = (note for each in results.notes.values() for note in each)
        if results.unreached or any(note.code in LEFT_FOR_LATER for note in notes):
            return f"Nothing matches so far. Go on with {request.again()}"
        return _instead(request, results.missing)
    if following is None:
        return ""
    if request.by_file:
        return f"{count(len(results.by_file) - following, 'more file')}: {request.again(offset=following)}"
    more = request.again(max_results=MOST_RESULTS, offset=following)
    if shown < len(results.hits):
        return f"{count(len(results.hits) - shown, 'more hit')} did not fit: {more}"
    first = f"{'First' if request.regex else 'Best'} {shown}"
    return f"{f'Hits {request.offset + 1}-{request.offset + shown}' if request.offset else first} shown. More: {more}"


def _instead(request: Request, missing: list[MissingWord]) -> str:
    respelt = request.query
    for word, nearest, _, parts in missing:
        respelt = respelt.replace(word, nearest[0] if nearest else " ".join(parts) or word)
    if respelt != request.query:
        return f"Nothing matches. Try {request.again(query=respelt)}"
    if request.regex:
        return "Nothing matches. Loosen the pattern, or leave regex off to search for words."
    return f"Nothing matches. Try other words, or see what is there: {hint('file_map', path=request.paths[0])}"


def _missing_notes(missing: list[MissingWord]) -> list[Note]:
    def described(each: MissingWord) -> str:
        if each.used:
            return f"{each.word} (searched instead for {', '.join(each.nearest)})"
        return each.word + (f" (nearest: {', '.join(each.nearest)})" if each.nearest else "")

    return (
        [Note(Code.NOT_FOUND, f"Not found: {listing(list(dict.fromkeys(map(described, missing))), 8)}.")]
        if missing
        else []
    )


def _file_notes(results: Results, *, is_batch: bool) -> list[Note]:
    """In a batch, what the files with hits lack, and which files could not be searched whole."""
    if not is_batch:
        return [note for notes in results.notes.values() for note in notes]
    with_hits = {hit.path for hit in results.hits}
    said = []
    for code, text in _UNSEARCHED.items():
        if names := [name for name, notes in results.notes.items() if any(note.code is code for note in notes)]:
            advice = ocr_advice() if code is Code.NO_TEXT_LAYER else ""
            said.append(Note(code, text + advice, path=listing(names, 3)))
    lacking = {
        name: [note for note in notes if note.code in _BEAR_ON_A_HIT]
        for name, notes in results.notes.items()
        if name in with_hits
    }
    return said + by_file(lacking.items(), 0)[:_FILE_NOTES_SHOWN]


def _hit_data(hit: Hit) -> HitData:
    data: HitData = {
        "path": hit.path,
        "locator": hit.locator.to_data(),
        "heading": hit.heading,
        "text": hit.text,
        "match": {"offset": hit.match.start, "length": hit.match.end - hit.match.start},
    }
    if hit.header:
        data["header"] = hit.header
    if hit.table:
        data["table"] = hit.table
    if hit.columns:
        data["columns"] = list(hit.columns)
    if hit.footnotes:
        data["footnotes"] = list(hit.footnotes)
    if hit.versions:
        data["deleted"] = True
    return data
