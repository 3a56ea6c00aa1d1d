"""From a path as the user wrote it to a source, within the call's roots."""

import os
import re
import stat

from tiny_context.files.secrets import is_secret_name
from tiny_context.files.source import Source, Stamp
from tiny_context.model.context import active_call, hint
from tiny_context.model.errors import ToolError, UnreadableFile, nearest
from tiny_context.model.path_list import PathList
from tiny_context.reply.phrases import listing, one_line


def absolute(given: str) -> str:
    if not given.strip() or "\x00" in given:
        raise ToolError(f"The path {given!r:.80} names no file. Give a path: absolute, relative or from ~.")
    return os.path.join(active_call().context.cwd or os.getcwd(), os.path.expanduser(given))


def is_within_roots(real_path: str) -> bool:
    roots = [os.path.normcase(os.path.realpath(root)) for root in active_call().context.roots]
    path = os.path.normcase(real_path)
    return not roots or any(path == root or path.startswith(os.path.join(root, "")) for root in roots)


def confined(given: str) -> str:
    """The real path, which need not exist. Refused if it lies outside the roots."""
    real_path = os.path.realpath(absolute(given))
    if not is_within_roots(real_path):
        roots = listing([str(root) for root in active_call().context.roots])
        raise UnreadableFile(given, f"this is outside the allowed folders (--root): {roots}. Use a path inside them.")
    return real_path


def unsaved_buffers() -> dict[str, str]:
    return {os.path.realpath(path): text for path, text in active_call().context.buffers.items()}


def buffer_source(name: str, real_path: str, text: str) -> Source:
    content = text.encode("utf-8", "replace")
    return Source(name, real_path, Stamp(len(content), 0, 0, 0), content)


def exists(given: str) -> bool:
    return given == "-" or os.path.lexists(absolute(given)) or os.path.realpath(absolute(given)) in unsaved_buffers()


def is_folder(given: str) -> bool:
    return given != "-" and os.path.isdir(confined(given))


def is_glob(given: str) -> bool:
    """A path that exists is never a glob."""
    if isinstance(given, PathList):
        return True
    return re.search(r"[*?]|\[.+\]|\{.*,.*\}", given) is not None and not exists(given)


def open_source(given: str) -> Source:
    """Exactly one regular file."""
    if isinstance(given, PathList):
        raise ToolError(f"One file is needed here, not {len(given.paths):,}. Choose from: {listing(given.paths)}")
    if given == "-":
        if (stdin := active_call().context.stdin) is None:
            raise ToolError("The path - means standard input, which only the command line has. Give a file's path.")
        return Source("-", str(stdin), Stamp.of(stdin.stat()))
    real_path = confined(given)
    if (text := unsaved_buffers().get(real_path)) is not None:
        return buffer_source(given, real_path, text)
    try:
        status = os.stat(real_path)
    except (FileNotFoundError, NotADirectoryError):
        raise missing(given) from None
    except OSError as error:
        raise UnreadableFile(one_line(given), f"{error.strerror}. Check the path and its permissions.") from error
    if stat.S_ISDIR(status.st_mode):
        raise UnreadableFile(given, f"this is a folder; name one file. To list it: {hint('file_map', path=given)}")
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableFile(given, "this is a pipe, socket or device. Save its content to a file first.")
    return Source(given, real_path, Stamp.of(status))


def missing(given: str) -> UnreadableFile:
    """Says which part of the path doesn't exist, and what does."""
    if os.path.islink(absolute(given)):
        return UnreadableFile(given, "this symlink points at a file that doesn't exist. Mend it, or name the file.")
    folder, name = os.path.split(given.rstrip("/" + os.sep))
    below = ""
    while folder and folder != os.path.dirname(folder) and not os.path.isdir(absolute(folder)):
        below = os.path.join(name, below) if below else name
        folder, name = os.path.split(folder)
    place = os.path.realpath(absolute(folder or "."))
    try:
        names = sorted(os.listdir(place)) if is_within_roots(place) else []
    except OSError:
        names = []
    names = [each for each in names if not is_secret_name(each) and not each.startswith(".")]
    stem = os.path.splitext(name)[0].casefold()
    similar = dict.fromkeys([each for each in names if each.casefold().startswith(stem + ".")] + nearest(name, names))
    what = f"no such file, and no folder {os.path.join(folder, name)}" if below else "no such file"
    if similar:
        paths = [os.path.join(folder, each, below) if below else os.path.join(folder, each) for each in similar]
        return UnreadableFile(one_line(given), f"{what}. Did you mean {listing(paths, 4, ' or ')}?")
    holds = f"holds: {listing(names, 15)}" if names else "has nothing like it"
    return UnreadableFile(one_line(given), f"{what}. Check the path; {folder or place} {holds}.")
