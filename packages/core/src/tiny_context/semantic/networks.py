"""Running an installed model on the processor."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer, Truncation

from tiny_context.model.context import report_progress
from tiny_context.reply.phrases import printable

Array = np.ndarray[Any, Any]
DIMENSIONS = 384
_SCALE = 400
"""A unit vector of this many dimensions seldom has a part above 0.3, so this fills a byte."""
_MOST_TOKENS = 320
_MOST_THREADS = 8
_REMEMBERED_VECTORS = 8_192


class BrokenModel(Exception):
    pass


class _Network:
    """It takes one text at a time on one thread, so a result never depends on the other texts or on the cores."""

    def __init__(self, stem: Path) -> None:
        # onnxruntime reads this as it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(f"{stem}.onnx", options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(f"{stem}.json").compile()
        except Exception as error:  # Neither library has a class for its errors.
            raise BrokenModel from error

    def run(self, text: str | tuple[str, str]) -> Array:
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS))
        inputs = {"ids": np.array([tokens.ids], np.int64), "types": np.array([tokens.type_ids], np.int64)}
        result: Array = self._session.run(None, inputs)[0][0]
        return result


class Networks:
    def __init__(self, folder: Path) -> None:
        self._embedder, self._reranker = _Network(folder / "embedder"), _Network(folder / "reranker")
        self._vector = lru_cache(_REMEMBERED_VECTORS)(self._embed)

    def vectors(self, texts: Sequence[str], threads: int = _MOST_THREADS) -> Array:
        """A row of bytes for each text, which `similarities` compares. An empty text is like nothing."""
        return np.array(list(_in_parallel(self._vector, texts, threads)), np.int8).reshape(-1, DIMENSIONS)

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        """From about -11 to 11. Above 0, a text is likely to answer the question."""
        pairs = [(printable(question), printable(text)) for text in texts]
        return [float(result[0]) for result in _in_parallel(self._reranker.run, pairs, _MOST_THREADS)]

    def _embed(self, text: str) -> Array:
        if not text:
            return np.zeros(DIMENSIONS, np.int8)
        vector = self._embedder.run(printable(text))
        scaled: Array = np.rint(vector * (_SCALE / np.linalg.norm(vector))).clip(-127, 127).astype(np.int8)
        return scaled


def similarities(vectors: Array, to: Array) -> Array:
    """Cosines. The sums are whole numbers that a float holds exactly, so their order can't change them."""
    products: Array = vectors.astype(np.float32) @ to.astype(np.float32)
    return products / _SCALE**2


def _in_parallel(work: Any, items: Sequence[Any], threads: int) -> Iterator[Array]:
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, threads))
    try:
        for done, result in enumerate(pool.map(work, items)):
            report_progress(done, len(items), "Reading passages with the model")
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def networks_in(folder: Path) -> Networks:
    return Networks(folder)
