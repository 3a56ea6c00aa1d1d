"""From a path as the user wrote it to a source, within the call's roots."""

import errno
import os
import re
import stat
from typing import NamedTuple

from tiny_context.formats import REGISTRY
from tiny_context.inputs.secrets import is_secret_name
from tiny_context.model.context import active_call, hint, report_progress
from tiny_context.model.errors import ToolError, UnreadableFile, nearest
from tiny_context.model.limits import MAX_DATA_ENTRIES, STREAM_SIZE
from tiny_context.model.path_list import PathList
from tiny_context.reply.phrases import listing, one_line
from tiny_context.sources.members import MemberSource, holds_members, members_of
from tiny_context.sources.roots import absolute, confined, is_within_roots
from tiny_context.sources.source import CHUNK_BYTES, PipedSource, Source, Stamp
from tiny_context.sources.systems import composed, is_in_cloud, long_form, open_for_reading, stands_for

_PLACE = re.compile(r"(.+?)(?::(\d+(?:-\d+)?)(?::\d+)?:?|\((\d+),\d+\)|::([\w:]+)(?:\[.*\])?)")
"""As compilers, tracebacks and test runners print it."""


def unsaved_buffers() -> dict[str, str]:
    return {long_form(os.path.realpath(path)): text for path, text in active_call().context.buffers.items()}


def buffer_source(name: str, real_path: str, text: str) -> Source:
    content = text.encode("utf-8", "replace")
    return Source(name, real_path, Stamp(len(content), 0, 0, 0), REGISTRY, content)


def exists(given: str) -> bool:
    if (
        given == "-"
        or given in active_call().context.pipes
        or os.path.lexists(absolute(given))
        or (active_call().context.buffers and os.path.realpath(absolute(given)) in unsaved_buffers())
    ):
        return True
    return _inside_archive(given) is not None or split_place(given)[0] != given


def split_place(given: str) -> tuple[str, str]:
    """The file, and `120` of `a.py:120:9` or `Till.add` of `a.py::Till::add`. The literal name comes first."""
    found = None if isinstance(given, PathList) else _PLACE.fullmatch(given)
    if not found or os.path.lexists(absolute(given)) or _inside_archive(given) or not exists(found[1]):
        return given, ""
    return found[1], found[2] or found[3] or found[4].replace("::", ".")


def is_folder(given: str) -> bool:
    """Of a folder on disk. For one in an archive, see `open_place`."""
    return given != "-" and os.path.isdir(confined(given))


class Packed(NamedTuple):
    """A place in an archive."""

    source: Source
    folder: str = ""
    """Inside `source`, with a final slash. Empty if the place is `source` itself."""


def open_place(given: str) -> Packed:
    """Like `open_source`, but a folder inside an archive will do."""
    is_on_disk = given == "-" or given in active_call().context.pipes or os.path.lexists(absolute(given))
    return (None if is_on_disk else _inside_archive(given)) or Packed(open_source(given))


def _on_disk(given: str) -> tuple[Source, list[str]] | None:
    parts = given.replace(os.sep, "/").split("/")
    for end in range(len(parts) - 1, 0, -1):
        if (outer := "/".join(parts[:end])).strip() and os.path.isfile(absolute(outer)):
            return open_source(outer), [part for part in parts[end:] if part not in ("", ".")]
    return None


def _may_name_revision(given: str) -> bool:
    """On Windows one letter before a colon is a drive."""
    return ":" in given and not os.path.splitdrive(given)[0]


def _at_revision(given: str) -> tuple[Source, list[str]] | None:
    if not _may_name_revision(given):
        return None
    from tiny_context.inputs.revisions import at_revision

    return at_revision(given)


def _innermost(given: str) -> tuple[Source, list[str]] | None:
    """The last file that a path goes through, and the names that follow it. None if it goes through none."""
    if not (found := _on_disk(given) or _at_revision(given)):
        return None
    source, rest = found[0], list(map(composed, found[1]))
    while rest and (source.claimed_format or holds_members(source)) and source.format.members:
        inner_paths = members_of(source)
        if not (end := next((end for end in range(len(rest), 0, -1) if "/".join(rest[:end]) in inner_paths), 0)):
            break
        source, rest = MemberSource(source, "/".join(rest[:end])), rest[end:]
    return source, rest


def _inside_archive(given: str) -> Packed | None:
    if (found := _innermost(given)) is None or not (found[0].parent or holds_members(found[0])):
        return None
    source, folder = found[0], "".join(f"{name}/" for name in found[1])
    is_there = not folder or (holds_members(source) and any(path.startswith(folder) for path in members_of(source)))
    return Packed(source, folder) if is_there else None


