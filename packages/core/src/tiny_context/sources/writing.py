"""Writing `out`, and scratch space. Nothing else is written outside the cache."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tiny_context.model.context import active_call, remove_if_killed
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import STREAM_SIZE
from tiny_context.sources.roots import confined
from tiny_context.sources.systems import is_reserved, long_form


@dataclass
class Output:
    temporary: Path
    """Write here."""
    name: str
    """After the `with` block: the path used, as the user would write it."""
    renamed: bool = False

    def check_size(self) -> None:
        """Call now and then during a long write."""
        if self.temporary.stat().st_size > STREAM_SIZE.bytes:
            raise ToolError(f"{self.name} would be over {STREAM_SIZE}. Nothing was written; narrow the result.")

    @property
    def where(self) -> str:
        """For the reply."""
        return f"{self.name} (the name asked for was taken)" if self.renamed else self.name


@contextmanager
def safe_output(given: str) -> Iterator[Output]:
    """The file appears whole or not at all, and never replaces another."""
    if is_reserved(os.path.basename(given)):
        raise ToolError(f"out can't be {given}, since Windows allows no file of that name. Choose another.")
    if given == "-" or given.endswith(("/", os.sep)) or os.path.isdir(confined(given)):
        raise ToolError(f"out must name a file, such as {os.path.join(given.strip('-'), 'result.jsonl')}.")
    if os.path.exists(real_path := confined(given)) and not os.path.isfile(real_path):
        raise ToolError(f"out must name a file, and {given} is a pipe, socket or device. Give a new file's name.")
    # Only the folder is resolved: a symlink at the name itself counts as taken, and is not written through.
    folder, file_name = Path(confined(os.path.dirname(given) or ".")), os.path.basename(given)
    output = Output(Path(long_form(str(folder / f".tiny-context-{os.urandom(6).hex()}.part"))), given)
    remove_if_killed(output.temporary)
    try:
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
        output.temporary.touch(exist_ok=False)
        created = output.temporary.stat()
        output.temporary.chmod(0o600)
        yield output
        output.check_size()
        output.temporary.chmod(created.st_mode & _shared_access(active_call().inputs, created.st_gid))
        used = _publish(output.temporary, file_name)
        output.name, output.renamed = given.removesuffix(file_name) + used, used != file_name
    except OSError as error:
        raise ToolError(
            f"Can't write {given}: {error.strerror or error}. Nothing was written; choose another place."
        ) from error
    finally:
        with suppress(OSError):
            output.temporary.unlink()


def _shared_access(paths: list[str], group: int) -> int:
    """The permission bits that let in nobody who can't read all of these files, or reach them."""
    access = 0o666
    folders = {str(parent) for folder in set(map(os.path.dirname, paths)) for parent in [folder, *Path(folder).parents]}
    for path in {*paths, *folders} if os.name == "posix" else ():
        with suppress(OSError):
            status = os.stat(path)
            for_group, for_others = (0o010, 0o001) if path in folders else (0o040, 0o004)
            if not status.st_mode & for_others:
                access &= 0o660
            if not status.st_mode & (for_group if status.st_gid == group else for_others):
                access &= 0o606
    return access


def _publish(temporary: Path, file_name: str) -> str:
    stem, extension = os.path.splitext(file_name)
    for attempt in itertools.count():
        target = Path(long_form(str(temporary.with_name(f"{stem}-{attempt}{extension}" if attempt else file_name))))
        with suppress(FileExistsError):
            try:
                os.link(temporary, target)
            except FileExistsError:
                raise
            except OSError:
                # No hard links on this file system: claim the name, then move onto the claim.
                target.touch(exist_ok=False)
                temporary.replace(target)
            break
    return target.name


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder that is gone after the call, even if its worker is killed."""
    import tempfile

    try:
        made = tempfile.TemporaryDirectory(prefix="tiny-context-", ignore_cleanup_errors=True)
    except OSError as error:
        raise ToolError(
            f"This call needs a temporary folder: {error.strerror}. Point TMPDIR at a folder that can be written."
        ) from error
    with made as folder:
        remove_if_killed(Path(folder))
        yield Path(folder)


@contextmanager
def spooled(stream: IO[bytes]) -> Iterator[Path]:
    """Standard input as a private file for `CallContext.stdin`, since readers go over their input more than once."""
    with scratch_folder() as folder:
        try:
            with open(folder / "stdin", "wb") as file:
                while chunk := stream.read(1 << 20):
                    file.write(chunk)
                    if file.tell() > STREAM_SIZE.bytes:
                        raise ToolError(f"Standard input is over {STREAM_SIZE}.")
        except OSError as error:
            raise ToolError(f"Can't hold standard input in {folder.parent}: {error.strerror}. Give a path.") from error
        yield folder / "stdin"
