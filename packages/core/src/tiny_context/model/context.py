"""The call in progress: what its front end supplied, and the ways for any floor to talk back."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tiny_context.model.errors import FollowUp, ToolError
from tiny_context.model.limits import CALL_TIME, READING_TIME, RUNAWAY_SECONDS
from tiny_context.model.notes import Code, Note
from tiny_context.model.path_list import PathList

_LONGEST_HINT_BYTES = 1_000
_RESTATED = ("sql", "locator")
"""A follow-up gives these new values. Any other long argument only repeats the call's own."""


def as_tool_call(follow_up: FollowUp) -> str:
    return f"{follow_up.tool}({json.dumps(follow_up.arguments, ensure_ascii=False, separators=(',', ':'))})"


def as_difference(follow_up: FollowUp) -> str:
    """For a call that is too long to spell out: only what is new in it."""
    values = {name: json.dumps(value, ensure_ascii=False) for name, value in follow_up.arguments.items()}
    same = [name for name, value in values.items() if len(value) > 60 and name not in _RESTATED]
    new = [f"{name} {value}" for name, value in values.items() if name not in same]
    return f"{follow_up.tool} with {', '.join([*(f'the same {name}' for name in same), *new])}"


@dataclass(frozen=True, kw_only=True)
class CallContext:
    """What a front end knows about a call, apart from its arguments."""

    cwd: Path | None = None
    """Where relative paths start; the process's working directory by default."""
    project: tuple[Path, ...] | None = None
    """A server's client's open folders, in place of `cwd`. Unless there is just one, a relative path is refused."""
    roots: tuple[Path, ...] = ()
    """If any are given, nothing outside them is read or written. Symlinks are resolved first."""
    buffers: Mapping[Path, str] = field(default_factory=dict)
    """Unsaved text that stands in for these files."""
    stdin: Path | None = None
    """A file that holds standard input, for the path `-`."""
    pipes: Mapping[str, Path] = field(default_factory=dict)
    """Likewise for each path that a shell made of `<(...)`."""
    reply_tokens: int | None = None
    """A ceiling on the reply, for a front end with less room than the tool's own budget."""
    image_out: str | None = None
    """For a front end that can't show images: the name of the PNG file to write in their place."""
    wording: Callable[[FollowUp], str] = as_tool_call
    """Words a suggested call. It must be a module-level function, since workers import it."""
    progress: Callable[[float, float | None, str], None] | None = None
    """Receives (done, total or None, message)."""
    cancelled: Callable[[], bool] | None = None
    """Polled during the call; true ends it with a ToolError."""
    recognises: bool = True
    """False where nobody can wait for OCR. Pages that were recognised earlier are still read."""
    ranks_by_meaning: bool = True
    """False where nobody can wait for a search model to load."""


@dataclass
class ActiveCall:
    context: CallContext
    arguments: Mapping[str, Any] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    """Notes about the call itself, such as a clamped count."""
    inputs: list[str] = field(default_factory=list)
    """The real path of each file that the call was given."""
    hints: dict[str, FollowUp] = field(default_factory=dict)
    tell_runner: Callable[..., None] | None = None
    opened: dict[str, Callable[[], str | None]] = field(default_factory=dict)
    """For each file that was opened, a check that says what has happened to it since."""
    resources: ExitStack = field(default_factory=ExitStack)
    """Closed when the call ends."""
    containers: dict[str, tuple[ExitStack, dict[str, Any]]] = field(default_factory=dict)
    """The archives that are open, by path, each with its members."""
    started: float = field(default_factory=time.monotonic)
    has_recognised: bool = False
    pages_asked: list[range] = field(default_factory=list)
    """OCR takes these first."""
    chores: list[Callable[[], object]] | None = None
    """For after the reply. None unless the process lives on to serve more calls."""

    @property
    def echo(self) -> str:
        """What a follow-up may repeat of this call."""
        repeated = [value for name, value in self.arguments.items() if name not in _RESTATED]
        spelt = " ".join(str(each.paths if isinstance(each, PathList) else each) for each in repeated)
        return spelt[:_LONGEST_HINT_BYTES]

    def changes(self) -> list[Note]:
        changes = ((name, check()) for name, check in self.opened.items())
        return [Note(Code.CHANGED_WHILE_READ, f"{name} {change}") for name, change in changes if change]

    def follow_ups_in(self, text: str) -> tuple[FollowUp, ...]:
        return tuple(follow_up for worded, follow_up in self.hints.items() if worded in text)


_active: ContextVar[ActiveCall | None] = ContextVar("tiny_context_call", default=None)


def active_call() -> ActiveCall:
    return _active.get() or ActiveCall(CallContext())


@contextmanager
def calling(context: CallContext | None, tell_runner: Callable[..., None] | None = None) -> Iterator[ActiveCall]:
    """Begin a call. Without a context it inherits the surrounding one."""
    outer = active_call()
    call = ActiveCall(context or outer.context, tell_runner=tell_runner or outer.tell_runner, chores=outer.chores)
    token = _active.set(call)
    try:
        with call.resources:
            yield call
    finally:
        _active.reset(token)


def hint(tool: str, /, **arguments: Any) -> str:
    """A follow-up call in the front end's words, to put in a reply or an error. Never cache the result."""
    call = active_call()
    arguments.setdefault("encoding", call.arguments.get("encoding"))
    given = {name: value for name, value in arguments.items() if value is not None}
    follow_up = FollowUp(tool, given | {name: each.paths for name, each in given.items() if isinstance(each, PathList)})
    worded = call.context.wording(follow_up)
    if len(worded.encode("utf-8", "replace")) > _LONGEST_HINT_BYTES:
        worded = as_difference(follow_up)
    call.hints[worded] = follow_up
    return worded


def report_progress(done: float, total: float | None, message: str) -> None:
    """Cheap enough to call per page, file or chunk. It is also where an in-process call is cancelled."""
    context = active_call().context
    if context.cancelled and context.cancelled():
        raise Cancelled
    if context.progress:
        context.progress(done, total, message)


def is_out_of_time() -> bool:
    """Whether to stop reading, answer from what has been read, and leave the rest for the next call."""
    return time.monotonic() - active_call().started > min(READING_TIME.value, CALL_TIME.value / 2)


class Cancelled(ToolError):
    def __init__(self, message: str = "The call was cancelled.") -> None:
        super().__init__(message)


@contextmanager
def deadline(overrun: str, seconds: float = RUNAWAY_SECONDS) -> Iterator[None]:
    """Mark work that can run away. Under the runner, overrunning kills the worker, and `overrun` is the error."""
    tell_runner = active_call().tell_runner
    if tell_runner:
        tell_runner("deadline", seconds, overrun)
    try:
        yield
    finally:
        if tell_runner:
            tell_runner("deadline", None, "")


def remove_if_killed(path: Path) -> None:
    """Have the runner delete a temporary file or folder, should this worker not live to do so."""
    if tell_runner := active_call().tell_runner:
        tell_runner("temporary", str(path))


def lives_on() -> bool:
    """Whether this is a server's worker, which has time after the reply and may keep things for the next call."""
    return active_call().chores is not None


def after_reply(chore: Callable[[], object]) -> None:
    """Do this on another thread once the reply is sent, or at once if the process may not live that long.

    It is lost if the worker is stopped, so it must only save later calls some time.
    """
    if (chores := active_call().chores) is None:
        chore()
    else:
        chores.append(chore)
