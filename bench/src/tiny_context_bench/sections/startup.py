"""What a person or an agent waits for each time: a hook, a command, a server's start, an outline after an edit."""

import json
import re
import sys
import time
from statistics import median
from typing import Any

from tiny_context_bench.clients import LspClient, McpClient, executable
from tiny_context_bench.inputs.documents import QUESTION, write_notes
from tiny_context_bench.page import duration, paragraphs, ratio, table, verdict
from tiny_context_bench.run import PROGRAMS, Run, timed
from tiny_context_bench.workloads import PDF

_NOTES_LINES = 5_000
_OUTLINE_TARGET_SECONDS = 0.05
_TYPING_PAUSE_SECONDS = 0.15

_METHOD = """
Each time is a whole process, and the median of 21 runs (7 for the server) that alternate with the baseline's. The
command and the answering hook work on the PDF of the speed table, which is already in the cache. Python may keep
its bytecode: with `PYTHONDONTWRITEBYTECODE` set and none installed, every start compiles its modules again.
"""


def measure(run: Run) -> str:
    rows = [*_processes(run), _server_start(run)]
    return paragraphs(table(("Work", "Time", "Baseline", "Its time", "Ratio"), rows), _METHOD, _outline_after_edit(run))


def _processes(run: Run) -> list[list[str]]:
    report = PDF.input(run, PDF.size_in(run))
    guard, prompt_hook = executable("tiny-context-read-guard"), executable("tiny-context-prompt-hook")
    read = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": __file__}}
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Why does the build fail on the second run?"}
    question = prompt | {"prompt": f"In report.pdf: {QUESTION}"}
    query = [executable("tiny-context"), "query", "report.pdf", QUESTION]
    cases: list[tuple[str, list[str], dict[str, Any], list[str], float | None]] = [
        ("The read guard lets a read pass", [guard], read, [], 2),
        ("The prompt hook has nothing to add", [prompt_hook], prompt, [], 2),
        ("The prompt hook answers from a PDF", [prompt_hook], question, report.answer, None),
        ("`tiny-context query`, repeat", query, {}, report.answer, 5),
    ]
    rows = []
    with run.environment() as environment:
        timed(query, report.folder, environment)
        for name, command, payload, answer, target in cases:
            ours, bare = [], []
            for trial in run.trials(21):
                bare.append(timed([sys.executable, "-c", "pass"], report.folder, environment).seconds)
                output, seconds = timed(command, report.folder, environment, payload | {"session_id": str(trial)})
                ours.append(seconds)
                run.check(name, output, answer)
                run.require(bool(answer) or not output, f"{name}: it printed {output[:200]!r}")
            rows.append(_row(name, ours, "`python -c pass`", bare, target))
    return rows


def _server_start(run: Run) -> list[str]:
    ours, least = [], []
    with run.environment() as environment:
        for _ in run.trials(7):
            with McpClient(run.scratch, environment) as server:
                ours.append(server.start_seconds)
                run.require(len(server.tools) == 8, f"The server lists {len(server.tools)} tools")
            with McpClient(run.scratch, environment, [sys.executable, str(PROGRAMS / "one_tool_server.py")]) as server:
                least.append(server.start_seconds)
    return _row("Server start to `tools/list`", ours, "a one-tool server on the same SDK", least, 1.2)


def _row(name: str, ours: list[float], baseline: str, theirs: list[float], target: float | None) -> list[str]:
    return [
        name,
        duration(median(ours)),
        baseline,
        duration(median(theirs)),
        ratio(median(ours), median(theirs), target),
    ]


def _outline_after_edit(run: Run) -> str:
    path = run.input(write_notes, _NOTES_LINES).folder / "notes.md"
    text, document, times = path.read_text("utf-8"), {"uri": path.as_uri()}, []
    headings = re.findall(r"\n## (.+)", text)
    with run.environment() as environment, LspClient(path.parent, environment) as server:
        opened = document | {"languageId": "markdown", "version": 0, "text": text}
        server.notify("textDocument/didOpen", textDocument=opened)
        server.request("textDocument/documentSymbol", textDocument=document)
        time.sleep(0 if run.quick else 2)  # The workspace is being indexed.
        for edit in run.trials(21):
            added, following = f"Inserted heading {edit}", f"\n## {headings[edit * len(headings) // 21]}\n"
            text = text.replace(following, f"\n## {added}\n{following}", 1)
            edited, started = document | {"version": edit + 1}, time.perf_counter()
            server.notify("textDocument/didChange", textDocument=edited, contentChanges=[{"text": text}])
            symbols = server.request("textDocument/documentSymbol", textDocument=document)
            times.append(time.perf_counter() - started)
            run.check("An outline after an edit", json.dumps(symbols), [added, *headings])
            time.sleep(_TYPING_PAUSE_SECONDS)
    usual = median(times)
    return (
        f"After an edit to a {_NOTES_LINES:,}-line Markdown file, `tiny-context-lsp` returns the new outline in "
        f"{duration(usual)} (target 50 ms: {verdict(usual <= _OUTLINE_TARGET_SECONDS)}).\n"
        f"That is the median of {len(times)} edits, each adding a heading; the slowest took {duration(max(times))}."
    )
