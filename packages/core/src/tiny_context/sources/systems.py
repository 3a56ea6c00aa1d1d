"""Where the file systems of Windows and macOS differ from those of Linux."""

import os
import re
import sys
from typing import IO

IS_WINDOWS = sys.platform == "win32"
IS_CASE_BLIND = sys.platform in ("win32", "darwin")
"""As their disks come formatted."""

_OFFLINE, _RECALL_ON_DATA_ACCESS = 0x1000, 0x40_0000
_DATALESS = 0x4000_0000
_JUNCTION = 0xA000_0003
_LONGEST_PLAIN_PATH = 247
_LONG, _LONG_SHARE = "\\\\?\\", "\\\\?\\UNC\\"
_RESERVED_NAME = (
    r'(?is)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\..*)?|.*[<>:"|?*\x00-\x1f].*|.*[. ]'
)


def open_for_reading(path: str) -> IO[bytes]:
    if sys.platform == "win32":
        from tiny_context.sources.windows import open_shared

        return open(path, "rb", opener=open_shared)
    return open(path, "rb")


def composed(name: str) -> str:
    """macOS often spells `é` as a letter and an accent, and people and models type it as one character."""
    if name.isascii():
        return name
    from unicodedata import normalize

    return normalize("NFC", name)


def comparable(name: str) -> str:
    """The same for two spellings that this system takes for one name."""
    return composed(name).lower() if IS_CASE_BLIND else composed(name)


def is_same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def is_in_cloud(status: os.stat_result) -> bool:
    """Whether reading the file would download it."""
    if IS_WINDOWS:
        return bool(getattr(status, "st_file_attributes", 0) & (_OFFLINE | _RECALL_ON_DATA_ACCESS))
    return IS_CASE_BLIND and bool(getattr(status, "st_flags", 0) & _DATALESS)


def stands_for(file_name: str) -> str:
    """`a.pdf` for `.a.pdf.icloud`, which is what iCloud left in its place before macOS 14. Otherwise empty."""
    return file_name[1:-7] if file_name.endswith(".icloud") and file_name[0] == "." else ""


def is_junction(entry: os.DirEntry[str]) -> bool:
    """A link to a folder, which Python takes for the folder itself."""
    return IS_WINDOWS and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION


def is_reserved(file_name: str) -> bool:
    """Whether Windows would take it for a device, for a hidden stream of another file, or for another name."""
    return IS_WINDOWS and re.fullmatch(_RESERVED_NAME, file_name) is not None


def names_share(path: str) -> bool:
    """Merely looking for such a path makes Windows sign in to its host, so one found inside a file is not followed."""
    return re.match(r"[/\\](?:[/\\]|\?\?)", path) is not None


def long_form(path: str) -> str:
    """Of an absolute path. By default Windows opens one of over 259 characters only if it has a prefix."""
    if not IS_WINDOWS or len(path) <= _LONGEST_PLAIN_PATH or path.startswith(_LONG):
        return path
    path = os.path.normpath(path)
    return _LONG_SHARE + path[2:] if path.startswith("\\\\") else _LONG + path


def short_form(path: str) -> str:
    if not (IS_WINDOWS and path.startswith(_LONG)):
        return path
    return "\\\\" + path.removeprefix(_LONG_SHARE) if path.startswith(_LONG_SHARE) else path.removeprefix(_LONG)
