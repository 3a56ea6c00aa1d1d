"""Without a model: is the answer already in the reply to a task's first call, or in what the prompt hook adds?"""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tiny_context import ToolError
from tiny_context.host import CallContext, Runner
from tiny_context_evals.generators import Facts
from tiny_context_evals.grading import holds
from tiny_context_evals.product import program
from tiny_context_evals.reports.tables import markdown_table
from tiny_context_evals.tasks import Case, Task, case_of, write_files

REQUIRED_SHARE = 0.9
_BASH = shutil.which("bash")


@dataclass(frozen=True)
class _Files:
    folder: Path
    facts: Facts


def measure(tasks: list[Task], seed: int) -> dict[str, Any]:
    rows: list[dict[str, Any]] = []
    written: dict[str, _Files] = {}
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        # The runner's worker and the hook inherit this, and so leave the user's cache alone.
        os.environ["TINY_CONTEXT_CACHE_DIR"] = str(scratch / "cache")
        with Runner() as runner:
            for task in tasks:
                if task.files not in written:
                    folder = scratch / f"files-{len(written)}"
                    written[task.files] = _Files(folder, write_files(task.files, folder, seed))
                files = written[task.files]
                case = case_of(task, files.facts)
                call, hook = _first_call(runner, case, files.folder), _judged(case, _hook_context(case, files.folder))
                rows.append({"task": task.id, "kind": task.kind, "tool": task.tool, "call": call, "hook": hook})
                rows[-1]["shell"] = _judged(case, _printed(task.shell, files.folder)) if task.shell and _BASH else None
    one_call = [row for row in rows if row["kind"] == "one-call"]
    answered = sum(row["call"]["answered"] for row in one_call)
    return {
        "version": 1,
        "seed": seed,
        "one_call_tasks": len(one_call),
        "answered_by_call": answered,
        "answered_by_hook": sum(row["hook"]["answered"] for row in one_call),
        "passed": answered >= REQUIRED_SHARE * len(one_call),
        "tasks": rows,
    }


def _first_call(runner: Runner, case: Case, folder: Path) -> dict[str, Any]:
    try:
        return _judged(case, runner.call(case.task.tool, case.arguments, context=CallContext(cwd=folder)).text)
    except ToolError as error:
        return _judged(case, str(error)) | {"answered": False, "missing": ["a result: the call failed"]}


def _printed(command: str, folder: Path) -> str:
    done = subprocess.run([_BASH or "", "-c", command], capture_output=True, cwd=folder, stdin=subprocess.DEVNULL)
    return (done.stdout + done.stderr).decode(errors="replace")


def _hook_context(case: Case, folder: Path) -> str:
    payload = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": "offline",
        "cwd": str(folder),
        "prompt": case.prompt,
    }
    # An empty home, since the hook obeys the permission rules in the user's own settings.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CLAUDE")}
    environment |= dict.fromkeys(("HOME", "USERPROFILE"), str(folder.parent / "home"))
    command = [program("tiny-context-prompt-hook"), "--agent", "claude"]
    done = subprocess.run(command, input=json.dumps(payload).encode(), capture_output=True, cwd=folder, env=environment)
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout.strip() else ""


def _judged(case: Case, text: str) -> dict[str, Any]:
    # The ledger's figures could match a number by chance.
    payload = text.rpartition("\nReturned ~")[0] or text
    missing = [" with ".join(phrases) for phrases in case.evidence if not _holds_together(payload, phrases)]
    return {"answered": not missing, "bytes": len(text.encode()), "missing": missing, "text": text}


def _holds_together(text: str, phrases: list[str]) -> bool:
    places = text.splitlines() if len(phrases) > 1 else [text]
    return any(all(holds(place, phrase) for phrase in phrases) for place in places)


def as_text(report: dict[str, Any]) -> str:
    rows = [
        [row["task"], row["kind"], row["tool"], *_cells(row["call"]), *_cells(row["hook"])] for row in report["tasks"]
    ]
    lines = [markdown_table(["Task", "Kind", "First call", "Answered", "Bytes", "Hook answered", "Bytes"], rows), ""]
    one_call = [row for row in report["tasks"] if row["kind"] == "one-call"]
    for source, label in (("call", "first call"), ("hook", "prompt hook")) if one_call else ():
        answered, size = report[f"answered_by_{source}"], sum(row[source]["bytes"] for row in one_call) / len(one_call)
        share = f"{answered} of {len(one_call)} one-call tasks ({answered / len(one_call):.0%})"
        lines.append(f"The {label} holds the answer in {share}, in {size:,.0f} bytes on average.")
    lines += _beside_the_shell([row for row in report["tasks"] if row["shell"]])
    lines += [
        f"Not answered: {row['task']} lacks {'; '.join(row['call']['missing'])}. --json shows the reply."
        for row in one_call
        if not row["call"]["answered"]
    ]
    if not report["passed"]:
        lines.append(f"Failed: the first call must answer {REQUIRED_SHARE:.0%}.")
    return "\n".join([*lines, "No model ran, so this says nothing of turns or cost."])


def _beside_the_shell(rows: list[dict[str, Any]]) -> list[str]:
    if not rows:
        return []
    cells = [[row["task"], *_cells(row["call"]), *_cells(row["shell"])] for row in rows]
    ours, theirs = (sum(row[side]["answered"] for row in rows) for side in ("call", "shell"))
    smaller = sum(row["shell"]["answered"] and row["shell"]["bytes"] < row["call"]["bytes"] for row in rows)
    return [
        "",
        markdown_table(["Task", "Answered", "Bytes", "Shell answered", "Bytes"], cells),
        "",
        f"Of {len(rows)} tasks with a shell command, the call answers {ours} and the command {theirs}. "
        f"The command answers in fewer bytes in {smaller}.",
    ]


def _cells(reply: dict[str, Any]) -> list[str]:
    return ["yes" if reply["answered"] else "no", f"{reply['bytes']:,}"]
