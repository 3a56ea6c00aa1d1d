"""What part a file plays in a project, by its path."""

import os
import re
from collections.abc import Sequence
from enum import Enum, auto


class Role(Enum):
    TEST = auto()
    GENERATED = auto()
    """Or vendored."""
    EXAMPLE = auto()
    HISTORY = auto()


_PATHS = {
    Role.TEST: r"(?:^|/)(?:tests?|specs?|__tests__|__mocks__|testdata|fixtures|e2e)/|(?:^|/)(?:conftest\.|tests?[_.])"
    r"|[_.-](?:tests?|spec)\.\w+$|[a-z](?:Tests?|Spec|IT)\.\w+$",
    Role.GENERATED: r"(?:^|/)(?:vendor|third_?party|generated|gen)/"
    r"|(?:[_.](?:pb2?|gen|generated|min|d)|_pb2_grpc)\.\w+$"
    r"|[.-]lock(?:\.\w+)?$",
    Role.EXAMPLE: r"(?i)(?:^|/)_?(?:examples?|samples?|demos?|bench(?:es|marks?)?)/|benchmark\.\w+$",
    Role.HISTORY: r"(?i)(?:^|/)(?:change(?:s|log)|history|news)(?:\.(?:md|rst|txt))?$",
}
STANDS_FOR_FOLDER = ("__init__", "index", "mod", "lib", "doc", "package-info", "main")
"""The stems of the files that speak for their folder."""


def role_of(path: str) -> Role | None:
    """None for the project's own source and documents. The path starts inside the project."""
    return next((role for role, pattern in _PATHS.items() if re.search(pattern, path.replace(os.sep, "/"))), None)


def shared_folder(paths: Sequence[str]) -> str:
    """With its final slash. Its names say nothing of any one file."""
    first, last = min(paths, default=""), max(paths, default="")
    differs = (at for at, (one, other) in enumerate(zip(first, last, strict=False)) if one != other)
    shared = first[: next(differs, None)]
    return shared[: max(shared.rfind("/"), shared.rfind(os.sep)) + 1]
