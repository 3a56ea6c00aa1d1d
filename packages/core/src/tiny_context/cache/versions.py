"""The version of a module that produces cache entries: a digest of its code, of all that it imports, and of the
versions of its libraries. No release can forget to raise it, and a change elsewhere leaves its entries valid."""

import os
import re
import sys
from _blake2 import blake2b  # What hashlib offers, without its loading OpenSSL at the start of every command.
from contextlib import suppress
from functools import cache
from typing import NamedTuple

_TOP_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_IMPORT = re.compile(rb"\n *(?:from ([\w.]+) import ([\w, ]*)|import ([\w.]+))")


class _Module(NamedTuple):
    digest: bytes
    imports: frozenset[str]


@cache
def version_of(producer: str) -> str:
    """`producer` is a module's name. A package stands for all of its modules, since it may import them by name."""
    digests: dict[str, bytes] = {}
    libraries: set[str] = set()
    pending = [producer, *_modules_in(producer)]
    while pending:
        name = pending.pop()
        if not name.startswith("tiny_context."):
            libraries.add(name.partition(".")[0])
        elif name not in digests:
            digests[name], imports = _module(name)
            pending += imports
    wanted = [name.lower() for name in libraries - sys.stdlib_module_names - {"tiny_context"}]
    # A distribution's name holds the name that it is imported by: `pyyaml`, `markdown_it_py`, `tree_sitter_go`.
    releases = sorted({release for name in wanted for release in _installed() if name in release})
    return blake2b(repr((sorted(digests.items()), releases, sys.version)).encode(), digest_size=8).hexdigest()


def _stem(module: str) -> str:
    return _TOP_FOLDER + os.sep + module.replace(".", os.sep)


def _modules_in(package: str) -> list[str]:
    with suppress(OSError):
        return [f"{package}.{name[:-3]}" for name in os.listdir(_stem(package)) if name.endswith(".py")]
    return []


@cache
def _module(name: str) -> _Module:
    """Empty for a name that is no module. Imports inside functions count, and those only for types don't."""
    for path in (f"{_stem(name)}.py", f"{_stem(name)}{os.sep}__init__.py"):
        with suppress(OSError), open(path, "rb", buffering=0) as file:
            code = file.read()
            imports: set[str] = set()
            for module, names, whole in _IMPORT.findall(_without_type_imports(code)):
                imports.add(imported := (module or whole).decode())
                if imported.startswith("tiny_context") and _is_package(imported):
                    imports.update(f"{imported}.{each.split()[0]}" for each in names.decode().split(",") if each)
            if b"late(__name__" in code:  # a reader that another reader builds on
                imports.update(_modules_in(name))
            return _Module(blake2b(code, digest_size=8).digest(), frozenset(imports))
    return _Module(b"", frozenset())


def _without_type_imports(code: bytes) -> bytes:
    return re.sub(rb"\nif TYPE_CHECKING:(?:\r?\n+    .*)+", b"", code) if b"TYPE_CHECKING" in code else code


@cache
def _is_package(name: str) -> bool:
    return os.path.isdir(_stem(name))


@cache
def _installed() -> list[str]:
    """Such as `pymupdf-1.28.2.dist-info`. importlib.metadata would cost a command more than all of this module."""
    found = []
    for folder in filter(None, sys.path):
        with suppress(OSError):
            found += [name.lower() for name in os.listdir(folder) if name.endswith(".dist-info")]
    return sorted(found)
