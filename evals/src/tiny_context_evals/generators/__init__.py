"""Each generator writes files into a folder, and returns the facts that it planted, worked out without the product."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from tiny_context_evals.generators import code, coding, documents, logs, records, tables
from tiny_context_evals.generators.writing import Facts

__all__ = ["GENERATORS", "Facts"]

GENERATORS: dict[str, Callable[[Path, Random], Facts]] = {
    generator.__name__: generator
    for module in (code, coding, documents, logs, records, tables)
    for generator in module.GENERATORS
}
