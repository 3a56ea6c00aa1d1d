"""Resolving a path against the working directory, within the folders that the call may use."""

import os
import re

from tiny_context.model.context import active_call
from tiny_context.model.errors import ToolError, UnreadableFile
from tiny_context.reply.phrases import listing
from tiny_context.sources.systems import comparable, is_same_file, long_form, short_form


def absolute(given: str) -> str:
    if not given.strip() or "\x00" in given:
        raise ToolError(f"The path {given!r:.80} names no file. Give a path: absolute, relative or from ~.")
    path = long_form(_joined(given))
    if given.isascii() or os.path.lexists(path):
        return path
    from unicodedata import normalize

    # A name that came from a Mac may spell its accents apart, which looks the same in a reply.
    spellings = (long_form(_joined(normalize(form, given))) for form in ("NFD", "NFC"))
    return next(filter(os.path.lexists, spellings), path)


def _expanded(given: str) -> str:
    if os.name == "nt" and re.match(r"/[A-Za-z]/", given) and not os.path.isdir(given[:2]):
        return f"{given[1]}:{given[2:]}"  # As Git Bash spells a drive.
    # Windows would take `~old.csv` for a user's home, whether or not there is one.
    return given if os.name == "nt" and re.match(r"~[^/\\]", given) else os.path.expanduser(given)


def _joined(given: str) -> str:
    path, context = _expanded(given), active_call().context
    if context.project is None:
        return os.path.join(context.cwd or os.getcwd(), path)
    if len(context.project) == 1:
        return os.path.join(context.project[0], path)
    if os.path.isabs(path):
        return path
    folders = listing([str(folder) for folder in context.project])
    cause = f"several folders are open ({folders})" if folders else "the client has named no project folder"
    raise ToolError(f"The path {given!r:.80} is relative, and {cause}. Give an absolute path, or one from ~.")


def is_within_roots(real_path: str) -> bool:
    roots = active_call().context.roots
    return not roots or any(_is_within(short_form(real_path), short_form(os.path.realpath(root))) for root in roots)


def _is_within(path: str, root: str) -> bool:
    """A real path on macOS keeps the case that it was given in. Only the disk can say whether that matters."""
    names = root.rstrip(os.sep).split(os.sep)
    start, root = os.sep.join(path.split(os.sep)[: len(names)]), os.sep.join(names)
    return start == root or (comparable(start) == comparable(root) and is_same_file(start + os.sep, root + os.sep))


def confined(given: str) -> str:
    """The real path, which need not exist. Refused if it lies outside the roots."""
    try:
        real_path = long_form(os.path.realpath(absolute(given)))
    except OSError as error:  # Only on Windows, for a device or a drive that doesn't answer.
        raise UnreadableFile(given, f"{error.strerror}. Check the path and its drive.") from error
    if not is_within_roots(real_path):
        roots = listing([str(root) for root in active_call().context.roots])
        raise UnreadableFile(given, f"this is outside the allowed folders (--root): {roots}. Use a path inside them.")
    return real_path