def is_glob(given: str) -> bool:
    """A path that exists is never a glob."""
    if isinstance(given, PathList):
        return True
    return re.search(r"[*?]|\[.+\]|\{.*,.*\}", given) is not None and not exists(given)


def open_source(given: str) -> Source:
    """Exactly one regular file, or one member of an archive."""
    if isinstance(given, PathList):
        raise ToolError(f"One file is needed here, not {len(given.paths):,}. Choose from: {listing(given.paths)}")
    if given == "-":
        if (stdin := active_call().context.stdin) is None:
            raise ToolError("The path - means standard input, which only the command line has. Give a file's path.")
        return PipedSource("-", str(stdin), Stamp.of(stdin), REGISTRY)
    if piped := active_call().context.pipes.get(given):
        return PipedSource(given, str(piped), Stamp.of(piped), REGISTRY)
    real_path = confined(given)
    if (text := unsaved_buffers().get(real_path)) is not None:
        return buffer_source(given, real_path, text)
    try:
        status = os.stat(real_path)
    except OSError as error:
        # Windows calls a name with `::` or `HEAD:a/b` invalid, rather than missing.
        if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.EINVAL):
            raise UnreadableFile(one_line(given), f"{error.strerror}. Check the path and its permissions.") from error
        if (packed := _inside_archive(given)) is None:
            if (bare := split_place(given)[0]) != given:
                return open_source(bare)
            raise missing(given) from None
        if packed.folder:
            raise _is_a_folder(given) from None
        return packed.source
    if stat.S_ISDIR(status.st_mode):
        raise _is_a_folder(given)
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableFile(given, "this is a pipe, socket or device. Save its content to a file first.")
    source = Source(given, real_path, Stamp.of(real_path, status), REGISTRY)
    return _downloaded(source) if is_in_cloud(status) else source


def _downloaded(source: Source) -> Source:
    """Downloading changes a file's stamp, which in the middle of a read would look like an edit."""
    source.check_size(STREAM_SIZE)
    try:
        with open_for_reading(source.path) as file:
            while file.read(CHUNK_BYTES):
                report_progress(file.tell(), source.size, f"Downloading {source.name}")
        return Source(source.name, source.path, Stamp.of(source.path), REGISTRY)
    except OSError as error:
        cause = str(error.strerror).rstrip(".")
        raise source.error(f"it is only in the cloud, and could not be fetched ({cause}). Download it.") from error


def _is_a_folder(given: str) -> UnreadableFile:
    return UnreadableFile(given, f"this is a folder; name one file. To list it: {hint('file_map', path=given)}")


def _missing_member(given: str, archive: Source, wanted: str) -> UnreadableFile:
    paths = [path for path in members_of(archive) if not is_secret_name(path.rpartition("/")[2])]
    similar = [path for path in paths if f"/{path}".casefold().endswith(f"/{wanted}".casefold())]
    if similar := similar or nearest(wanted, paths[:MAX_DATA_ENTRIES]):
        named = listing([f"{archive.name}/{path}" for path in similar], 4, " or ")
        return UnreadableFile(one_line(given), f"no such file. Did you mean {named}?")
    return UnreadableFile(one_line(given), f"no such file. {archive.name} holds: {listing(paths, 15) or 'nothing'}.")


def _not_at_revision(given: str) -> str:
    from tiny_context.inputs.revisions import why_absent

    return why_absent(given)


def missing(given: str) -> UnreadableFile:
    """Says which part of the path doesn't exist, and what does."""
    if (inside := _innermost(given)) and holds_members(inside[0]):
        return _missing_member(given, inside[0], "/".join(inside[1]))
    if found := _PLACE.fullmatch(given):
        return missing(found[1])
    if inside is None and _may_name_revision(given) and (reason := _not_at_revision(given)):
        return UnreadableFile(one_line(given), reason)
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
    if not below and composed(name) in (composed(stands_for(each)) for each in names if stands_for(each)):
        return UnreadableFile(given, "it is only in iCloud. Download it in the Finder.")
    names = [each for each in names if not is_secret_name(each) and not each.startswith(".")]
    stem = os.path.splitext(name)[0].casefold()
    similar = dict.fromkeys([each for each in names if each.casefold().startswith(stem + ".")] + nearest(name, names))
    what = f"no such file, and no folder {os.path.join(folder, name)}" if below else "no such file"
    if similar:
        paths = [os.path.join(folder, each, below) if below else os.path.join(folder, each) for each in similar]
        return UnreadableFile(one_line(given), f"{what}. Did you mean {listing(paths, 4, ' or ')}?")
    holds = f"holds: {listing(names, 15)}" if names else "has nothing like it"
    return UnreadableFile(one_line(given), f"{what}. Check the path; {folder or place} {holds}.")
