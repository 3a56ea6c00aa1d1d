"""A sample of every format, in a module named after its reader.

Each module has `SAMPLES`, which maps a format's name to `write(rows, padding) -> bytes`. `rows` is a table under the
header `id, text`, which the file holds as a table if it can and else as text. `padding` is the least number of bytes to
add, in any way that adds no row.
"""

import io
import random
import zipfile
from importlib import import_module

from tiny_context.formats import REGISTRY

HEADER = ("id", "text")


def sample_of(name, rows, padding=0):
    reader = REGISTRY.readers[name].rpartition(".")[2]
    return import_module(f"{__name__}.{reader}").SAMPLES[name](rows, padding)


def blank_lines(padding):
    return (" " * 3999 + "\n") * -(-padding // 4000)


def noise(padding):
    return random.Random(0).randbytes(padding)


def with_unused_part(package, padding):
    with zipfile.ZipFile(buffer := io.BytesIO(package), "a") as archive:
        if padding:
            archive.writestr("unused.bin", noise(padding))
    return buffer.getvalue()


def text_sample(line, start="", end=""):
    """`line` makes a row's text from its id and its text."""
    return lambda rows, padding: (start + "".join(line(*row) for row in rows) + blank_lines(padding) + end).encode()
