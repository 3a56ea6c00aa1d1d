"""What the read guard says in place of a whole file."""

import os

from tiny_context import call
from tiny_context.host import FormatInfo
from tiny_context_hooks.permissions import Permissions
from tiny_context_hooks.protocol import Event
from tiny_context_hooks.quoting import MOST_FILES, QUOTED, Job, as_call, format_of, overview, quoted, sections_from
from tiny_context_hooks.record import is_first_request

_TOO_BIG_TO_READ = 256 * 1024
"""Agents refuse or cut such a file, so any outline is better."""
_FEWEST_ENTRIES = 3


def outlines_instead(event: Event, paths: list[str], others: int) -> str | None:
    """None lets the read pass. `others` counts the small files that the same command would have printed."""
    permissions, named = Permissions(event), len(paths) + others
    paths = [event.for_server(path) for path in paths if permissions.may_show(event.resolve(path))]
    # Every path is recorded, so that repeating a command of many files passes too.
    first_requests = [path for path in paths if is_first_request(event, os.path.realpath(event.resolve(path)))]
    jobs = [Job(_section, path, (event.resolve(path),)) for path in first_requests[:MOST_FILES]]
    if not jobs or not (sections := sections_from(event, jobs)):
        return None
    if event.name == "PostToolBatch":
        lead = "Read can't open this file, but the tiny-context tools can. This is an outline, NOT its full text."
    else:
        left_out = named - len(sections)
        again = "repeat the same Read" if event.payload["tool_name"] == "Read" else "run the same command again"
        lead = (
            "tiny-context read guard: the read did not run. This is an outline, NOT the file's full text. To see the "
            f"whole file (to edit it, or to look at a scanned page), {again}: it will pass."
            + (f" Other files named and not shown: {left_out}." if left_out else "")
        )
    return "\n".join([f"{lead} {QUOTED}", *sections])


def _section(path: str, real_path: str) -> str:
    found = format_of(path)
    what, text = overview(path, found)
    is_readable = not found.is_binary and os.path.getsize(real_path) < _TOO_BIG_TO_READ
    if is_readable and found.holds in ("source", "prose") and not (text := _standing_in(path, found)):
        return ""
    return f"{quoted(path, what, text)}\nNext: {' or '.join(_next_calls(path, found))}"


def _standing_in(path: str, found: FormatInfo) -> str:
    """Of a file that the agent could read itself: an outline that leads to every part of it, or else nothing."""
    reply = call("file_map", {"path": path, "depth": 8 if found.holds == "source" else 2})
    is_cut = any("offset" in each.arguments for each in reply.follow_ups)
    is_guessed = any(note["code"] == "no_headings" for note in reply.data["notes"])
    return "" if is_cut or is_guessed or reply.data["total"] < _FEWEST_ENTRIES else reply.text


def _next_calls(path: str, found: FormatInfo) -> list[str]:
    calls: dict[str, dict[str, object]] = {"query_file": {"query": "YOUR QUESTION"}}
    if found.holds == "sheets":
        # Among several tables, none may be `t`.
        calls = {"query_table": {"sql": "YOUR SQL"}, **calls}
    elif found.holds == "table" or found.unit == "messages":
        calls = {"query_table": {"sql": "SELECT * FROM t LIMIT 20"}, **calls}
    elif found.holds == "events":
        calls = {"summarize_log": {"focus": "errors"}, **calls}
    elif found.takes_schema and found.holds != "prose":
        calls = {"extract": {"jq": "YOUR PROGRAM"}, **calls}
    elif "document" in found.views:
        locators = [entry["locator"] for entry in call("file_map", {"path": path}).data["outline"] if entry["locator"]]
        calls["read_section"] = {"locator": locators[0]} if locators else {}
    return [as_call(tool, {"path": path} | arguments) for tool, arguments in calls.items()]
