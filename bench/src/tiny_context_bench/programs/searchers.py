"""Answers questions with a peer: `searchers.py ENGINE`. JSON comes on standard input, and goes to standard output.

It gets the groups, each with its `path`, `passages` and `queries`. For each it gives the seconds to index, and for
each query its seconds and its hits, best first.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

Search = Callable[[str], list[dict[str, Any]]]


def bm25s_search(group: dict[str, Any]) -> Search:
    import bm25s
    import Stemmer

    passages, stemmer, index = group["passages"], Stemmer.Stemmer("english"), bm25s.BM25()
    index.index(
        bm25s.tokenize([each["text"] for each in passages], stemmer=stemmer, show_progress=False), show_progress=False
    )

    def search(query: str) -> list[dict[str, Any]]:
        words = bm25s.tokenize(query, stemmer=stemmer, show_progress=False)
        found = index.retrieve(words, k=min(group["most"], len(passages)), show_progress=False).documents[0]
        return [passages[at] for at in found]

    return search


def semble_search(group: dict[str, Any]) -> Search:
    """With no weight on its vectors. It won't index without a model, so it gets one of a single word."""
    import numpy
    from model2vec import StaticModel
    from semble import SembleIndex
    from tokenizers import Tokenizer, models

    with tempfile.TemporaryDirectory() as blank:
        StaticModel(numpy.ones((1, 2), "float32"), Tokenizer(models.WordLevel({"[UNK]": 0}, "[UNK]"))).save_pretrained(
            blank
        )
        index = SembleIndex.from_path(group["path"], model_path=blank)
    return lambda query: [
        {"path": f"{group['path']}/{hit.chunk.file_path}"} for hit in index.search(query, top_k=group["most"], alpha=0)
    ]


def _timed(work: Callable[[Any], Any], given: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work(given)
    return time.perf_counter() - started, result


if __name__ == "__main__":
    answers, groups, prepare = [], json.load(sys.stdin), globals()[f"{sys.argv[1]}_search"]
    prepare(groups[0])
    for each in groups:
        seconds, searcher = _timed(prepare, each)
        answers.append([seconds, [_timed(searcher, query) for query in each["queries"]]])
    print(json.dumps(answers))
