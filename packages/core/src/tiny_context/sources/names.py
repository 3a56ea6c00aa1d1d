"""What a file's name says."""

import os
import re

_ROTATION = re.compile(r"(?<=\.log)[.-][\d._-]+$")


def without_compression(file_name: str) -> str:
    """`app.log` for `app.log.xz`."""
    stem, _, extension = file_name.rpartition(".")
    return stem if stem and extension.lower() in ("gz", "bz2", "xz", "zst", "zstd") else file_name


def base_name(path: str) -> str:
    """Without its folder, or the git revision before it."""
    return os.path.basename(path).rpartition(":")[2] if ":" in path else os.path.basename(path)


def extension_of(file_name: str) -> str:
    """In lower case, without a suffix for compression or a log's rotation (`app.log.1`, `app.log-20260105`)."""
    name = without_compression(os.path.basename(file_name).lower())
    stem, _, extension = _ROTATION.sub("", name).rpartition(".")
    return extension if stem else ""
