"""Every format that can be read."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module

from tiny_context.formats import detection
from tiny_context.formats.declaration import Format
from tiny_context.model.limits import REMEMBERED_FILES
from tiny_context.sources.names import base_name, extension_of
from tiny_context.sources.source import Source

READERS = (
    "tar_archive",  # First, since its first member may give it another format's signature.
    "plain_text",
    "markdown",
    "html",
    "code",
    "patch",
    "log",
    "delimited",
    "values",
    "notebook",
    "pdf",
    "image",
    "docx",
    "odt",
    "rtf",
    "pptx",
    "odp",
    "epub",
    "office97",
    "workbook",
    "parquet",
    "mail",
    "sqlite",
    "zip_archive",
)
"""The modules of this package that declare `FORMATS`. Signatures are tried in this order."""


class Registry:
    def __init__(self) -> None:
        modules = [import_module(f"{__package__}.{name}") for name in READERS]
        self.formats: list[Format] = [each for module in modules for each in module.FORMATS]
        self.readers = {each.name: module.__name__ for module in modules for each in module.FORMATS}
        """By a format's name, the module that reads it."""
        self.companions = [suffix for each in self.formats for suffix in each.companions.split()]
        self._by_extension = {name: each for each in self.formats for name in each.extensions.split()}
        self._by_file_name = {name: each for each in self.formats for name in each.file_names.split()}
        self.named: Callable[[str], Format | None] = lru_cache(maxsize=2 * REMEMBERED_FILES)(self._claimed_by)
        """The format that a name claims. `.txt` and unknown extensions claim none."""

    def __reduce__(self) -> str:
        """Each process has its own."""
        return "REGISTRY"

    def _claimed_by(self, path: str) -> Format | None:
        return self._by_file_name.get(base_name(path).lower()) or self._by_extension.get(extension_of(path))

    def identify(self, source: Source) -> Format:
        return detection.identify(source, self.formats)


REGISTRY = Registry()
