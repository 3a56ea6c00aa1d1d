"""What a file's name says."""

import os
import re


def extension_of(file_name: str) -> str:
    """In lower case, without `.gz` or a log's rotation suffix (`app.log.1`, `app.log-20260105`)."""
    name = re.sub(r"(?<=\.log)[.-][\d._-]+$", "", os.path.basename(file_name).lower().removesuffix(".gz"))
    stem, _, extension = name.rpartition(".")
    return extension if stem else ""
