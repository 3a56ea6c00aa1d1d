"""Declaring a tool: one annotated function yields its Python API, its JSON Schema and its command line."""

import functools
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NotRequired, ParamSpec, TypedDict, TypeVar

from tiny_context.model.context import CallContext, active_call, calling
from tiny_context.model.errors import ToolError, disk_shortage
from tiny_context.model.limits import MAX_DATA_ENTRIES, REPLY_TOKENS
from tiny_context.model.notes import NoteData
from tiny_context.reply.page import Draft, Reply, as_line
from tiny_context.reply.phrases import one_line, printable
from tiny_context.reply.tokens import longest_prefix
from tiny_context.sources.colours import without_colour
from tiny_context.tools.parameters import Parameter, checked_arguments, parameter_of

Arguments = ParamSpec("Arguments")
DataT = TypeVar("DataT")


class ReplyData(TypedDict):
    notes: NotRequired[list[NoteData]]
    """Every reply has them. `Tool.run` adds them to what the tool returns."""


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    command: str
    """Its short name on a command line."""
    description: str
    """For a model: what the tool does, when it beats the built-in tools, and when it doesn't."""
    summary: str
    """One line for a person."""
    parameters: tuple[Parameter, ...]
    _answer: Callable[..., Draft[Any]] = field(repr=False)

    @property
    def writes_files(self) -> bool:
        return any(parameter.name == "out" for parameter in self.parameters)

    @property
    def input_schema(self) -> dict[str, Any]:
        properties: dict[str, Any] = {}
        for each in self.parameters:
            # The maximum is told, not declared: a client would refuse what the tool clamps.
            told = f"{each.description} (max {each.maximum})".strip() if each.maximum else each.description
            extras = {"description": told or None, "default": None if each.default is False else each.default}
            extras = {key: value for key, value in extras.items() if value is not None}
            if choices := each.schema.get("anyOf"):
                # Vertex AI rejects a whole request if anything stands beside anyOf.
                properties[each.name] = {"anyOf": [choices[0] | extras, *choices[1:]]}
            else:
                properties[each.name] = {**each.schema, **extras}
        required = [parameter.name for parameter in self.parameters if parameter.required]
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})

    def run(self, arguments: Mapping[str, Any], context: CallContext | None = None) -> Reply[Any]:
        started = time.perf_counter()
        outcome = "failed"
        with calling(context) as call:
            try:
                call.arguments = checked_arguments(self.name, self.parameters, arguments)
                draft = self._answer(**call.arguments)
                text = without_colour(printable(draft.with_ledger(time.perf_counter() - started)))
                outcome = text.rpartition("\n")[2]
                notes = [note._replace(text=printable(note.text), path=printable(note.path)) for note in draft.notes]
                data = draft.data | {"notes": [note.to_data() for note in notes[:MAX_DATA_ENTRIES]]}
                return Reply(text, data, call.follow_ups_in(text), tuple(map(as_line, notes)), draft.images)
            except Exception as cause:
                error = as_tool_error(cause)
                outcome = f"failed: {one_line(str(error))}"
                raise error from cause
            finally:
                if os.environ.get("TINY_TOOLS_DEBUG") == "1":
                    _log(f"{self.name} {one_line(repr(arguments), 500)}: {outcome}")


def _log(message: str) -> None:
    cause = sys.exception()
    if cause and not isinstance(cause.__cause__, ToolError):
        import traceback

        message += "\n" + "".join(traceback.format_exception(cause))
    sys.stderr.write(f"[tiny-context] {message}\n")


def as_tool_error(cause: BaseException) -> ToolError:
    """Any failure of the call in progress, as a user should see it: bounded, and with its follow-ups."""
    call, message = active_call(), printable(_explained(cause))
    error = ToolError(_bounded(message, call.context.reply_tokens or REPLY_TOKENS))
    error.follow_ups = call.follow_ups_in(message) or getattr(cause, "follow_ups", ())
    return error


def _bounded(message: str, tokens: int) -> str:
    """The cause comes first and the next step last, so it is the middle that goes."""
    if longest_prefix(message, tokens) == len(message):
        return message
    start, end = longest_prefix(message, tokens / 2), longest_prefix(message[::-1], tokens / 4)
    return f"{message[:start]}…({len(message) - start - end:,} characters cut)…{message[len(message) - end :]}"


def _explained(error: BaseException) -> str:
    # A file that changes under a reader looks damaged, or breaks what the reader relies on.
    changes = list(map(str, active_call().changes()[:3]))
    if isinstance(error, ToolError):
        return "\nNote: ".join([str(error), *changes])
    if shortage := disk_shortage(error):
        return f"Can't write to the temporary folder: {shortage}. Free some space, or point TMPDIR at another disk."
    if isinstance(error, MemoryError):
        return "The call ran out of memory. Ask for less: fewer files, a range, or a narrower query."
    if changes:
        return " ".join([*changes, f"The read failed ({one_line(str(error))})."])
    return (
        f"tiny-context failed unexpectedly ({type(error).__name__}: {one_line(str(error))}). Read the file another "
        "way, and please report this; TINY_TOOLS_DEBUG=1 logs the details."
    )


COMMANDS = {
    "file_map": "map",
    "query_file": "query",
    "read_section": "read",
    "query_table": "table",
    "summarize_log": "log",
    "diff_files": "diff",
    "validate_file": "validate",
    "extract": "extract",
}
"""Every tool's name, which is also its package's, with its command."""
DECLARED: dict[str, Tool] = {}


def tool(description: str) -> Callable[[Callable[Arguments, Draft[DataT]]], Callable[Arguments, Reply[DataT]]]:
    """Declare a function whose parameters are all keyword-only and `Annotated[type, Arg(...)]`.

    Its docstring's first line is the summary for people.
    """

    def declare(answer: Callable[Arguments, Draft[DataT]]) -> Callable[Arguments, Reply[DataT]]:
        annotations = {name: each for name, each in answer.__annotations__.items() if name != "return"}
        defaults = answer.__kwdefaults__ or {}
        declared = DECLARED[answer.__name__] = Tool(
            name=answer.__name__,
            command=COMMANDS[answer.__name__],
            description=description,
            summary=(answer.__doc__ or "").partition("\n")[0],
            parameters=tuple(parameter_of(name, each, defaults) for name, each in annotations.items()),
            _answer=answer,
        )

        @functools.wraps(answer)
        def run(*positional: Arguments.args, **arguments: Arguments.kwargs) -> Reply[DataT]:
            if positional:
                raise TypeError(f"{declared.name}() takes keyword arguments only")
            return declared.run(arguments)

        return run

    return declare
