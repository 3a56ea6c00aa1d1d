import json

from samples import blank_lines


def _notebook(rows, padding):
    """A notebook's table is its cells, so each also holds its row's fields."""
    cells = [{"id": number, "text": text, "cell_type": "markdown", "source": text} for number, text in rows]
    return (json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1) + blank_lines(padding)).encode()


SAMPLES = {"Notebook": _notebook}
