"""What passes between a runner and its worker, over two private pipes.

The runner sends a Request. The worker answers with any number of ("progress", done, total, message),
("deadline", seconds or None for its end, error), ("helpers", pids, are_forked) and ("temporary", path), then
("result", value) or ("error", message, follow_ups).
"""

import pickle
from collections.abc import Callable
from typing import IO, Any, NamedTuple

from tiny_context.model.context import CallContext


class Request(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    context: CallContext
    settings: dict[str, str]
    wants_progress: bool


def send(pipe: IO[bytes], message: object) -> None:
    data = pickle.dumps(message)
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """One message, still pickled; None once the other side has gone."""
    header = pipe.read(8)
    data = pipe.read(size := int.from_bytes(header))
    return data if len(header) == 8 and len(data) == size else None
