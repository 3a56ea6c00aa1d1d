"""What the prompt hook adds about each file that a prompt names."""

import os
import re
from contextlib import suppress

from tiny_context import ToolError, call
from tiny_context_hooks.permissions import Permissions
from tiny_context_hooks.protocol import Event
from tiny_context_hooks.quoting import MOST_FILES, QUOTED, Job, format_of, overview, quoted, sections_from

_ROWS = {"table", "sheets"}
_LONGEST_QUESTION = 1_000
_ASKS_FOR_CHANGES = re.compile(
    r"(?i)\b(?:diff(?:er(?:s|ed|ent|ences?)?)?|compar(?:e|ed|ing|ison)|changed|changes?(?=\s+(?:between|from|since))"
    r"|what changes|what(?:['\u2019]?s| is) new|versus|vs)\b"
)
_HITS_BESIDE_CHANGES = 2
_IDENTIFIER = re.compile(
    r"(?<![\w.:-])(?:(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{5,}|\d{5,}|\d{1,3}(?:\.\d{1,3}){3})(?![\w:-])"
)
"""A request, order or trace ID, or an address."""
_PLACE_WORDS = {"pages": "page", "slide": "slide", "lines": "line"}
"""By a locator's key, what a prompt calls such a place."""
_SAYS_NOTHING_SPECIFIC = re.compile(
    r"a|about|an|analy[sz]e|and|are|at|between|brief(ly)?|can|check|contains?|contents?|could|deck|describe|do|docs?|documents?"
    r"|does|explain|files?|for|gist|give|go|have|help|here|hi|i|in|inside|into|is|it|its|just|key|like|look|main|me|my"
    r"|need|of|on|open|out|outline|over|overview|pdf|please|points|quick(ly)?|read|review|s|says?|see|short|show|skim"
    r"|structure|summari[sz]e|summary|take|tell|thanks|that|the|these|this|through|tl|tldr|dr|to|up|us|want|what|whats"
    r"|against|from|has|since|two|versions?|was|with|would|you"
)


def context_about(event: Event, paths: list[str], question: str) -> str | None:
    permissions = Permissions(event)
    paths = [event.for_server(path) for path in paths if permissions.may_show(event.resolve(path), named_by_user=True)]
    if not paths or not (sections := sections_from(event, _jobs(paths[:MOST_FILES], question))):
        return None
    folders = [name for name in re.findall(r"[\w./~-]*\w/(?![\w-])", question) if os.path.isdir(event.resolve(name))]
    lead = (
        f"tiny-context looked in the files that the prompt names. {QUOTED} It is only a part: if it doesn't settle the "
        "question, go on with query_file, read_section, query_table, summarize_log or diff_files."
        + (f" Only the first {MOST_FILES} of {len(paths)} files were looked at." if len(paths) > MOST_FILES else "")
        + (" The folders that it names were NOT looked in, and may change the answer." if folders else "")
    )
    return "\n".join([lead, *sections])


def _jobs(paths: list[str], question: str) -> list[Job]:
    if len(paths) == 2 and _ASKS_FOR_CHANGES.search(question):
        # The files may be unrelated, or agree on the point in question, so each also speaks for itself.
        query = _query_in(_ASKS_FOR_CHANGES.sub(" ", question))
        return [Job(_changes, paths[0], (paths[1],)), *(Job(_short_section, path, (query,)) for path in paths)]
    # With several files, "page 3" could be in any of them.
    return [Job(_only_section if len(paths) == 1 else _section, path, (_query_in(question),)) for path in paths]


def _changes(before: str, after: str) -> str:
    held = {format_of(before).holds, format_of(after).holds}
    if not (held == {"prose"} or held <= _ROWS):
        return ""
    return quoted(before, f"what differs in {after}", call("diff_files", {"a": before, "b": after}).text)


def _short_section(path: str, query: str) -> str:
    return _section(path, query, max_results=_HITS_BESIDE_CHANGES)


def _query_in(question: str) -> str:
    """Empty when the prompt asks nothing specific."""
    if all(_SAYS_NOTHING_SPECIFIC.fullmatch(word) for word in re.findall(r"\w+", question.lower())):
        return ""
    return " ".join(question.split())[:_LONGEST_QUESTION]


def _only_section(path: str, query: str) -> str:
    """The pages, slides or lines that the prompt names, if the file has them. A search would answer from elsewhere."""
    its_format = format_of(path)
    key = its_format.unit
    word = _PLACE_WORDS.get(key) if its_format.holds in ("prose", "events") else None
    spans = re.findall(rf"(?i)\b{word}s? (\d+)\b(?: ?(?:-|–|to) ?(\d+))?(?!,? (?:and )?\d)", query) if word else []
    if spans:
        locators = [{key: "-".join(filter(None, span))} for span in spans]
        with suppress(ToolError):
            reply = call("read_section", {"path": path, "locator": locators})
            return quoted(path, "the part that the prompt names", reply.text)
    return _section(path, query)


def _section(path: str, query: str, **limits: int) -> str:
    its_format = format_of(path)
    holds = its_format.holds
    if holds in _ROWS | {"records", "events"} and (names := _IDENTIFIER.findall(query)):
        pattern = "|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in names)
        arguments = {"path": path, "query": pattern, "regex": True, "context_lines": 0, "max_results": 30}
        if (found := call("query_file", arguments | limits)).data["hits"]:
            return quoted(path, f"the lines that hold {' or '.join(names)}", found.text)
    if holds in _ROWS | {"records"} or (holds == "data" and its_format.takes_schema and _is_array_of_objects(path)):
        # Where no table is clearly the one, the outline lists them all.
        with suppress(ToolError):
            return quoted(path, "description", call("query_table", {"path": path}).text)
    elif holds not in ("prose", "events", "files"):
        return ""
    arguments = {"path": path, "query": query}
    if holds in ("prose", "files") and query and (found := call("query_file", arguments | limits)).data["hits"]:
        return quoted(path, "the passages that best match the prompt", found.text)
    if holds == "prose" and "members" in its_format.views:
        # Mail is mostly short, and its outline says little.
        reply = call("read_section", {"path": path})
        if reply.data["next"] is None:
            return quoted(path, "the whole text", reply.text)
    return quoted(path, *overview(path, its_format))


def _is_array_of_objects(path: str) -> bool:
    """Such JSON is a table. Most other JSON is configuration, which the agent reads whole."""
    return bool(re.match(r"\s*\[\s*\{", call("read_section", {"path": path}).data["text"]))
