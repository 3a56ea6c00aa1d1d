"""The three models in RapidOCR's wheel: one finds lines, one tells which way up they are, and one spells them.

They are run directly, since RapidOCR's own pipeline downloads a model that it misses, drops a line that it doubts, and
gives no confidence for a word.
"""

import os
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

LINE_HEIGHT = 48
"""In pixels, as the models take a line."""
_STEP = 8
"""Pixels of such a line for each guess at a character."""
_DETECTION_PIXELS = 2_000_000
"""A4 at about 145 dpi. Memory grows with this, and accuracy no longer does."""
_LEAST_SIDE = 640


class Character(NamedTuple):
    text: str
    x: float
    lead: float
    """How much likelier it is than any other character there, from 0 to 1."""


class Networks:
    def __init__(self) -> None:
        # onnxruntime reads this as it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from rapidocr.ch_ppocr_det.utils import DBPostProcess

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.enable_cpu_mem_arena = False
        # Waiting threads would take the processor from the other pages.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._detector, self._classifier, self._speller = (
            onnxruntime.InferenceSession(str(files("rapidocr") / "models" / name), options, ["CPUExecutionProvider"])
            for name in ("PP-OCRv6_det_small.onnx", "ch_ppocr_mobile_v2.0_cls_mobile.onnx", "PP-OCRv6_rec_small.onnx")
        )
        self._boxes = DBPostProcess(box_thresh=0.5, max_candidates=20_000, unclip_ratio=1.6, use_dilation=True)
        self._alphabet = ["", *self._speller.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
        self._dashes = np.flatnonzero(np.isin(self._alphabet, list("-‐‑−–—")))

    def find_lines(self, image: Array) -> Array:
        """The four corners of each, clockwise from the top left."""
        scale = min(max(_LEAST_SIDE / max(image.shape), 1), (_DETECTION_PIXELS / image.size) ** 0.5)
        height, width = (max(round(side * scale / 32), 1) * 32 for side in image.shape)
        resized = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        boxes, _ = self._boxes(_run(self._detector, resized), image.shape)
        return np.array(boxes, np.float32).reshape(-1, 4, 2)

    def upside_down(self, line: Array) -> float:
        """How likely that is, judged by the line's middle."""
        start = max(line.shape[1] // 2 - 2 * LINE_HEIGHT, 0)
        return float(_run(self._classifier, _padded(line[:, start : start + 4 * LINE_HEIGHT], 4 * LINE_HEIGHT))[0, 1])

    def spell(self, line: Array) -> list[Character]:
        chances = _run(self._speller, _padded(line, max(line.shape[1] + _STEP, 2 * LINE_HEIGHT)))[0]
        # Doubt about which dash it is says nothing against a minus.
        dashes = chances[:, self._dashes]
        likeliest = np.arange(len(chances)), self._dashes[dashes.argmax(axis=1)]
        chances[:, self._dashes] = 0
        chances[likeliest] = dashes.sum(axis=1)
        best = chances.argmax(axis=1)
        steps = np.flatnonzero((best != 0) & (best != np.append(0, best[:-1])))
        characters = []
        for at, step in enumerate(steps):
            # A character's chance spills into the steps beside it, where any other is a rival, or was dropped.
            start = (steps[at - 1] + step + 1) // 2 if at else 0
            end = (step + steps[at + 1] + 1) // 2 if at + 1 < len(steps) else len(best)
            near = chances[start:end].max(axis=0)
            own = near[best[step]]
            near[self._dashes] *= best[step] not in self._dashes
            near[[0, -1, *best[steps[max(at - 1, 0) : at + 2]]]] = 0
            rival = max(near.max(), 1 - own - chances[step, 0] - chances[step, -1])
            characters.append(Character(self._alphabet[best[step]], (step + 0.5) * _STEP, float(own - rival)))
        return characters


def _padded(line: Array, width: int) -> Array:
    return np.pad(line, ((0, 0), (0, width - line.shape[1])), constant_values=128)


def _run(session: Any, image: Array) -> Array:
    colours = np.repeat((image.astype(np.float32) / 127.5 - 1)[None, None], 3, axis=1)
    return np.asarray(session.run(None, {session.get_inputs()[0].name: colours})[0])


@cache
def networks() -> Networks:
    return Networks()
