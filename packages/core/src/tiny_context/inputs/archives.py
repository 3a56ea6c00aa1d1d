"""Walking the members of an archive or a message as a folder is walked, within the limits on size and nesting."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tiny_context.formats import REGISTRY
from tiny_context.inputs.secrets import is_secret_member
from tiny_context.inputs.walking import SKIPPED_FOLDERS
from tiny_context.model.context import report_progress
from tiny_context.model.errors import PastLimit, UnreadableFile
from tiny_context.model.limits import MAX_NESTING, REMEMBERED_FILES, STREAM_SIZE
from tiny_context.model.spreading import spread
from tiny_context.sources.members import MemberSource, forget_head, members_of
from tiny_context.sources.source import Source, Stamp

_LEAST_MEMBER_BYTES = 16 * 1024
"""What even an empty member counts for, so that millions of them are past the limit too."""


_SIGNATURES_OF_DOCUMENTS = [
    each.signature_test for each in REGISTRY.formats if each.members and each.document and each.signature_test
]

_known: dict[tuple[str, str, Stamp], bool] = {}
"""Which files have members, so that a server doesn't open the same ones for each search."""


def worth_entering(sources: list[Source]) -> list[Source]:
    """The name is tested first, since a walk can't afford to identify every file."""
    possible = [each for each in sources if not (claimed := REGISTRY.named(each.name)) or claimed.members]
    answers = {each: _known.get(_identity(each)) for each in possible}
    if unknown := [source for source, answer in answers.items() if answer is None]:
        portable = [each for each in unknown if each.is_portable]
        answers |= zip(portable, spread(_prepared, portable), strict=True)
        answers |= {each: _has_members(each) for each in unknown if not each.is_portable}
        if len(_known) >= REMEMBERED_FILES:
            _known.clear()
        _known.update({_identity(each): answer for each in unknown if (answer := answers[each]) is not None})
    return [source for source, answer in answers.items() if answer]


def _identity(source: Source) -> tuple[str, str, Stamp]:
    return source.path, source.name, source.stamp


def _prepared() -> Callable[[Source], bool | None]:
    return _has_members


def _has_members(source: Source) -> bool | None:
    """None for a file that can't be read, whose fault is then met by whatever reads it."""
    try:
        # Mail is often stored under no extension.
        may_hold = source.claimed_format or any(test(source.head, False) for test in _SIGNATURES_OF_DOCUMENTS)
        return bool(may_hold and source.format.members and (source.format.is_archive or members_of(source)))
    except UnreadableFile:
        return None
    finally:
        forget_head(source)


@dataclass
class ArchiveWalk:
    """`files` fills `left_out` and `folders` as it goes. It raises if all the members together are past a limit."""

    top: Source
    enters_archives: bool
    left_out: Counter[str] = field(default_factory=Counter)
    folders: dict[str, None] = field(default_factory=dict)
    _unpacked: int = 0

    def files(self, folder: str = "", wanted: Callable[[str], bool] = lambda relative: True) -> Iterator[Source]:
        """`wanted` gets each path from `folder`."""
        return self._walk(self.top, folder, wanted, 1)

    def _walk(self, archive: Source, folder: str, wanted: Callable[[str], bool], depth: int) -> Iterator[Source]:
        if depth > MAX_NESTING:
            raise PastLimit(self.top.name, f"its archives are nested past the limit of {MAX_NESTING} levels.")
        members = members_of(archive)
        paths = [path for path in members if path.startswith(folder) and wanted(path[len(folder) :])]
        self._unpacked += sum(max(members[path].size, _LEAST_MEMBER_BYTES) for path in paths)
        if self._unpacked > max(STREAM_SIZE.bytes, 100 * _LEAST_MEMBER_BYTES):
            self.top.check_size(STREAM_SIZE, self._unpacked)
        passed_over = set()
        for done, path in enumerate(paths):
            report_progress(done, len(paths), f"Listing {archive.name}")
            names = path[len(folder) :].split("/")[:-1]
            if skipped := next((at + 1 for at, name in enumerate(names) if name in SKIPPED_FOLDERS), 0):
                passed_over.add(tuple(names[:skipped]))
                continue
            for end in range(len(names)):
                self.folders[f"{archive.name}/{folder}{'/'.join(names[: end + 1])}"] = None
            source = MemberSource(archive, path)
            source.is_named = False
            if is_secret_member(source):
                self.left_out["secret"] += 1
            elif self.enters_archives and worth_entering([source]):
                if not source.format.is_archive:
                    yield source
                yield from self._walk(source, "", lambda relative: True, depth + 1)
            else:
                yield source
        self.left_out.update(names[-1] + "/" for names in passed_over)
