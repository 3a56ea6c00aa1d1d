"""The page's sections, by the names that the command takes."""

from collections.abc import Callable
from typing import NamedTuple

from tiny_context_bench.run import Run
from tiny_context_bench.sections import (
    batch,
    converters,
    estimator,
    growth,
    install,
    limits,
    load,
    memory,
    ocr,
    scale,
    search,
    speed,
    startup,
    tasks,
)


class Section(NamedTuple):
    title: str
    measure: Callable[[Run], str]


SECTIONS = {
    "tasks": Section("Seventeen tasks", tasks.measure),
    "search": Section("Finding the answer", search.measure),
    "estimator": Section("The token estimator", estimator.measure),
    "speed": Section("Speed", speed.measure),
    "startup": Section("Start-up and editing", startup.measure),
    "converters": Section("Beside document converters", converters.measure),
    "batch": Section("A batch of forms", batch.measure),
    "ocr": Section("OCR", ocr.measure),
    "growth": Section("Growth", growth.measure),
    "memory": Section("Memory", memory.measure),
    "scale": Section("Ten times the size", scale.measure),
    "limits": Section("At the limits", limits.measure),
    "load": Section("Eight agents at once", load.measure),
    "install": Section("Install size", install.measure),
}
