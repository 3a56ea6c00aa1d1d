"""Small files that keep changing, each with calls whose right answer depends on its version."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

FIRST_VERSION = 1_000
"""Every version has four digits, so that a rewrite leaves the size as it was."""
_ROWS = 200


class ChangingFile(NamedTuple):
    name: str
    text: Callable[[int], str]
    grows: bool = False

    def write(self, folder: Path, version: int) -> None:
        """Whole or not at all, since another agent may be reading it."""
        path = folder / self.name
        path.parent.mkdir(parents=True, exist_ok=True)
        if self.grows:
            with path.open("a") as file:
                file.write(self.text(version))
        else:
            (draft := folder / "draft").write_text(self.text(version))
            draft.replace(path)


class Question(NamedTuple):
    tool: str
    file: ChangingFile
    arguments: dict[str, str]
    answer: Callable[[int], str]

    def asked_of(self, folder: Path) -> dict[str, Any]:
        given = {"a" if self.tool == "diff_files" else "path": self.file.name} | self.arguments
        return {key: str(folder / value) if key in ("path", "a", "b") else value for key, value in given.items()}


def _stock(version: int) -> str:
    return "id,shelf,units\n" + "".join(f"{row},s{row % 7},{version + row % 2}\n" for row in range(_ROWS))


def _notes(version: int) -> str:
    weeks = "".join(f"## Week {week}\n\nThe crew painted berth {week}.\n\n" for week in range(40))
    return f"# Harbour\n\n{weeks}## Gate {version}\n\nThe gate code is {version}.\n"


def _log(version: int) -> str:
    stamp = f"2026-03-01 {version // 3600:02}:{version // 60 % 60:02}:{version % 60:02}"
    return f"{stamp} INFO Served page {version}\n{stamp} ERROR Upload {version} timed out\n"


def _errors(version: int) -> int:
    return version - FIRST_VERSION + 1


STOCK = ChangingFile("stock.csv", _stock)
NOTES = ChangingFile("docs/notes.md", _notes)
CODE = ChangingFile("docs/tide.py", lambda version: f"def tide_height():\n    return {version}\n")
SETTINGS = ChangingFile("settings.json", lambda version: json.dumps({"pool": {"size": version}}, indent=1))
LOG = ChangingFile("service.log", _log, grows=True)
UNCHANGING = ChangingFile("defaults.json", lambda _: SETTINGS.text(7))
FILES = (STOCK, NOTES, CODE, SETTINGS, LOG, UNCHANGING)

_COUNT = "SELECT count(*) * 1001 FROM t WHERE level = 'ERROR'"
QUESTIONS = (
    Question("query_table", STOCK, {"sql": "SELECT sum(units) FROM t"}, lambda n: f"\n{n * _ROWS + _ROWS // 2}\n"),
    Question("query_table", LOG, {"sql": _COUNT}, lambda n: f"\n{_errors(n) * 1001}\n"),
    Question("query_file", NOTES, {"query": "gate code"}, lambda n: f"code is {n}"),
    Question("query_file", CODE, {"path": "docs", "query": "tide_height"}, lambda n: f"return {n}"),
    Question("read_section", NOTES, {"locator": "Gate"}, lambda n: f"code is {n}"),
    Question("file_map", NOTES, {}, lambda n: f"Gate {n}"),
    Question("summarize_log", LOG, {}, lambda n: f"{2 * _errors(n):,} lines"),
    Question("extract", SETTINGS, {"jq": ".pool.size * 1001"}, lambda n: str(n * 1001)),
    Question("diff_files", SETTINGS, {"b": UNCHANGING.name}, str),
    Question("validate_file", STOCK, {}, lambda _: f"{_ROWS} rows"),
)
