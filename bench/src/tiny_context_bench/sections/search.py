"""How often a search finds the answer, and how fast: by words, with wordings, with a model, and beside two peers."""

import json
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple
from unittest import mock

from tiny_context import call
from tiny_context.host import model_statuses
from tiny_context_bench import peers
from tiny_context_bench.clients import McpClient
from tiny_context_bench.inputs.question_sets import Json, QuestionSet, load_set, plain_passages, score, set_in
from tiny_context_bench.page import NOT_MEASURED, duration, paragraphs, ratio, table
from tiny_context_bench.run import PROGRAMS, REPOSITORY, Run, timed

_MOST_QUESTIONS = 100
_OVERHEAD_TARGET = 1.3
_TIMED_QUESTIONS = 12
_OWN_QUESTIONS = Path(__file__).parents[1] / "samples/questions.jsonl"

_METHOD = f"""
Each set gives an even sample of up to {_MOST_QUESTIONS} questions, asked as they stand. `own source` is this
repository's core, with model-labelled questions that avoid its words; only those have wordings,
which were written with the source in view. Give other sets with
`--questions`. Our ranking weights were chosen on the public sets above, so expect a little less of other files. Times
are in one process: the mean to index a file or folder and answer once, then the median of later questions. With the
model, a folder's vectors are finished before it is scored, and that wait is not timed. bm25s has English stemming and
gets ready-made passages of 700 characters, so its time leaves out reading the files. semble runs as BM25 with its
ranking rules, without its own model, and only on code.
"""


class _Outcome(NamedTuple):
    scores: list[float]
    first: float
    later: float
    weak: list[bool]


def measure(run: Run) -> str:
    own = load_set("own source", _OWN_QUESTIONS, REPOSITORY / "packages/core/src", 4 if run.quick else _MOST_QUESTIONS)
    sets = [
        each for each in [*(set_in(folder, _MOST_QUESTIONS) for folder in run.questions), own] if run.wants(each.name)
    ]
    english = model_statuses()[0]
    models = english.folder.parent if english.usable and not run.quick else None
    outcomes = {
        each.name: [
            _ours(run, each, None),
            _ours(run, each, models) if models else None,
            *(_peer(run, each, peer) for peer in (peers.BM25S, peers.SEMBLE)),
        ]
        for each in sets
    }
    names = ("Words alone", "English model", str(peers.BM25S), str(peers.SEMBLE))
    quality = [
        [
            f"{each.name} ({len(each.questions)})",
            each.measure,
            *(f"{mean(one.scores):.3f}" if one else "" for one in outcomes[each.name]),
        ]
        for each in sets
    ]
    times = [
        [name, *(f"{duration(one.first)}, then {duration(one.later)}" if one else "" for one in row)]
        for name, row in outcomes.items()
    ]
    worded = mean(_ours(run, own, None, with_wordings=True).scores)
    run.require(worded > 0.5, "Search: wordings don't find the answers")
    return paragraphs(
        table(("Set (questions)", "Measure", *names), quality),
        f"With two wordings each and no model, `own source` scores {worded:.3f}.",
        table(("Time", *names), times),
        _on_weak("By words alone", [row[0] for row in outcomes.values()]),
        _on_weak("With the model", [row[1] for row in outcomes.values()])
        if models
        else f"The model was {NOT_MEASURED}.",
        *([_on_overhead(run, sets[0], models)] if models and sets else []),
        _METHOD,
    )


@contextmanager
def _settings(run: Run, models: Path | None) -> Iterator[dict[str, str]]:
    with run.environment() as environment:
        settings = {
            "TINY_CONTEXT_CACHE_DIR": environment["HOME"],
            "TINY_CONTEXT_MODELS_DIR": str(models or run.scratch),
        }
        with mock.patch.dict(os.environ, settings):
            yield environment | settings


