"""A long notebook with one planted result."""

import base64
import json
import random
from pathlib import Path
from typing import Any

from tiny_context_bench.inputs.words import paragraph, title, words

QUESTION = "What accuracy did the churn model reach?"


def write_notebook(folder: Path, cells: int) -> list[str]:
    """Prose and code in turn. Every tenth code cell draws a figure, and every twentieth prints a long log."""
    rng = random.Random(1)
    written: list[dict[str, Any]] = []
    for number in range(cells // 2):
        lines = [f"epoch {at} loss {rng.random():.4f}\n" for at in range(3 if number % 20 else 200)]
        if number == cells // 3:
            lines.append("churn model accuracy 0.913\n")
        outputs: list[dict[str, Any]] = [{"output_type": "stream", "name": "stdout", "text": lines}]
        if number % 10 == 0:
            figure = {"image/png": base64.b64encode(rng.randbytes(30_000)).decode()}
            outputs.append({"output_type": "display_data", "metadata": {}, "data": figure})
        code = ["{} = {}({})\n".format(*words(rng, 3)) for _ in range(6)]
        written += [
            {"cell_type": "markdown", "metadata": {}, "source": [f"## {title(rng)}\n", "\n", paragraph(rng, 3)]},
            {"cell_type": "code", "metadata": {}, "execution_count": number + 1, "source": code, "outputs": outputs},
        ]
    notebook = {"cells": written, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    (folder / "study.ipynb").write_text(json.dumps(notebook, indent=1), "utf-8")
    return ["0.913"]
