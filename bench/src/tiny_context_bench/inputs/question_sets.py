"""Labelled questions, and how an answer to each is scored.

A set is a folder with `questions.jsonl` and `docs`. A question has a `query`; a `file` or a `folder`, unless it is
about all of `docs`; and one kind of label: `pages`, `spans`, `answers` or `relevant` files. It may have `wordings`.
"""

import json
import math
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import pymupdf

Json = dict[str, Any]
_PASSAGE = re.compile(r"(?s).{1,700}(?:\s|$)|\S{700}")
_SPAN_LETTERS = 60
_MEASURES = {
    "pages": "evidence page in the reply",
    "answers": "within 700 characters",
    "spans": "within 2,100 characters",
    "relevant": "nDCG@10",
}


class QuestionSet(NamedTuple):
    name: str
    groups: dict[Path, list[Json]]
    """By the file or folder that they are asked of."""

    @property
    def questions(self) -> list[Json]:
        return [question for group in self.groups.values() for question in group]

    @property
    def measure(self) -> str:
        return next(name for label, name in _MEASURES.items() if label in self.questions[0])

    @property
    def most_hits(self) -> int:
        return 30 if "relevant" in self.questions[0] else 8


def load_set(name: str, questions: Path, docs: Path, most: int) -> QuestionSet:
    """An even sample of at most so many."""
    every = [json.loads(line) for line in questions.read_bytes().splitlines()]
    groups = defaultdict(list)
    for question in every[:: math.ceil(len(every) / most)]:
        groups[docs / question.get("file", question.get("folder", ""))].append(question)
    return QuestionSet(name, dict(groups))


def set_in(folder: Path, most: int) -> QuestionSet:
    """Where a set has no `docs`, CODE_SOURCES names the folder of its checkouts."""
    docs = folder / "docs" if (folder / "docs").is_dir() else Path(os.environ["CODE_SOURCES"])
    return load_set(folder.name, folder / "questions.jsonl", docs.absolute(), most)


def plain_passages(path: Path) -> list[Json]:
    """What a keyword library would be given."""
    pages: list[tuple[Path, int, str]] = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.suffix == ".pdf":
            with pymupdf.open(file) as pdf:
                pages += [(file, number, page.get_text()) for number, page in enumerate(pdf.pages(), 1)]
        elif file.is_file() and b"\0" not in (content := file.read_bytes()):
            pages.append((file, 1, content.decode(errors="replace")))
    return [
        {"path": str(file), "locator": {"pages": page}, "text": piece}
        for file, page, text in pages
        for piece in _PASSAGE.findall(text)
    ]


def score(question: Json, hits: list[Json]) -> float:
    if "relevant" in question:
        files = list(dict.fromkeys(Path(hit["path"]).as_posix() for hit in hits))[:10]
        gains = [1 / math.log2(rank + 2) for rank in range(10)]
        won = [
            gain
            for gain, file in zip(gains, files, strict=False)
            if file.endswith(tuple(f"/{each}" for each in question["relevant"]))
        ]
        return sum(won[: len(question["relevant"])]) / sum(gains[: len(question["relevant"])])
    if "pages" in question:
        return any(int(str(hit["locator"]["pages"]).split("-")[0]) in question["pages"] for hit in hits)
    read = " ".join(word for hit in hits for word in hit["text"].split())
    if "answers" in question:
        return any(" ".join(answer.split()) in read[:700] for answer in question["answers"])
    shown = _letters(read[:2_100])
    spans = filter(None, map(_letters, question["spans"]))
    return any(
        span[at : at + _SPAN_LETTERS] in shown for span in spans for at in range(max(len(span) - _SPAN_LETTERS, 0) + 1)
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