def _ours(run: Run, questions: QuestionSet, models: Path | None, *, with_wordings: bool = False) -> _Outcome:
    def ask(path: Path, question: Json) -> tuple[float, Json]:
        wordings = question["wordings"] if with_wordings else None
        arguments = {
            "path": str(path),
            "query": question["query"],
            "max_results": questions.most_hits,
            "wordings": wordings,
        }
        started = time.perf_counter()
        data = call("query_file", arguments).data
        return time.perf_counter() - started, data

    firsts, answers = [], []
    with _settings(run, models):
        for path, group in questions.groups.items():
            seconds, data = ask(path, group[0] | {"query": "what is this about"})
            firsts.append(seconds)
            while any("background" in note["text"] for note in data["notes"]):
                time.sleep(2)
                data = ask(path, group[0] | {"query": "what is this about"})[1]
            answers += [ask(path, question) for question in group]
    scores = [score(question, data["hits"]) for question, (_, data) in zip(questions.questions, answers, strict=True)]
    return _Outcome(
        scores, mean(firsts), median(seconds for seconds, _ in answers), [data["weak"] for _, data in answers]
    )


def _peer(run: Run, questions: QuestionSet, peer: peers.Peer) -> _Outcome | None:
    if (peer is peers.SEMBLE and "folder" not in questions.questions[0]) or not (python := run.python_with(peer)):
        return None
    groups = [
        {
            "path": str(path),
            "passages": plain_passages(path),
            "queries": [each["query"] for each in group],
            "most": questions.most_hits,
        }
        for path, group in questions.groups.items()
    ]
    with run.environment() as environment:
        printed = timed([*python, "-P", str(PROGRAMS / "searchers.py"), peer.name], run.scratch, environment, groups)
    results = json.loads(printed.text.splitlines()[-1])
    answers = [answer for _, group in results for answer in group]
    scores = [score(question, hits) for question, (_, hits) in zip(questions.questions, answers, strict=True)]
    return _Outcome(
        scores, mean(first + group[0][0] for first, group in results), median(each for each, _ in answers), []
    )


def _on_weak(how: str, outcomes: list[_Outcome | None]) -> str:
    marked = [
        (is_weak, not value) for each in outcomes if each for is_weak, value in zip(each.weak, each.scores, strict=True)
    ]
    weak, other = ([missed for is_weak, missed in marked if is_weak is wanted] for wanted in (True, False))
    return (
        f"{how}, {len(weak)} replies were called weak, and {sum(weak)} of those scored nothing "
        f"({mean(weak or [0]):.0%}).\nOf the other {len(other)}, {sum(other)} did ({mean(other or [0]):.0%})."
    )


def _on_overhead(run: Run, questions: QuestionSet, models: Path) -> str:
    """A warm server's replies, against the same inputs through bare onnxruntime and the same searches by words."""
    import onnxruntime

    asked = [{"path": str(path), "query": each["query"]} for path, group in questions.groups.items() for each in group]
    asked = asked[:_TIMED_QUESTIONS]

    def served(environment: dict[str, str]) -> float:
        with McpClient(run.scratch, environment) as server:
            return [sum(server.call("query_file", each).seconds for each in asked) for _ in range(2)][-1]

    with _settings(run, None) as environment:
        by_words = served(environment)
    with _settings(run, models) as environment:
        whole, bare = served(environment), onnxruntime.InferenceSession.run
        with mock.patch.object(onnxruntime.InferenceSession, "run", autospec=True, side_effect=bare) as recorded:
            for each in asked:
                call("query_file", each)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        started = time.perf_counter()
        list(pool.map(lambda each: bare(*each.args), recorded.call_args_list))
        model = time.perf_counter() - started
    return (
        f"On {questions.name}, a warm server's reply takes {duration(whole / len(asked))} with the model.\n"
        f"The bare model takes {duration(model / len(asked))} on the same texts, and the search by words "
        f"{duration(by_words / len(asked))}:\n{ratio(whole, model + by_words, _OVERHEAD_TARGET)}."
    )
