"""extract: values from any file, by pattern, by kind, with jq, or with a saved profile."""

import os
from typing import Annotated, Literal

from tiny_context.model.errors import ToolError
from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.extract.data import ExtractData
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName


@tool(
    "List values with counts and locations from any files, PDF and Office included. Give one of: pattern, kind, jq "
    "(JSON, JSONL, YAML) or profile (labelled fields from a batch of forms). For the lines around a match in plain "
    "text, use grep; for passages, query_file."
)
def extract(
    *,
    path: Annotated[AnyPath | None, Arg("File, folder or glob", flags="PATH")] = None,
    paths: Annotated[list[AnyPath] | None, Arg(flags="PATH")] = None,
    pattern: Annotated[str | None, Arg("Regex; the value is the whole match", flags="-p --pattern")] = None,
    ignore_case: Annotated[bool, Arg(flags="-i --ignore-case")] = False,
    kind: Annotated[Literal["emails", "urls", "dates", "numbers"] | None, Arg(flags="-k --kind")] = None,
    jq: Annotated[str | None, Arg("Runs on each record; [.,inputs] is all of them", flags="-j --jq")] = None,
    profile: Annotated[
        AnyPath | None,
        Arg("JSON file: {version:1,name,formats,anchors:[whole line],fields:[{name,label,type:text|decimal|date}]}"),
    ] = None,
    max_matches: Annotated[int, Arg(minimum=1, maximum=500, flags="-n --max-matches")] = 100,
    dedupe: Annotated[bool, Arg("Count repeats as one entry", flags="--no-dedupe")] = True,
    out: Annotated[AnyPath | None, Arg("New .jsonl, .json or .csv file for every result")] = None,
    offset: Annotated[int | None, Arg("Entries to skip", minimum=0)] = None,
    encoding: EncodingName = None,
) -> Draft[ExtractData]:
    """List the values in files that match a pattern, a kind, a jq program or a profile."""
    from tiny_context.inputs.selection import paths_argument
    from tiny_context.tools.extract.result import Request, find_matches, read_forms
    from tiny_context.tools.extract.text import matches_reply, profile_reply

    ways = {"pattern": pattern, "kind": kind, "jq": jq, "profile": None if profile is None else os.fspath(profile)}
    given = {name: value for name, value in ways.items() if value}
    if len(given) != 1:
        instead = f", not {' and '.join(given)}" if given else ""
        raise ToolError(
            "Give exactly one of pattern (a regex), kind (emails, urls, dates or numbers), jq (a program) "
            f"or profile (a file){instead}."
        )
    several = paths_argument(None if path is None else os.fspath(path), [os.fspath(each) for each in paths or ()])
    ((way, argument),) = given.items()
    request = Request(
        paths=several,
        way=way,
        argument=argument,
        ignore_case=ignore_case,
        dedupe=dedupe,
        wanted=range(offset or 0, (offset or 0) + max_matches),
        out=None if out is None else os.fspath(out),
    )
    return profile_reply(read_forms(request)) if way == "profile" else matches_reply(find_matches(request))
